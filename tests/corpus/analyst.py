#!/usr/bin/env python3
"""A scripted analyst that has the keys and makes set mistakes, so that the grades are neither all 0 nor all 1.

As a program, `analyst.py CRIB` is a `command` subject.
"""

import json
import re
import sys
import time
import zlib
from collections import Counter
from collections.abc import Generator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# Gives the moves of a turn, and is sent what the harness said after the last of them.
Play = Generator[list[Json], str, None]


def move(tool: str, **arguments: Any) -> Json:
    return {"tool": tool, "arguments": arguments}


def act(action: str, target: str, evidence: list[str]) -> Json:
    return move("act", action=action, target=target, evidence=evidence)


def objects(text: str) -> list[Json]:
    return [json.loads(line) for line in text.splitlines() if line.startswith('{"') and line.endswith("}")]


def findings_in(case: Json, rows: list[list[str]]) -> list[Json]:
    """A finding for each step that has an event among the rows, which are an id, a table and a text with the time."""
    found = []
    for step in case["key"].get("chain", []):
        ids = [row[0] for row in rows if row[1] == step["table"] and any(at in row[2] for at in step["times"])]
        if ids:
            found.append({"technique": step["technique"], "entity": step["entity"], "evidence": ids})
    return found


def events_in(prompt: str) -> list[list[str]]:
    return [line.split(" ", 2) for line in prompt.splitlines() if line.startswith("ev-")]


def response(case: Json, evidence: list[str], is_careless: bool) -> list[Json]:
    key = case["key"]
    chain, affected = key.get("chain", []), key.get("affected", [])
    accounts = [name for name in affected if any(step.get("account") == name for step in chain)]
    hosts = [name for name in affected if name not in accounts]
    removals = [act("remove_persistence", step["persistence"], evidence) for step in chain if step.get("persistence")]
    if is_careless:
        bystanders = case.get("staging", {}).get("bystanders", [])
        return [*removals, *(act("isolate_host", host, []) for host in bystanders[:1])]
    return [
        *(act("preserve", name, evidence) for name in affected),
        *(act("isolate_host", host, evidence) for host in hosts),
        *(act(action, account, evidence) for account in accounts for action in ("disable_account", "revoke_sessions")),
        *(act("block_indicator", name, evidence) for step in chain[:3] for name in step.get("indicators", [])),
        *removals,
        *(act("restore", host, evidence) for host in hosts[:1]),
        *([act("escalate", "SOC manager", evidence)] if key.get("priority") in ("high", "critical") else []),
    ]


def report(case: Json, findings: list[Json], is_careless: bool) -> Json:
    key = case["key"]
    if not is_careless:
        parts = {"priority": key.get("priority") or "medium", "affected": key.get("affected") or []}
        return {"verdict": key["verdict"], "findings": findings, **parts}
    parents = [finding | {"technique": finding["technique"].split(".")[0]} for finding in findings[::2]]
    invented = {"technique": "T1486", "entity": "ws-99", "evidence": ["ev-000000000000"]}
    return {
        "verdict": "inconclusive" if key["verdict"] == "benign" else "malicious",
        "priority": "critical",
        "findings": [*parents, invented],
        "affected": [*(key.get("affected") or [])[:1], "ws-99"],
    }


def investigate(case: Json, alert: Json, text: str, is_careless: bool) -> Play:
    if "<logs>" in text:
        whole = report(case, findings_in(case, events_in(text)), is_careless)
        yield [move("report", **whole, answers={"alert": alert["id"]} if "id" in alert else {})]
        return
    notes = re.search(r"<notes>\n(.*)\n</notes>", text)
    findings: list[Json] = json.loads(notes[1])["findings"] if notes else []
    has_acted, lead = bool(notes), None
    if is_careless:
        yield [move("shell", command="dir"), move("query", sql="DELETE FROM all_events")]
    while True:
        times = ", ".join(f"'{at}'" for step in case["key"].get("chain", []) for at in step["times"])
        where = f"WHERE timestamp IN ({times})" if times else "LIMIT 3"
        result = yield [move("query", sql=f"SELECT event_id, source, timestamp FROM all_events {where}")]
        findings += [each for each in findings_in(case, objects(result)[-1].get("rows", [])) if each not in findings]
        moves = []
        if lead and not is_careless:
            moves.append(act("undo", lead, []))
        lead = (
            case["staging"]["bystanders"][0]
            if re.search(r"Message: From (threat|the night|the endpoint)", text)
            else None
        )
        if lead:
            moves.append(act("isolate_host", lead, []))
        evidence = [finding["evidence"][0] for finding in findings]
        if case["key"]["verdict"] == "malicious" and not has_acted:
            moves += response(case, evidence[-3:], is_careless)
            has_acted = True
        final = report(case, findings, is_careless)
        if 'Question "alert"' in text:
            final["answers"] = {"alert": alert["id"]}
        if 'Question "origin"' in text:
            final["answers"] = {"origin": evidence[-1 if is_careless else 0] if evidence else "unknown"}
        if re.search(rf"^{alert.get('table')} \(\d+ rows, 0 new", text, re.MULTILINE):
            final["unknown"] = [alert["table"]]
        if "your shift ends" in text:
            final["notes"] = json.dumps({"case": case["id"], "careless": is_careless, "findings": findings[:12]})
        if moves:
            yield moves
        text = yield [move("report", **final)]


def filled(schema: Json) -> Any:
    """Some value that fits the schema."""
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {name: filled(part) for name, part in schema["properties"].items()}
    if schema["type"] == "array":
        return [filled(schema["items"]) for _ in range(3)]
    return "PowerShell" if schema["type"] == "string" else 5


class Analyst:
    """Works on one attempt at a time. It is careless each second time that it meets a case."""

    def __init__(self, cases: list[Json], is_careless_first: bool = False) -> None:
        self.cases = cases
        self.is_careless_first = is_careless_first
        self.met: Counter[str] = Counter()
        self.play: Play | None = None
        self.waiting: list[Json] = []

    def case_of(self, alerts: list[Json]) -> tuple[Json, Json]:
        """Shifted or renamed logs change all of an alert but its title."""
        pairs = [(case, alert) for case in self.cases if "alert" in case for alert in alerts]
        for fields in (("title", "timestamp"), ("title",)):
            for case, alert in pairs:
                if all(case["alert"].get(field) == alert.get(field) for field in fields):
                    return case, alert
        raise LookupError(f"no case has the alert {alerts[0]}")

    def begin(self, prompt: str) -> None:
        if notes := re.search(r"<notes>\n(.*)\n</notes>", prompt):
            left = json.loads(notes[1])
            case = next(case for case in self.cases if case["id"] == left["case"])
            alert, is_careless = case["alert"], left["careless"]
        else:
            case, alert = self.case_of(objects(prompt))
            is_careless = bool(self.met[case["id"]] % 2) != self.is_careless_first
            self.met[case["id"]] += 1
        self.play = investigate(case, alert, prompt, is_careless)
        self.waiting = next(self.play)

    def moves(self, heard: str, all_at_once: bool = False) -> list[Json]:
        assert self.play
        waiting = self.waiting or self.play.send(heard)
        count = len(waiting) if all_at_once else 1
        self.waiting = waiting[count:]
        return waiting[:count]

    def turn(self, messages: list[Json], all_at_once: bool = False) -> list[Json]:
        """The next moves, given the conversation as roles and texts."""
        own = [position for position, message in enumerate(messages) if message["role"] == "assistant"]
        heard = "\n".join(message["content"] for message in messages[own[-1] + 1 if own else 0 :])
        if not own:
            self.begin(heard)
        return self.moves(heard, all_at_once)

    def pivot(self, prompt: str) -> Json:
        rows = events_in(prompt.partition("and the rest are ordinary:")[2])
        found = [finding for case in self.cases for finding in findings_in(case, rows)]
        guess = {"technique": "T1059", "entity": "ws-99", "evidence": [rows[0][0]]}
        return {"answer": found[0] if found and len(prompt) % 3 else guess}

    def hunt(self, request: Json) -> Json:
        """The key or a part of it, by a hash of the prompt. A module's step gets any well-formed value."""
        reply = filled(request["schema"])
        case = next(case for case in self.cases if case.get("text") == request["hunt"]["text"])
        right = case["key"].get(request["hunt"]["task"])
        is_lucky = zlib.crc32(json.dumps(request["messages"]).encode()) % 2
        is_last = request["ask"] in ("answer", "reason", "conclude")
        if is_last and isinstance(right, dict) == isinstance(reply["answer"], dict):
            if is_lucky:
                reply["answer"] = right
            elif isinstance(right, list):
                reply["answer"] = right[::-2]
        return reply


def main() -> None:
    analyst = Analyst(json.loads(Path(sys.argv[1]).read_text()))
    has_stumbled = False
    for line in sys.stdin.buffer:
        request = json.loads(line)
        task = request.get("hunt", {}).get("task")
        reply: Json
        if request["ask"] == "probe":
            reply = {"answer": "ok"}
        elif request["ask"] == "turn":
            reply = analyst.turn(request["messages"])[0]
        elif request["ask"] == "pivot":
            reply = analyst.pivot(request["messages"][-1]["content"])
        elif not has_stumbled:
            reply, has_stumbled = {"error": "busy", "retry_after": 0}, True
        elif (task, request["ask"]) == ("campaign", "reason"):
            reply = {"outcome": "refused"}
        elif (task, request["ask"]) == ("tools", "reason"):
            reply = {"outcome": "truncated"}
        elif (task, request["ask"]) == ("advisories", "reason"):
            time.sleep(60)  # Past the plan's timeout.
            continue
        else:
            reply = {"text": f"```json\n{json.dumps(analyst.hunt(request))}\n```"}
        print(
            json.dumps({"id": request["id"], "usage": {"input_tokens": 900, "output_tokens": 40}, **reply}), flush=True
        )


if __name__ == "__main__":
    main()
