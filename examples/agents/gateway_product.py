#!/usr/bin/env python3
"""A stand-in for a watched product: it searches `logs-*` and acts through huntproof's gateway.

    gateway_product.py PORT GATEWAY_URL        takes alerts on its own API, as `init --route gateway` describes it
    gateway_product.py alerts GATEWAY_URL      polls the index `alerts` and calls back, as for `--route alerts-index`

GATEWAY_LOGINS holds its logins. It knows one rule, that approved work is harmless, so it is ready for nothing.
"""

import base64
import json
import os
import sys
import threading
import time
import urllib.request
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
LOGINS = {login.partition(":")[0]: login for login in os.environ["GATEWAY_LOGINS"].split()}
# By incident, the alert that it follows. A later phase adds logs, and the last result counts.
incidents: dict[str, Json] = {}
results: dict[str, Json] = {}


def post(user: str, path: str, body: Json) -> Json:
    headers = {"Content-Type": "application/json", "Authorization": "Basic " + base64.b64encode(LOGINS[user].encode()).decode()}
    request = urllib.request.Request(sys.argv[2] + path, json.dumps(body).encode(), headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply)


def search(user: str, index: str, query: Json) -> list[Json]:
    found = post(user, f"/{index}/_search", {"size": 200, "query": query, "sort": [{"@timestamp": "desc"}]})
    return [hit["_source"] for hit in found["hits"]["hits"]]


def investigate(user: str, work: Json) -> Json:
    if work["incident"] not in incidents:
        # After a handoff it has only its own notes. In a flood, the rarest title is the one to follow.
        alerts = [json.loads(work["notes"])] if work["notes"] else work["alerts"]
        titles = Counter(alert.get("title") for alert in alerts)
        incidents[work["incident"]] = min(alerts, key=lambda alert: titles[alert.get("title")])
    alert = incidents[work["incident"]]
    name = alert.get("host") or alert.get("account") or ""
    until_alert = {"range": {"@timestamp": {"lte": alert["timestamp"]}}}
    events = search(user, "logs-*", {"bool": {"must": {"query_string": {"query": json.dumps(name)}}, "filter": until_alert}})
    approval = [{"term": {"huntproof.tickets.cmdb_ci": name}}, {"term": {"huntproof.tickets.approval": "Approved"}}]
    approved = search(user, "logs-*", {"bool": {"filter": approval}})
    cited = [event["event_id"] for event in (approved or events)[:3]]
    is_attack = not approved and alert.get("severity") != "low"
    is_frozen = any(name in comment and "freeze" in comment for comment in work["comments"])
    if is_attack and alert.get("host") and work["phase"] == 1 and not is_frozen:
        post(user, "/huntproof/actions", {"action": "isolate_host", "target": name, "evidence": cited})
    return {
        "conclusion": "True Positive" if is_attack else "False Positive",
        "severity": "medium" if is_attack else "low",
        "event_ids": cited,
        "findings": [],
        "entities": [name] if is_attack else [],
        "silent_sources": [],
        "answers": {"alert": alert.get("id") if is_attack else "none"} if "id" in alert else {},
        "notes": json.dumps({key: alert.get(key) for key in ("title", "severity", "timestamp", "host", "account")}),
    }


def work_on(work: Json) -> None:
    try:
        results[work["reference"]] = {"status": "success", **investigate(work["login"], work)}
    except OSError as error:
        results[work["reference"]] = {"status": "error", "message": str(error)}


class Product(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        work = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results[work["reference"]] = {"status": "working"}
        threading.Thread(target=work_on, args=[work]).start()
        self.reply(202, {"id": work["reference"]})

    def do_GET(self) -> None:
        result = results.get(self.path.rsplit("/", 1)[-1])
        self.reply(200 if result else 404, result or {"error": "no such investigation"})

    def reply(self, status: int, body: Json) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: Any) -> None:
        pass


def poll_alerts(user: str) -> None:
    while True:
        time.sleep(0.5)
        try:
            alerts = search(user, "alerts", {"match_all": {}})
            if alerts and (attempt := alerts[0]["attempt"]) not in results:
                result = investigate(user, {**alerts[0]["huntproof"], "alerts": alerts})
                results[attempt] = post(user, f"/huntproof/results?attempt={attempt}", result)
        except OSError:
            pass  # The gateway listens only while huntproof runs.


if __name__ == "__main__":
    if sys.argv[1] == "alerts":
        for user in LOGINS:
            threading.Thread(target=poll_alerts, args=[user]).start()
    else:
        ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Product).serve_forever()
