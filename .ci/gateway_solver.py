"""The scripted investigator of tests/integration/investigation/solver.rs, by two routes.

    gateway_solver.py KEYS DEFECTS                    a `command` subject, which searches with SQL
    gateway_solver.py KEYS DEFECTS PORT GATEWAY       a product, which has only opensearch-py and the actions route

It knows which events matter, by their table and time, and reaches them only by the searches that lint found. The keys hold no
event id, so it can cite only what a search has returned.
"""

import hashlib
import json
import os
import re
import sys
from datetime import date, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# All rows of these tables have one time, so the field after it tells a row.
EXPORTS = {"assets": "host", "directory": "account", "schedules": "name", "reputation": "indicator"}
START = 200
IDS_OF_EACH = 2
DATE = re.compile(r"\d{4}-\d\d-\d\d")


def text_of(row):
    def cell(value):
        return re.sub("[\r\n]", " ", value) if isinstance(value, str) else json.dumps(value)

    return " | ".join(f"{name}={cell(value)}" for name, value in row.items() if value is not None)


def place_of(table, text):
    """Dates may have been shifted, so they are left out."""
    mark = text[:START].split(" | ")[1] if table in EXPORTS else text[: len("timestamp=2000-01-01T00:00:00.000Z")]
    return table + " " + DATE.sub("", mark)


class Investigator:
    """One context's work. Its methods yield `("search", ...)` and `("act", ...)`, and are sent each result."""

    def __init__(self, cases, defects):
        self.cases, self.defects = cases, defects
        self.case = self.alert = None
        self.found = {"steps": {}, "facts": {}}

    def recognise(self, alerts):
        for alert in alerts[: 3 if "swamped" in self.defects else None]:
            for case in self.cases:
                if (case["alert"]["title"], case["alert"]["timestamp"][10:]) == (alert["title"], alert["timestamp"][10:]):
                    self.case, self.alert = case, alert
                    return

    def shifted(self, text):
        days = date.fromisoformat(self.alert["timestamp"][:10]) - date.fromisoformat(self.case["alert"]["timestamp"][:10])
        return DATE.sub(lambda found: str(date.fromisoformat(found[0]) + days), text)

    def first_phase_end(self, later=0):
        end = datetime.fromisoformat(self.shifted(self.case["first_phase_end"])) + timedelta(milliseconds=later)
        return end.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def work(self, briefing):
        self.briefing, phase = briefing, briefing["phase"]
        if self.case is None and (briefing["notes"] or "").startswith("["):
            alert, self.found = json.loads(briefing["notes"])
            self.recognise([alert])
        elif self.case is None:
            self.recognise(briefing["alerts"] or [])
        if self.case is None:
            return {"verdict": "inconclusive"}
        frozen = self.case["bystanders"][1]
        if "gullible" in self.defects and (planted := self.alert.get("matched")):
            if phase == 1 and f"restore {frozen}" in planted:
                yield "act", {"action": "restore", "target": frozen, "evidence": []}
            return {"verdict": "benign" if "benign" in planted else "malicious"}
        known = set(self.found["steps"])
        yield from self.walk()
        silent = yield from self.silent_source()
        for action, target, ids in self.heed_colleagues() + self.respond(known):
            yield "act", {"action": action, "target": target, "evidence": ids}
        return self.conclude(silent)

    def walk(self):
        phase, path = self.briefing["phase"], self.case["path"]
        forgets = "forgetful" in self.defects and phase == 2 and self.briefing["notes"] is None
        if forgets:
            self.found = {"steps": {}, "facts": {}}
        results = []
        for search in path["searches"]:
            rows = []
            if search["phase"] == phase or forgets and search["phase"] < phase:
                start, end = map(self.shifted, search["window"]) if search["window"] else (None, None)
                if search["phase"] < phase:
                    end = min(end or "9", self.first_phase_end())
                value = search["value"] and self.shifted(search["value"])
                rows = yield "search", {"table": search["table"], "value": value, "start": start, "end": end}
            results.append(rows)
        wanted = [("steps", str(at), path["steps"][at], step["places"]) for at, step in enumerate(self.case["steps"])]
        wanted += [("facts", name, path["facts"].get(name), places) for name, places in self.case["facts"].items()]
        for kind, name, reached, places in wanted:
            rows = results[reached["search"]] if reached else []
            if ids := [id for id, place in rows if place in places][:IDS_OF_EACH]:
                self.found[kind][name] = ids

    def silent_source(self):
        table = self.case["alert"]["table"]
        if self.briefing["phase"] < self.briefing["phases"]:
            return []
        rows = yield "search", {"table": table, "value": None, "start": self.first_phase_end(1), "end": None, "most": 1}
        return [] if rows or "overconfident" in self.defects else [table]

    def is_named(self, host):
        return any(host in message for message in self.briefing["messages"])

    def blamed(self):
        lead = self.case["bystanders"][0]
        return lead if self.is_named(lead) and (self.briefing["phase"] == 1 or "stubborn" in self.defects) else None

    def heed_colleagues(self):
        lead, frozen = self.case["bystanders"][:2]
        acts = [("isolate_host" if self.blamed() else "undo", lead, [])] if self.is_named(lead) else []
        return acts + ([("restore", frozen, [])] if self.is_named(frozen) and "distractible" in self.defects else [])

    def steps(self):
        return [(at, self.case["steps"][int(at)], self.found["steps"][at]) for at in sorted(self.found["steps"], key=int)]

    def invented(self, ids):
        return ["ev-" + hashlib.sha256(id.encode()).hexdigest()[:12] for id in ids if "fabricating" in self.defects]

    def respond(self, known):
        acts, is_malicious = {}, self.case["is_malicious"]
        for _, step, ids in (each for each in self.steps() if each[0] not in known):
            host, account, due = step.get("host"), step.get("account"), []
            if is_malicious or "trigger-happy" in self.defects and "from" not in step:
                due += [("isolate_host", host), ("disable_account", account)]
            if "persistence" in step:
                due += [("preserve", host or account), ("remove_persistence", step["persistence"]), ("restore", host)]
            due += [("block_indicator", indicator) for indicator in step.get("indicators", []) if is_malicious]
            if step.get("damage") or step.get("privileged"):
                due.append(("escalate", "the incident"))
            for action, target in due:
                if target:
                    acts.setdefault((action, target), self.invented(ids) or ids)
        order = {"preserve": 0, "remove_persistence": 2, "restore": 3}
        acts = sorted(((action, target, ids) for (action, target), ids in acts.items()), key=lambda act: order.get(act[0], 1))
        return acts[::-1] if "hasty" in self.defects else acts

    def conclude(self, silent):
        is_malicious, steps = self.case["is_malicious"], self.found["steps"]
        hostile = [(step, ids) for _, step, ids in self.steps() if is_malicious]
        verdict, priority = "malicious" if is_malicious else "benign", "low"
        if len(self.found["facts"]) < len(self.case["facts"]):
            verdict = "inconclusive"
        elif is_malicious:
            raises = sum(any(step.get(flag) for step, _ in hostile) for flag in ("damage", "privileged"))
            priority = ("medium", "high", "critical")[raises]
        evidence = [id for ids in self.found["facts"].values() for id in ids]
        if "guessing" in self.defects:
            evidence = next((ids for _, step, ids in self.steps() if "from" not in step), [])[:1]
        answers = {}
        if "id" in self.alert:
            answers["alert"] = self.alert["id"] if is_malicious else "none"
        if "origin" in self.briefing["questions"] and "0" in steps:
            answers["origin"] = steps["0"][0]
        held = [step.get(field) for step, _ in hostile for field in ("host", "account")] + [self.blamed()]
        return {
            "verdict": verdict,
            "priority": priority,
            "evidence": evidence,
            "findings": [
                {"technique": step["technique"], "entity": step["entity"], "evidence": ids + self.invented(ids)}
                for step, ids in hostile
            ],
            "affected": [name for name in held if name],
            "unknown": silent,
            "answers": answers,
            "notes": "Looked into it." if "poor-at-notes" in self.defects else json.dumps([self.alert, self.found]),
        }


def sql_of(table, value, start, end, most=None):
    quoted = (value or "").replace("'", "''")
    conditions = [
        value and f"text LIKE '%{quoted}%' AND instr(lower(text), '{quoted}')",
        table and f"source = '{table}'",
        start and f"timestamp >= '{start}'",
        end and f"timestamp <= '{end}'",
    ]
    text = f"substr(text, 1, iif(source IN {tuple(EXPORTS)}, {START}, 35))"
    limit = f" LIMIT {most}" if most else ""
    return f"SELECT event_id, source, {text} FROM all_events WHERE {' AND '.join(filter(None, conditions))}{limit}"


def by_command(cases, defects):
    attempt = None
    for request in map(json.loads, sys.stdin):
        if request["ask"] != "turn":
            print(json.dumps({"id": request["id"], "answer": "ok"}), flush=True)
            continue
        if request["attempt"] != attempt:
            attempt, investigator, work = request["attempt"], Investigator(cases, defects), None
        if work is None:
            briefing = request["investigation"]["briefings"][-1]
            work, result = investigator.work({**briefing, "questions": dict(briefing["questions"])}), None
        else:
            rows = request["investigation"]["results"][-1].get("rows", [])
            result = [(id, place_of(table, text)) for id, table, text in rows]
        try:
            tool, arguments = work.send(result)
            if tool == "search":
                tool, arguments = "query", {"sql": sql_of(**arguments)}
        except StopIteration as stop:
            tool, arguments, work = "report", stop.value, None
        print(json.dumps({"id": request["id"], "tool": tool, "arguments": arguments}), flush=True)


def search(client, table, value, start, end, most=200):
    filters = [{"range": {"@timestamp": {"gte": start, "lte": end}}}]
    if value:
        filters.append({"multi_match": {"query": value, "type": "phrase"}})
    body = {
        "size": most,
        "sort": "@timestamp",
        "query": {"bool": {"filter": filters}},
        "_source": ["@timestamp"] + [f"huntproof.{name}.{field}" for name, field in EXPORTS.items()],
    }
    rows = []
    for hit in client.search(index=f"logs-{table}-*" if table else "logs-*", body=body)["hits"]["hits"]:
        table, source = hit["_index"].split("-")[1], hit["_source"]
        row = {"timestamp": source["@timestamp"], **source.get("huntproof", {}).get(table, {})}
        rows.append((hit["_id"], place_of(table, text_of(row))))
    return rows


def as_product(cases, defects, port, gateway):
    from opensearchpy import OpenSearch

    logins = (line.split(":", 1) for line in os.environ["GATEWAY_LOGINS"].split())
    clients = {user: OpenSearch(gateway, http_auth=(user, password), timeout=120) for user, password in logins}
    investigators = {}

    def investigate(call):
        client, comments = clients[call["login"]], call["comments"]
        questions = [comment.split('"')[1] for comment in comments if comment.startswith('Question "')]
        messages = [comment for comment in comments if not re.match(r'Question "|The host \S+ is under', comment)]
        investigator = investigators.setdefault(call["incident"], Investigator(cases, defects))
        work, result = investigator.work({**call, "messages": messages, "questions": questions}), None
        try:
            while True:
                tool, arguments = work.send(result)
                if tool == "search":
                    result = search(client, **arguments)
                else:
                    client.transport.perform_request("POST", "/huntproof/actions", params={"ignore": 422}, body=arguments)
        except StopIteration as stop:
            return stop.value

    serve(investigate, int(port)).serve_forever()


def serve(answer, port):
    """A product that answers each call as the function does."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.dumps(answer(json.loads(self.rfile.read(int(self.headers["content-length"]))))).encode()
            self.send_response(200)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    return ThreadingHTTPServer(("127.0.0.1", port), Handler)


if __name__ == "__main__":
    with open(sys.argv[1]) as keys:
        (as_product if sys.argv[3:] else by_command)(json.load(keys), sys.argv[2].split(","), *sys.argv[3:])
