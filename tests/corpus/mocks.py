"""Loopback servers and an MCP client that put the scripted analyst behind each protocol, and a timestamp authority."""

import json
import subprocess
import threading
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from analyst import Analyst, Json

# From a path and a body, to a status and either JSON or bytes.
Answering = Callable[[str, bytes], tuple[int, Any]]


@contextmanager
def serving(answer: Answering) -> Iterator[str]:
    """Gives the server's address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            status, body = answer(self.path, self.rfile.read(int(self.headers.get("content-length", 0))))
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            self.send_header("content-type", "application/timestamp-reply" if data is body else "application/json")
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_PUT = do_POST

        def log_message(self, *_: Any) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(block.get("text") or block.get("content") or "" for block in content)
    return content or ""


def short_answer(analyst: Analyst, prompt: str) -> Json:
    """Answers a pivot, or a task of the small hunt."""
    if "and the rest are ordinary:" in prompt:
        return analyst.pivot(prompt)
    question = prompt.rpartition("Question:")[2]
    if "IP addresses" in question:
        return {"answer": ["update[.]example[.]net", "cdn.example.org"]}
    return {"answer": ["T1059", "T1190", "T1999"] if "ATT&CK" in question else "network"}


class Chat:
    """A chat API. `faults` says what goes wrong with an attempt, by the attempt's number from 1."""

    def __init__(self, analyst: Analyst, faults: dict[int, str]) -> None:
        self.analyst, self.faults = analyst, faults
        self.attempts = 0
        self.is_repeat = False

    def __call__(self, path: str, data: bytes) -> tuple[int, Any]:
        request = json.loads(data)
        write = self.anthropic if path.endswith("/messages") else self.openai
        messages = [{"role": each["role"], "content": text_of(each["content"])} for each in request["messages"]]
        if "connection test" in messages[-1]["content"]:
            return 200, write('{"answer": "ok"}', [], None)
        if not self.is_repeat and all(message["role"] != "assistant" for message in messages):
            self.attempts += 1
        fault = self.faults.get(self.attempts)
        self.is_repeat = fault in ("busy", "locked")
        if self.is_repeat:
            del self.faults[self.attempts]
        if fault in ("busy", "locked", "unreachable"):
            return {"busy": 503, "locked": 401, "unreachable": 400}[fault], {"error": {"message": "Not this time."}}
        if fault:
            return 200, write("" if fault == "empty" else "It is hard to say.", [], fault)
        if "Your objective" not in text_of(request.get("system")) + messages[0]["content"]:
            return 200, write(json.dumps(short_answer(self.analyst, messages[-1]["content"])), [], None)
        if "tools" in request:
            return 200, write("", self.analyst.turn(messages, all_at_once=True), None)
        return 200, write(f"My next move: {json.dumps(self.analyst.turn(messages)[0])}", [], None)

    @staticmethod
    def openai(text: str, moves: list[Json], fault: str | None) -> Json:
        message: Json = {"role": "assistant", "content": text}
        if moves:
            functions = ({"name": move["tool"], "arguments": json.dumps(move["arguments"])} for move in moves)
            message["tool_calls"] = [
                {"id": f"call_{number}", "type": "function", "function": each} for number, each in enumerate(functions)
            ]
        reason = {"refused": "content_filter", "truncated": "length"}.get(
            fault or "", "tool_calls" if moves else "stop"
        )
        usage = {"prompt_tokens": 1200, "completion_tokens": 30 + 20 * len(moves)}
        return {"choices": [{"message": message, "finish_reason": reason}], "usage": usage}

    @staticmethod
    def anthropic(text: str, moves: list[Json], fault: str | None) -> Json:
        content: list[Json] = [{"type": "thinking", "thinking": '{"answer": "not this"}', "signature": "c2lnbmVk"}]
        content += [{"type": "text", "text": text}] if text else []
        for number, move in enumerate(moves):
            content.append(
                {"type": "tool_use", "id": f"toolu_{number}", "name": move["tool"], "input": move["arguments"]}
            )
        reason = {"refused": "refusal", "truncated": "max_tokens"}.get(fault or "", "tool_use" if moves else "end_turn")
        usage = {"input_tokens": 200, "cache_read_input_tokens": 1000, "output_tokens": 30 + 20 * len(moves)}
        return {"type": "message", "role": "assistant", "content": content, "stop_reason": reason, "usage": usage}


class Product:
    """A product that answers at the second poll, and the SIEM into which its logs are staged."""

    WORDS = {"malicious": "True Positive", "benign": "False Positive", "inconclusive": "Suspicious"}

    def __init__(self, analyst: Analyst) -> None:
        self.analyst = analyst
        self.replies: dict[str, list[Json]] = {}

    def __call__(self, path: str, data: bytes) -> tuple[int, Any]:
        if path.startswith("/siem/"):
            return 200, {"acknowledged": True, "errors": False}
        if not data:
            replies = self.replies[path.rpartition("/")[2]]
            return 200, replies.pop(0) if len(replies) > 1 else replies[0]
        request = json.loads(data)
        self.replies[request["reference"]] = [{"status": "loading"}, self.conclude(request)]
        return 202, {"id": request["reference"]}

    def conclude(self, request: Json) -> Json:
        alert = request["alert"]
        if alert["title"].startswith("Mailbox 1"):
            return {"status": "error"}
        if alert["title"].startswith("Mailbox 2"):
            return {"status": "success", "conclusion": "A word that the map lacks"}
        case, _ = self.analyst.case_of([alert])
        dumps = [event for event in request["events"] if "lsass" in event.get("CommandLine", "")]
        findings = [
            {"technique": "T1003.001", "entity": each["Computer"], "evidence": [each["event_id"]]} for each in dumps
        ]
        parts = {"urgency": "P2", "entities": [each["Computer"] for each in dumps], "findings": findings}
        return {"status": "success", "conclusion": self.WORDS[case["key"]["verdict"]], **parts}


def drive_mcp(url: str, token: str, analyst: Analyst) -> None:
    """Does every task that the server offers."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    headers = {
        "authorization": f"Bearer {token}",
        "content-type": "application/json",
        "accept": "application/json, text/event-stream",
        "mcp-protocol-version": "2025-06-18",
    }

    def send(method: str, **params: Any) -> Json:
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        with opener.open(urllib.request.Request(url, body, headers)) as reply:
            return json.load(reply)["result"]

    def call(tool: str, **arguments: Any) -> str:
        return text_of(send("tools/call", name=tool, arguments=arguments)["content"])

    send("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "corpus", "version": "1"})
    while True:
        first, _, heard = call("next_task").partition("\n")
        header = json.loads(first)
        if header["status"] in ("finished", "paused"):
            return
        if header.get("kind") == "investigation":
            analyst.begin(heard)
        while header["status"] == "task" and not heard.startswith('{"status"'):
            if header["kind"] == "question":
                heard = call("answer", task=header["task"], **short_answer(analyst, heard))
                continue
            move = analyst.moves(heard)[0]
            # The protocol itself refuses a tool that does not exist.
            if move["tool"] != "shell":
                heard = call(move["tool"], task=header["task"], **move["arguments"])


def authority(folder: Path) -> Answering:
    """An RFC 3161 authority, which signs with the folder's tsa.key."""
    (folder / "tsa.cnf").write_text(
        "[tsa]\ndefault_tsa = own\n[own]\nserial = tsa.serial\ndefault_policy = 2.999.1\n"
        "digests = sha256\nsigner_digest = sha256\ness_cert_id_alg = sha256\n"
    )

    def stamp(_: str, query: bytes) -> tuple[int, Any]:
        (folder / "query.tsq").write_bytes(query)
        command = "openssl ts -reply -config tsa.cnf -signer tsa.crt -inkey tsa.key -queryfile query.tsq".split()
        return 200, subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout

    return stamp
