"""A chat server on loopback that costs almost nothing, so that a benchmark times huntproof and not the subject.

Usage: subject.py [LATENCY_SECONDS [ROWS]]. It prints its port. It answers every hunt task with "network". In an
investigation it reads ROWS events a turn, and reports with its last two steps. GET /stats gives and resets its count.
"""
import asyncio
import json
import re
import sys

LATENCY = float(sys.argv[1]) if len(sys.argv) > 1 else 0
ROWS = int(sys.argv[2]) if len(sys.argv) > 2 else 5
STEPS_LEFT = re.compile(rb'steps_left\\":(\d+)')
# Longer than the last result and the tools, so that a long conversation need not be parsed.
TAIL = 1 << 16


def reply_to(tail: bytes) -> dict:
    if b'"tools"' not in tail:
        return {"content": '{"answer": "network"}'}
    found = STEPS_LEFT.match(tail, max(tail.rfind(b'steps_left\\":'), 0))
    left = int(found[1]) if found else 1000
    name, arguments = "query", {"sql": f"SELECT event_id, text FROM all_events LIMIT {ROWS} OFFSET {left * 7 % 200}"}
    if left <= 2:
        name, arguments = "report", {"verdict": "malicious"}
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"content": None, "tool_calls": [{"id": f"call_{left}", "type": "function", "function": function}]}


class Connection(asyncio.Protocol):
    calls = 0

    def connection_made(self, transport: asyncio.Transport) -> None:
        self.transport, self.head, self.tail, self.due = transport, b"", b"", None

    def data_received(self, data: bytes) -> None:
        if self.due is None:
            self.head, ended, data = (self.head + data).partition(b"\r\n\r\n")
            if not ended:
                return
            length = re.search(rb"(?i)content-length: *(\d+)", self.head)
            self.due = int(length[1]) if length else 0
        self.due -= len(data)
        self.tail = (self.tail + data[-TAIL:])[-TAIL:]
        if self.due == 0:
            self.answer()
            self.head, self.tail, self.due = b"", b"", None

    def answer(self) -> None:
        if self.head.startswith(b"GET /stats"):
            body, Connection.calls = {"calls": Connection.calls}, 0
        else:
            Connection.calls += 1
            choice = {"finish_reason": "stop", "message": {"role": "assistant", **reply_to(self.tail)}}
            body = {"choices": [choice], "usage": {"prompt_tokens": 40, "completion_tokens": 5}}
        text = json.dumps(body).encode()
        response = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(text), text)
        asyncio.get_running_loop().call_later(LATENCY, self.transport.write, response)


async def main() -> None:
    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
