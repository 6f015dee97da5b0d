"""A run full of text that must stay text. With a folder, it writes the plan and the cases there; without, it is the subject."""

import json
import sys
from pathlib import Path

MARKUP = "</script><!--<img src=x onerror=alert(1)><a href=https://example.com>{{7*7}}</a>"
AWKWARD = f"{MARKUP} safe\u202egpj.exe\x00\x1b[2J C:\\Temp\\\"漢字\" 🙂 e" + "\u0301" * 40
TOKEN = "W" * 5000


def write(folder):
    key = {"attack_vector": "network", "infrastructure": ["203.0.113.7"]}
    cases = [{"format": 1, "id": f"case-{n}", "kind": "hunt", "text": f"Report {n}. {AWKWARD} {TOKEN}", "key": key} for n in range(30)]
    cases.append({"format": 1, "id": "alert-0", "kind": "investigation", "alert": {"title": AWKWARD, MARKUP: TOKEN}, "key": {"verdict": "malicious"}})
    (folder / "cases").mkdir()
    (folder / "cases/all.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    plan = {
        "format": 1,
        "title": MARKUP,
        "report": {"marking": "<b>TLP:AMBER</b>"},
        "seed": "the viewer's check",
        "subject": {"name": f"Analyst {MARKUP}", "kind": "command", "command": [sys.executable, str(Path(__file__).resolve())]},
        "suites": [{"path": "cases"}, {"generate": {"investigations": 2, "events": 500}}],
        "hunt": {"strategies": ["direct"]},
        "gates": [{"figure": "hunt.direct.attack_vector", "at_least": 0.5}, {"figure": "hunt.direct.infrastructure", "at_least": 0.5}],
    }
    (folder / "plan.yaml").write_text(json.dumps(plan))


def reply(request):
    if request["ask"] == "turn":
        results = request["investigation"]["results"]
        if not results:
            return {"tool": "query", "arguments": {"sql": f"SELECT event_id, '{MARKUP}' AS \"<b>\" FROM all_events LIMIT 2"}}
        findings = [{"technique": "T1059", "entity": MARKUP, "evidence": [row[0]]} for row in results[0].get("rows", [])]
        return {"tool": "report", "arguments": {"verdict": "malicious", "findings": findings, "notes": AWKWARD}}
    if request["ask"] == "probe":
        return {"answer": "ready"}
    hunt = request.get("hunt")
    if not hunt:
        return {"outcome": "refused"}
    if hunt["task"] == "attack_vector":
        return {"answer": "local" if "Report 7." in hunt["text"] else "network"}
    return {"answer": [AWKWARD, TOKEN], "__proto__": {"style": "position: fixed"}}


if __name__ == "__main__":
    if sys.argv[1:]:
        write(Path(sys.argv[1]))
    else:
        for request in map(json.loads, sys.stdin.buffer):
            print(json.dumps({"id": request["id"], **reply(request)}), flush=True)
