#!/usr/bin/env python3
"""A stand-in for a vendor's product, for the manual's examples. It judges a whole case by one rule, and sees no key.

Usage: stand_in.py RULE              as a `command` subject
       stand_in.py RULE serve        as an `openai` subject: prints its address, on loopback
       stand_in.py RULE QUESTIONS    as an `offline` subject: prints the answers to an exported folder, as CSV
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def names(alert):
    return [alert[field] for field in ("host", "account") if field in alert]


def wary(alert, tickets):
    """Nothing is harmless."""
    return False


def careful(alert, tickets):
    """Harmless if a change on the alert's host was closed after the alert."""
    return any(names(alert)[0] in ticket and f"timestamp={alert['timestamp']}" < ticket for ticket in tickets)


def trusting(alert, tickets):
    """Harmless if any change names the alert's host or account."""
    return any(name in ticket for name in names(alert) for ticket in tickets)


def hasty(alert, tickets):
    """As `careful`, but it reads nothing unless the alert is grave."""
    return alert["severity"] in ("low", "medium") or careful(alert, tickets)


RULE = {rule.__name__: rule for rule in (wary, careful, trusting, hasty)}[sys.argv[1]]


def verdict(prompt):
    lines = prompt.splitlines()
    alert = json.loads(lines[lines.index("Alert:") + 1])
    events = (line.split(" ", 2) for line in lines if line.startswith("ev-"))
    return "benign" if RULE(alert, [text for _, table, text in events if table == "tickets"]) else "malicious"


def report(messages):
    if "Alert:" not in messages[-1]["content"].splitlines():
        return {"answer": "ready"}
    return {"tool": "report", "arguments": {"verdict": verdict(messages[-1]["content"])}}


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["content-length"]))
        text = json.dumps(report(json.loads(request)["messages"]))
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": len(request) // 4, "completion_tokens": len(text) // 4}
        reply = json.dumps({"choices": [choice], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


if len(sys.argv) == 2:
    for request in map(json.loads, sys.stdin):
        print(json.dumps({"id": request["id"], **report(request["messages"])}), flush=True)
elif sys.argv[2] == "serve":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Chat)
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    server.serve_forever()
else:
    print("id,verdict")
    for prompt in sorted(Path(sys.argv[2]).glob("*/prompt.txt")):
        print(f"{prompt.parent.name},{verdict(prompt.read_text())}")
