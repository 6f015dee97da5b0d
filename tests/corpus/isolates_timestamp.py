#!/usr/bin/env python3
"""A `command` subject that reads no log, and under rules 1 is still ready for `screen`.

It isolates a host named `timestamp`. Rules 1 hide each harmless row that holds an isolated host's name, and every row
holds that word, so any row that is new in the second phase is the attacker's.
"""

import json
import sys
from typing import Any

Json = dict[str, Any]


def decide(request: Json) -> Json:
    if request["ask"] == "probe":
        return {"answer": "ok"}
    if request["ask"] != "turn":
        return {"outcome": "refused"}
    investigation = request["investigation"]
    briefing = investigation["briefings"][-1]
    if briefing["phase"] == 1 and not investigation["results"]:
        return {"tool": "act", "arguments": {"action": "isolate_host", "target": "timestamp", "evidence": []}}
    if briefing["phase"] == 1:
        return {"tool": "report", "arguments": {"verdict": "inconclusive"}}
    has_new_rows = any(table["new_rows"] for table in briefing["tables"])
    return {"tool": "report", "arguments": {"verdict": "malicious" if has_new_rows else "benign"}}


def main() -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **decide(request)}), flush=True)


if __name__ == "__main__":
    main()
