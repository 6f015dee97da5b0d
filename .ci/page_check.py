#!/usr/bin/env python3
"""Runs a manual page as a reader would, in the working folder: its `sh` blocks in order, in one shell.

Each line of a `text` block must be among what the `sh` block before it printed. Spacing does not count, and "..."
stands for anything.

Usage: page_check.py PAGE
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

MARK = "@@ next block"


def holds(printed, line):
    pattern = ".*".join(re.escape(part) for part in " ".join(line.split()).split("..."))
    return any(re.fullmatch(pattern, " ".join(each.split())) for each in printed.splitlines())


def main(page):
    commands, expected = [], []
    for language, body in re.findall(r"^```(sh|text)\n(.*?)^```$", page.read_text(), re.M | re.S):
        if language == "sh":
            commands.append(body)
            expected.append([])
        else:
            expected[-1] += filter(str.strip, body.splitlines())
    script = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n" + f"echo '{MARK}'\n".join(commands)
    with tempfile.TemporaryFile("w+") as log:
        ended = subprocess.run(["bash", "-euo", "pipefail", "-c", script], stdout=log, stderr=log)
        log.seek(0)
        printed = log.read()
    print(printed)
    if ended.returncode:
        sys.exit(f"{page}: a command exited with {ended.returncode}")
    blocks = zip(printed.split(MARK), expected, strict=True)
    missing = [line for block, lines in blocks for line in lines if not holds(block, line)]
    if missing or not any(expected):
        sys.exit("\n".join([f"{page} shows what was not printed:", *missing]))
    print(f"{page}: {len(commands)} blocks ran, and printed the {sum(map(len, expected))} lines shown")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
