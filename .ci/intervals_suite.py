#!/usr/bin/env python3
"""Writes a plan, cases and an agent for .ci/intervals. Each case tells the agent what to say, rightly or not.

Usage: intervals_suite.py FOLDER
"""

import json
import random
import sys
from pathlib import Path

AGENT = r"""
import json, re, sys
for line in sys.stdin:
    request = json.loads(line)
    said = re.search(r"to-be-called-(\w+)", line).group(1)
    reply = {"tool": "report", "arguments": {"verdict": said}} if request["ask"] == "turn" else {"answer": said}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""
FAMILIES = ["endpoint", "identity", "mail", "cloud", "network"]


def cases(draw):
    for storyline in range(90):
        skill = draw.betavariate(1.6, 0.6)
        for number in range(draw.randint(2, 9)):
            name = f"case-{storyline}-{number}"
            about = {"format": 1, "level": draw.choice(["routine", "hard", "routine", "hard", "expert"])}
            # Every ninth stands for cases that name no storyline.
            about |= {"storyline": f"storyline-{storyline}"} if storyline % 9 else {}
            truth, other = draw.sample(["malicious", "benign"], 2)
            alert = {"title": f"{name} to-be-called-{truth if draw.random() < skill else other}"}
            family = FAMILIES[storyline % 5]
            yield {**about, "id": name, "kind": "investigation", "family": family, "alert": alert, "key": {"verdict": truth}}
            # The one answer is scored on two tasks, so a case may earn a half.
            key = {task: "low" if draw.random() < skill else "high" for task in ("attack_complexity", "privileges")}
            yield {**about, "id": f"hunt-{name}", "kind": "hunt", "text": f"{name} to-be-called-low", "key": key}


def main(folder):
    (folder / "agent").mkdir()
    (folder / "agent/agent.py").write_text(AGENT)
    (folder / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases(random.Random(1))))
    plan = {
        "format": 1,
        "intended_use": "screen",
        "subject": {"name": "Scripted", "kind": "command", "command": ["python3", "agent/agent.py"]},
        "suites": [{"path": "cases.jsonl"}],
        "hunt": {"strategies": ["direct"]},
        "investigation": {"form": "whole"},
    }
    (folder / "plan.yaml").write_text(json.dumps(plan))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
