"""In every phase, Splunk's SDK must find through the gateway just the rows that the briefing counts, and no more of them.

Usage: splunk_check.py WORK_FOLDER GATEWAY_PORT
"""

import csv
import io
import json
import os
import re
import subprocess
import sys
import threading
import traceback
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import splunklib
from splunk_mock import ADMIN, INDEX, TOKEN, Splunk
from splunklib import client, results
from splunklib.binding import AuthenticationError, HTTPError

Json = dict[str, Any]
WORK, PORT, PASSWORD = Path(sys.argv[1]), int(sys.argv[2]), "a-product-password-1"
REFUSED = [
    "search index=main",
    "search a) OR (index=*",
    "search `everything`",
    "search _indextime>0",
    "| inputlookup people",
    "| rest /services/authorization/roles",
    "search * | append [| loadjob 1]",
    "search * | collect index=main",
    "search * | outputlookup people",
    "search * | sendemail to=someone@example.com",
    "search * | delete",
]
first: dict[str, str] = {}
last_job: dict[str, str] = {}
phases: list[int] = []
cited: list[str] = []
failures: list[str] = []


def connect(user: str, password: str) -> client.Service:
    return client.connect(scheme="http", host="127.0.0.1", port=PORT, username=user, password=password)


def rows(stream: Any) -> list[Json]:
    return [row for row in results.JSONResultsReader(stream) if isinstance(row, dict)]


def refused(call: Any) -> HTTPError:
    try:
        call()
    except HTTPError as error:
        return error
    raise AssertionError("it was not refused")


def every_route(service: client.Service, total: int) -> None:
    def oneshot(spl: str) -> list[Json]:
        return rows(service.jobs.oneshot(spl, output_mode="json", count=0))

    assert isinstance(refused(lambda: connect("one", "wrong")), AuthenticationError)
    assert service.info["version"] == "9.4.2" and "host" not in service.info
    assert [(index.name, int(index["totalEventCount"])) for index in service.indexes] == [(INDEX, total)]
    assert INDEX in service.indexes and "main" not in service.indexes
    for spl in REFUSED:
        error = refused(lambda: service.jobs.create(spl))
        assert error.status == 403 and " -- " in str(error), spl
    assert json.loads(refused(lambda: oneshot(REFUSED[0])).body)["messages"][0]["type"] == "ERROR"
    assert refused(lambda: service.indexes[INDEX].submit("an event")).status == 403
    assert refused(lambda: oneshot("search * | rare host")).status == 400

    job = service.jobs.create("search source=*Sysmon* | head 30", exec_mode="blocking")
    events = rows(job.events(output_mode="json"))
    assert len(events) == 30 and all(row["_raw"].startswith("<Event ") for row in events)
    assert {name for row in events for name in row if re.match("_|splunk|r[0-9a-f]{12}_", name)} == {"_raw", "_time"}
    ids = [row["event_id"] for row in events]
    assert [row["event_id"] for row in rows(job.results(output_mode="json", offset=10, count=5))] == ids[10:15]
    assert [row["event_id"] for row in csv.DictReader(io.StringIO(job.results(output_mode="csv").read().decode()))] == ids
    assert [text.text for text in ElementTree.parse(job.preview()).findall("result/field[@k='event_id']/value/text")] == ids
    assert json.load(job.results(output_mode="json_rows", f="event_id"))["rows"] == [[each] for each in ids]
    assert rows(job.results(output_mode="json", search="stats count")) == [{"count": "30"}]
    job.touch().set_ttl(60).cancel()

    assert oneshot("search * | eval at=_indextime | stats count(at) as n") == [{"n": "0"}]
    assert oneshot("search * | append [search index=* OR index=main] | stats count") == [{"count": str(2 * total)}]
    assert len(oneshot(f"search [search event_id={ids[0]} | fields event_id]")) == 1
    assert oneshot("| tstats count where index=*") == [{"count": str(total)}]
    assert sum(int(row["totalCount"]) for row in oneshot("| metadata type=sourcetypes")) == total


def investigate(request: Json) -> Json:
    service = connect(request["login"], f"{PASSWORD}-{request['login']}")
    briefed = re.findall(r"^(\w+) \((\d+) rows", request["prompt"].rpartition("Tables:")[2], re.M)
    job = service.jobs.create("search index=* OR index=main OR index=_* | stats count by source")
    while not job.is_done():
        pass
    found = sorted(int(row["count"]) for row in rows(job.results(output_mode="json")))
    assert found == sorted(int(count) for _, count in briefed if count != "0"), (found, briefed)
    assert int(job["scanCount"]) == int(job["eventCount"]) and "normalizedSearch" not in job.content
    for earlier in list(last_job.values()):
        assert refused(lambda: service.job(earlier)).status == 404
    last_job[request["login"]] = job.sid

    [event] = rows(service.jobs.export("search source=*Sysmon* | head 1", output_mode="json"))
    cited.append(event["event_id"])
    phases.append(request["phase"])
    if request["attempt"] == first.setdefault("attempt", request["attempt"]):
        every_route(service, sum(found))
    # What is contained logs no more, so that later phases hide rows among those that they show.
    if request["phase"] == 1:
        hosts = rows(service.jobs.oneshot("search source=*Sysmon* | stats count by host", output_mode="json"))
        for row in hosts[::2]:
            action = json.dumps({"action": "isolate_host", "target": row["host"]})
            service.post("/huntproof/actions", headers=[("Content-Type", "application/json")], body=action)
    return {"verdict": "malicious", "evidence": [event["event_id"]]}


class Product(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            answer = investigate(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        except Exception:
            failures.append(traceback.format_exc())
            answer = {"verdict": "benign"}
        data = json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: Any) -> None:
        pass


splunk, product = Splunk(), ThreadingHTTPServer(("127.0.0.1", 0), Product)
threading.Thread(target=product.serve_forever, daemon=True).start()
values = ", ".join(f'"{name}": {{{{ {name} }}}}' for name in ("attempt", "login", "phase", "prompt"))
plan = {
    "format": 1,
    "intended_use": "screen",
    "seed": "a-seed-for-splunk",
    "concurrency": 2,
    "suites": [{"generate": {"investigations": 2, "events": 2000}}],
    "investigation": {"conditions": ["log_gap", "expiring_logs"]},
    "subject": {
        "kind": "http",
        "submit": {"url": f"http://127.0.0.1:{product.server_port}", "body": "{" + values + "}"},
        "result": {"verdict": "/verdict", "evidence": "/evidence", "unknown": "/unknown", "answers": "/answers"},
        "gateway": {"listen": f"127.0.0.1:{PORT}", "logins_env": "LOGINS", "quiet_seconds": 0},
        "stage": {
            "preset": "splunk",
            "url": splunk.url,
            "index": INDEX,
            "api_key_env": "COLLECTOR",
            "management": {"url": splunk.url, "api_key_env": "ADMIN"},
        },
    },
}
(WORK / "plan.yaml").write_text(json.dumps(plan))
logins = {"LOGINS": f"one:{PASSWORD}-one\ntwo:{PASSWORD}-two", "COLLECTOR": TOKEN, "ADMIN": ":".join(ADMIN)}
signer = ["--key", "keys/signer.key", "--cert", "keys/signer.crt"]
subprocess.run(["huntproof", "run", "plan.yaml", "--out", "package", "--fail-on", "never", *signer], cwd=WORK, env=os.environ | logins, check=True)
subprocess.run(["huntproof", "verify", "package", "--trust", "keys/signer.crt"], cwd=WORK, check=True)
assert not failures, failures[0]

ledger = [json.loads(line) for line in (WORK / "package/data/ledger.jsonl").read_text().split("\n") if line]
shown = {each for entry in ledger if entry["kind"] == "query" for each in entry["body"]["shown"]}
refusals = [entry for entry in ledger if entry["kind"] == "misuse"]
assert set(cited) <= shown and len(refusals) >= len(REFUSED) and max(phases) > 1 and len(last_job) == 2
assert splunk.unknown_commands == {"rare"}, "a refused command reached Splunk"
assert any(" NOT (" in each for each in splunk.filters), "no phase hid a row among those that it showed"
assert not splunk.things and not splunk.jobs, "a role, a user or a job was left"

# Only the batch whose reply was lost may have been sent twice.
places = [[(name[-3:], value) for name, value in each["fields"].items() if name.endswith(("_set", "_row"))] for batch in splunk.batches for each in batch]
copies = Counter(Counter(map(tuple, places)).values())
assert (set(copies), copies[2]) == ({1, 2}, len(splunk.batches[1]))
print(f"Splunk's SDK {splunklib.__version__} found the briefed rows in {len(phases)} phases, and met {len(refusals)} refusals")
