#!/usr/bin/env python3
"""A stand-in for a product of kind `http`: it takes an alert, and has a conclusion at the second poll.

    http_product.py PORT [SIEM_URL]

It reads the events that come with the alert or, given an OpenSearch or Elasticsearch address, searches the index that
the request names. It knows one rule, that approved work is harmless.
"""

import json
import sys
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
conclusions: dict[str, Json] = {}
polled: set[str] = set()


def tickets(request: Json) -> list[Json]:
    if "events" in request:
        return [event for event in request["events"] if event["log_source"] == "tickets"]
    url = f"{sys.argv[2]}/{request['index']}/_search?size=10000&q=log_source:tickets"
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        return [hit["_source"] for hit in json.load(reply)["hits"]["hits"]]


def conclude(request: Json) -> Json:
    name = request["alert"].get("host") or request["alert"].get("account")
    approved = [each for each in tickets(request) if each.get("approval") == "Approved" and each.get("cmdb_ci") == name]
    return {
        "conclusion": "False Positive" if approved else "True Positive",
        "event_ids": [each.get("event_id") for each in approved[:12]],
        "entities": [name],
    }


class Product(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        conclusions[request["reference"]] = conclude(request)
        self.reply(202, {"id": request["reference"]})

    def do_GET(self) -> None:
        ticket = self.path.rsplit("/", 1)[-1]
        if ticket not in conclusions:
            self.reply(404, {"error": "no such investigation"})
        elif ticket in polled:
            self.reply(200, {"status": "success", **conclusions[ticket]})
        else:
            polled.add(ticket)
            self.reply(200, {"status": "loading"})

    def reply(self, status: int, body: Json) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: Any) -> None:
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Product).serve_forever()
