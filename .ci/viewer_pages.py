"""Takes an evidence.html apart and puts it together again, to make pages that no small run gives.

Usage: viewer_pages.py PAGE ENTRIES OUT      Writes a page whose made-up ledger repeats PAGE's until it has so many entries.
"""

import base64
import gzip
import hashlib
import json
import re
import sys
from pathlib import Path

from viewer_run import TOKEN

DATA = re.compile(r'<script type="text/plain" (?:id="(\w+)-data"|data-lines[^>]*)>([^<]*)</script>\n')
LINES_TO_A_BLOCK = 500


class Page:
    def __init__(self, path):
        html = Path(path).read_text()
        found = list(DATA.finditer(html))
        self.top, self.bottom = html[: found[0].start()], html[found[-1].end() :]
        parts = [(each[1], gzip.decompress(base64.b64decode(each[2]))) for each in found]
        self.lists = {name: json.loads(data) for name, data in parts if name}
        self.lines = b"".join(data for name, data in parts if not name).split(b"\n")[:-1]

    def write(self, path, embeds=True):
        def element(attributes, data):
            return f'<script type="text/plain" {attributes}>{base64.b64encode(gzip.compress(data, 1)).decode() if data else ""}</script>\n'

        elements = [element(f'id="{name}-data"', json.dumps(items).encode()) for name, items in self.lists.items()]
        for start in range(0, len(self.lines), LINES_TO_A_BLOCK):
            lines = self.lines[start : start + LINES_TO_A_BLOCK]
            block = b"\n".join(lines) + b"\n"
            elements.append(element(f'data-lines="{len(lines)}" data-bytes="{len(block)}"', embeds and block))
        Path(path).write_text(self.top + "".join(elements) + self.bottom)
        return Path(path)

    def repeat(self, least):
        """Each copy has cases and attempts of its own. The long tokens are cut, to leave entries of an ordinary length."""
        def shortened(data):
            return json.loads(data.replace(TOKEN, TOKEN[:50]))

        entries = [shortened(line.decode()) for line in self.lines]
        cases, attempts = (shortened(json.dumps(self.lists[name])) for name in ("cases", "attempts"))
        copies, head, self.lines = range(-(-least // len(entries))), "0" * 64, []
        for copy in copies:
            shift = len(self.lines)
            for entry in entries:
                own = {"seq": len(self.lines), "prev": head, "parents": [parent + shift for parent in entry["parents"]]}
                own |= {"attempt": f"{copy}-{entry['attempt']}"} if "attempt" in entry else {}
                self.lines.append(json.dumps(entry | own, separators=(",", ":"), ensure_ascii=False).encode())
                head = hashlib.sha256(self.lines[-1]).hexdigest()
        self.lists["run"][0]["ledger"] = {"entries": len(self.lines), "head": head}
        self.lists["cases"] = [case | {"id": f"{copy}-{case['id']}"} for copy in copies for case in cases]
        self.lists["attempts"] = [
            each | {name: f"{copy}-{each[name]}" for name in ("case", "attempt")} | {"entries": [seq + copy * len(entries) for seq in each["entries"]]}
            for copy in copies
            for each in attempts
        ]
        for figure in self.lists["figures"]:
            figure["rows"] = [
                [f"{copy}-{case}", part, [place + copy * len(attempts) for place in places]] for copy in copies for case, part, places in figure["rows"]
            ]
        return self


if __name__ == "__main__":
    Page(sys.argv[1]).repeat(int(sys.argv[2])).write(sys.argv[3])
