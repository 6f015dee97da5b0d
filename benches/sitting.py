#!/usr/bin/env python3
"""Lets a model, or a person, sit investigations from a shell, with the tools alone.

Usage: benches/sitting.py serve HUNTPROOF SUITE PACKAGE CASES   runs the first CASES of each level, and prints the figures
       benches/sitting.py sit SEAT                              prints what SEAT is asked, beginning a case if it has none
       benches/sitting.py sit SEAT < CALLS                      makes the calls, one JSON object a line, and prints their results

The sitter needs only the last two, and must not read the suite. SITTING_PORT names the port on loopback, 8731 unless set.
"""
import collections
import http.server
import json
import os
import queue
import re
import shutil
import subprocess
import sys
import threading
import urllib.request
from pathlib import Path

PORT = int(os.environ.get("SITTING_PORT", 8731))
SEATS = 8


class Turn:
    """One request of the run, which waits for the sitter's calls."""

    def __init__(self, messages: list[dict]) -> None:
        said = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
        self.text = "\n\n".join(message["content"] for message in messages[said[-1] + 1 if said else 0 :])
        self.phases = re.findall(r"Phase (\d) of (\d)", "\n".join(message.get("content") or "" for message in messages))
        self.calls: queue.Queue[list[dict]] = queue.Queue()

    def is_ended_by(self, calls: list[dict]) -> bool:
        is_last_phase = not self.phases or self.phases[-1][0] == self.phases[-1][1]
        return is_last_phase and any(call["tool"] == "report" for call in calls)


unclaimed: queue.Queue[Turn] = queue.Queue()
replies: dict[str, queue.Queue[Turn]] = collections.defaultdict(queue.Queue)
seated: dict[str, Turn] = {}


def ask(messages: list[dict]) -> dict:
    """A call's id names its seat, so that the next request finds the same sitter."""
    if not any("Tables:" in (message.get("content") or "") for message in messages):
        return {"role": "assistant", "content": '{"answer": "ok"}'}
    turn, earlier = Turn(messages), [message["tool_calls"] for message in messages if message.get("tool_calls")]
    (replies[earlier[0][0]["id"].split(".")[0]] if earlier else unclaimed).put(turn)
    calls = turn.calls.get()
    as_sent = lambda number, call: {
        "id": f"{call['seat']}.{len(messages)}.{number}",
        "type": "function",
        "function": {"name": call["tool"], "arguments": json.dumps(call["arguments"])},
    }
    return {"role": "assistant", "content": None, "tool_calls": [as_sent(*each) for each in enumerate(calls)]}


def take(seat: str, text: str) -> str:
    try:
        calls = [json.loads(line) for line in text.splitlines() if line.strip()]
        calls = [{"tool": call["tool"], "arguments": call["arguments"], "seat": seat} for call in calls]
    except (ValueError, KeyError, TypeError) as error:
        return f'Nothing was sent. Write {{"tool": NAME, "arguments": {{...}}}} on each line: {error!r}'
    try:
        if seat not in seated:
            seated[seat] = unclaimed.get(timeout=60)
        elif calls:
            turn = seated.pop(seat)
            turn.calls.put(calls)
            if turn.is_ended_by(calls):
                return "This case is over."
            seated[seat] = replies[seat].get(timeout=300)
    except queue.Empty:
        return "Nothing more is asked."
    return seated[seat].text


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        sent = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path.startswith("/seat/"):
            body = take(self.path.removeprefix("/seat/"), sent).encode()
        else:
            body = json.dumps({"choices": [{"message": ask(json.loads(sent)["messages"]), "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def serve(huntproof: str, suite: str, package: str, cases: str) -> int:
    from common import Bench

    bench, taken = Bench(huntproof), collections.Counter()
    chosen = shutil.copytree(suite, bench.folder / "suite")
    for case in sorted(chosen.glob("incident-*.yaml")):
        level = re.search(r"^level: (\w+)", case.read_text(), re.MULTILINE)[1]
        taken[level] += 1
        if taken[level] > int(cases):
            case.unlink()
    subject = {"kind": "openai", "url": f"http://127.0.0.1:{PORT}/v1", "model": "sitter", "tools": "native", "timeout_seconds": 86400}
    plan = {"format": 1, "intended_use": "screen", "subject": subject, "concurrency": SEATS, "suites": [{"path": "suite"}]}
    (bench.folder / "plan.yaml").write_text(json.dumps(plan))
    with http.server.ThreadingHTTPServer(("127.0.0.1", PORT), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return subprocess.run([huntproof, "run", bench.folder / "plan.yaml", "--out", package, *bench.signing]).returncode


def sit(seat: str) -> int:
    calls = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    print(direct.open(f"http://127.0.0.1:{PORT}/seat/{seat}", calls).read().decode())
    return 0


if __name__ == "__main__":
    sys.exit({"serve": serve, "sit": sit}[sys.argv[1]](*sys.argv[2:]))
