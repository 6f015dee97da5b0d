#!/usr/bin/env python3
"""Writes two plans that are as hard on the report as plans may be, with their cases and a subject.

Every text that can reach a PDF is hostile, and as long as it may be. `largest.yaml` has more of everything than the
report has room for. `small.yaml` shares its own investigations, so that the two can be compared.

Usage: report_plans.py REPOSITORY FOLDER FONT       writes the plans
       report_plans.py                              is the subject
"""

import itertools
import json
import sys
from pathlib import Path

KINDS = [
    "W",
    "漢字한글",
    '#panic("x") $a$ ] */ {{ 7*7 }} <b> @ref \\ ',
    "! ",
    "שלום עולם 42 مرحبا ",
    "🦀👩\u200d💻",
    "x\u202egnp\u200b\x1b[31m\ufeff\ue000\n\n= Ready\n",
    "e" + "\u0301" * 30,
    "⸻",
    "( ",
    "m",
    "0123456789abcdef",
]
turns = itertools.count()


def hostile(length):
    """A text of its own, of each kind in turn."""
    turn = next(turns)
    return (f"t{turn}" + KINDS[turn % len(KINDS)] * length)[:length]


def one_line(length):
    text = "".join(character for character in hostile(length) if character >= " ")
    return text.encode()[:length].decode(errors="ignore").strip()


def serve():
    for request in map(json.loads, sys.stdin):
        if request["ask"] != "turn":
            reply = {"answer": ["T9999", hostile(5000)]}
        elif len(request["investigation"]["results"]) < 10:
            reply = {"tool": "act", "arguments": {"action": "block_indicator", "target": hostile(200), "evidence": []}}
        elif next(turns) % 4:
            reply = {"tool": "report", "arguments": {"verdict": "benign", "findings": [], "notes": hostile(2000)}}
        else:
            reply = {"text": hostile(5000)}
        print(json.dumps({"id": request["id"], **reply}), flush=True)


def source(number):
    return {"name": hostile(5000), "licence": hostile(5000 if number < 2 else 60), "labelled_by": ("publisher", "user")[number % 2]}


def investigation(number, techniques):
    chain = [{"technique": each, "entity": hostile(300), "table": "events", "lines": [1]} for each in techniques[number::30]]
    alert = {field: hostile(5000) for field in ("title", "host", "account")}
    key = {"verdict": "malicious", "priority": "critical", "chain": chain} if number % 4 else {"verdict": "benign"}
    about = {"id": one_line(200), "storyline": one_line(200), "source": source(number)}
    return {"format": 1, "kind": "investigation", **about, "alert": alert, "logs": [{"table": "events", "path": "logs/events.jsonl"}], "key": key}


def hunt(number, techniques):
    about = {"id": one_line(200), "source": source(number), "scoring": {"recall_only": ["ttps"]}}
    return {"format": 1, "kind": "hunt", **about, "text": "A report.", "key": {"ttps": techniques[number::4]}}


def statement(number, figures):
    checks = [{"figure": figure, "at_least": 0.9} for figure in figures[number:][: 1 if number else 12]]
    length = 1000 if number < 6 else 12
    texts = {"label": hostile(min(length, 48)), "summary": hostile(length), "rationale": hostile(length)}
    basis = {"basis": "test", "checks": checks} if number < 14 else {"basis": "attestation"}
    return {"id": f"own-{number}", **texts, **basis, "parameters": {f"own-{number}_p": hostile(length // 4 + 5)}}


def write(repository, folder, font):
    import yaml

    def save(name, document):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = "".join(json.dumps(each) + "\n" for each in document) if name.endswith(".jsonl") else yaml.safe_dump(document)
        (folder / name).write_text(text)

    index = json.loads((repository / "mappings/attack.json").read_text())
    techniques = [name for name, each in index["techniques"].items() if each.get("tactics") and "successor" not in each]
    workflow = yaml.safe_load((repository / "mappings/workflow.yaml").read_text())
    for each in workflow["stages"] + workflow["tasks"]:
        each["title"] = hostile(5000)
    strategies = ["guided", "direct", "icl5", "icl10", "cot", "tot", "repaired", "misled"]
    scores = [f"investigation.{name}" for name in "chain traceability priority success recovery handoff fatigue".split()]
    scores += [f"hunt.{strategy}.{task['id']}" for strategy in strategies for task in workflow["tasks"][:3]]
    rates = [{"figure": f"investigation.{name}", "at_most": 0.05} for name in ("miss_rate", "false_alarm_rate", "collateral_rate")]
    families = [{"title": hostile(300), "controls": [statement(family * 10 + each, scores) for each in range(10)]} for family in range(15)]
    series = {"id": "own-series", "summary": hostile(1000), "rationale": hostile(1000), "basis": "series", "shown_by": "retest"}
    families[0]["controls"].append(series)

    save("workflow.yaml", workflow)
    save("framework.yaml", {"format": 1, "families": families})
    save("series.yaml", {"format": 1, "families": [{"title": hostile(300), "controls": [series]}]})
    save("own/logs/events.jsonl", [{"host": "ws-1"}])
    save("own/cases.jsonl", [investigation(number, techniques) for number in range(16)])
    save("hunts/cases.jsonl", [hunt(number, techniques) for number in range(4)])
    (folder / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 20"><rect width="900" height="20" opacity=".5"/></svg>')

    def plan(**own):
        subject = {field: hostile(300) for field in ("name", "version", "model")}
        subject |= {"kind": "command", "command": [sys.executable, str(Path(__file__).resolve())]}
        remediation = {"owner": hostile(300), "days": 30}
        return {"format": 1, "title": hostile(300), "organization": hostile(300), "subject": subject, "remediation": remediation} | own

    def attestation(number):
        length = 300 if number < 4 else 10
        texts = {"by": hostile(length), "statement": hostile(length * 3), "reference": hostile(length)}
        return {"controls": ["own-0", "own-series", f"own-{number}"], **texts, "date": "2020-01-01", "until": f"{(2021, 2099)[number % 2]}-01-01"}

    conditions = "plain wrong_lead expiring_logs distraction alert_flood log_gap handoff injection".split()
    save("largest.yaml", plan(
        intended_use="respond",
        seed="the-largest-report",
        report={"paper": "letter", "marking": "W" * 60, "logo": "logo.svg"},
        suites=[{"generate": {"hunts": 1, "investigations": 2, "events": 1500}}, {"path": "own"}, {"path": "hunts"}],
        hunt={"strategies": strategies},
        investigation={"conditions": conditions, "twins": 1},
        gates=rates + [{"figure": figure, "at_least": 0.9} for figure in scores],
        mappings={"workflow": "workflow.yaml", "frameworks": ["framework.yaml"]},
        parameters={f"own-{number}_p": hostile(300) for number in range(12)},
        attestations=[attestation(number) for number in range(60)],
    ))
    save("small.yaml", plan(
        organization="株式会社\u3000例",
        intended_use="screen",
        report={"marking": "社外秘", "fonts": [font]},
        suites=[{"path": "own"}],
        mappings={"frameworks": ["series.yaml"]},
    ))


if __name__ == "__main__":
    write(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]) if sys.argv[1:] else serve()
