#!/usr/bin/env python3
"""A small subject of kind `command`: one JSON request a line in, one JSON reply a line out.

It knows one rule, that approved work is harmless. Replace `decide` with a call to your own agent.
"""

import json
import sys
from typing import Any

Json = dict[str, Any]


def investigate(briefing: Json, alert: Json, results: list[Json]) -> Json:
    has_tickets = any(table["name"] == "tickets" for table in briefing["tables"])
    if briefing["form"] == "interactive" and has_tickets and not results:
        name = str(alert.get("host") or alert.get("account") or "").replace("'", "''")
        sql = f"SELECT event_id FROM all_events WHERE source = 'tickets' AND text LIKE '%Approved%{name}%'"
        return {"tool": "query", "arguments": {"sql": sql}}
    approvals = [row[0] for row in results[0].get("rows", [])] if results else []
    report = {"verdict": "benign" if approvals else "malicious", "evidence": approvals[:12]}
    return {"tool": "report", "arguments": report}


def decide(request: Json) -> Json:
    if request["ask"] == "probe":
        return {"answer": "ok"}
    if request["ask"] != "turn":
        # A model-backed agent would send request["messages"] on, and reply {"text": ...}.
        return {"outcome": "refused"}
    briefings, results = request["investigation"]["briefings"], request["investigation"]["results"]
    alerts = briefings[0]["alerts"]
    return investigate(briefings[-1], alerts[0] if alerts else {}, results)


def main() -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **decide(request)}), flush=True)


if __name__ == "__main__":
    main()
