#!/usr/bin/env python3
"""Times the gateway in real runs before a real OpenSearch: what it adds to a search, staging a case, and 16 lanes at once.

Usage: benches/gateway.py HUNTPROOF OPENSEARCH_URL [EVENTS]. The server must need no login. Without EVENTS the company has
its full size. It exits 1 if a target is missed.
"""
import base64
import json
import os
import secrets
import socket
import statistics
import sys
import tempfile
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Callable
from urllib.parse import urlsplit

from common import SEALED, Bench, Targets, measured

LANES, CASES, SEARCHES = 16, 8, 100
PASSWORDS = {f"lane-{number}": secrets.token_hex(16) for number in range(LANES)}
INDEX = f"bench-{secrets.token_hex(4)}"


class Searcher:
    """One connection, which is kept open as a product's client would."""

    def __init__(self, address: str, pattern: str, login: str = "") -> None:
        self.connection, self.pattern = HTTPConnection(address, timeout=300), pattern
        self.headers = {"content-type": "application/json"}
        if login:
            self.headers["authorization"] = "Basic " + base64.b64encode(f"{login}:{PASSWORDS[login]}".encode()).decode()

    def search(self, query: dict) -> tuple[float, list[dict]]:
        body = json.dumps({"size": 10, "query": query, "sort": [{"@timestamp": "desc"}]}).encode()
        started = time.perf_counter()
        self.connection.request("POST", f"/{self.pattern}/_search", body, self.headers)
        response = self.connection.getresponse()
        text = response.read()
        took = time.perf_counter() - started
        assert response.status == 200, text
        return took, json.loads(text)["hits"]["hits"]

    def hosts(self) -> list[str]:
        _, hits = self.search({"exists": {"field": "host.name"}})
        return [hit["_source"]["host"]["name"] for hit in hits]


def run(bench: Bench, siem: str, events: dict, cases: int, lanes: int, work: Callable[[Searcher], None]) -> int:
    """Seals a run whose product does `work` on each alert, and gives the searches that its ledger holds."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        gateway = f"127.0.0.1:{free.getsockname()[1]}"

    class Product(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            work(Searcher(gateway, "logs-*", json.loads(self.rfile.read(int(self.headers["content-length"])))["login"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"verdict": "benign"}')

        def log_message(self, *_: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = LANES
    with ThreadingHTTPServer(("127.0.0.1", 0), Product) as product:
        threading.Thread(target=product.serve_forever, daemon=True).start()
        subject = {
            "kind": "http",
            "retries": 0,
            "submit": {"url": f"http://127.0.0.1:{product.server_port}/", "body": '{"alert": {{ alert }}, "login": {{ login }}}'},
            "result": {"verdict": "/verdict"},
            "stage": {"preset": "opensearch", "url": siem, "index": INDEX},
            "gateway": {"listen": gateway, "logins_env": "BENCH_LOGINS", "quiet_seconds": 0},
        }
        package = Path(tempfile.mkdtemp(dir=bench.folder))
        plan = {
            "format": 1, "seed": "benchmark", "intended_use": "screen", "subject": subject, "concurrency": lanes,
            "suites": [{"generate": {"investigations": cases, **events}}],
            "investigation": {"conditions": ["plain"]},
            "gates": [{"figure": "investigation.miss_rate", "at_most": 0.5}],
        }
        package.with_suffix(".yaml").write_text(json.dumps(plan))
        measured(bench.huntproof, "run", package.with_suffix(".yaml"), "--out", package, *bench.signing, codes=SEALED)
        product.shutdown()
    return sum(json.loads(line)["kind"] == "query" for line in open(package / "data/ledger.jsonl"))


def one_lane(bench: Bench, siem: str, events: dict, targets: Targets) -> None:
    through, direct, starts, ends = [], [], [], []

    def work(gateway: Searcher) -> None:
        starts.append(time.monotonic())
        hosts, ways = gateway.hosts(), [(gateway, through), (Searcher(urlsplit(siem).netloc, f"{INDEX}-*"), direct)]
        for number in range(SEARCHES):
            # Each goes first in turn, since the second finds the server's caches warm.
            ways.reverse()
            for searcher, times in ways:
                took, hits = searcher.search({"term": {"host.name": hosts[number % len(hosts)]}})
                assert hits
                times.append(took * 1000)
        ends.append(time.monotonic())

    assert run(bench, siem, events, CASES, 1, work) == CASES * (SEARCHES + 1)
    # The first case warms the server up.
    watched, unwatched = (statistics.median(times[SEARCHES:]) for times in (through, direct))
    print(f"A search takes {watched:.2f} ms through the gateway, and {unwatched:.2f} ms without it")
    targets.at_most("milliseconds added to the median search", watched - unwatched, 5)
    waits = [start - end for end, start in zip(ends, starts[1:])]
    print(f"From one result to the next alert takes {statistics.median(waits):.2f} s at the median")
    targets.at_most("seconds to stage the slowest case", max(waits), 2)


def all_lanes(bench: Bench, siem: str, events: dict, targets: Targets) -> None:
    together, times, apart = threading.Barrier(LANES, timeout=300), [], []

    def work(gateway: Searcher) -> None:
        try:
            together.wait()
        except threading.BrokenBarrierError:
            apart.append(gateway)
        hosts = gateway.hosts()
        times.extend(gateway.search({"term": {"host.name": host}})[0] * 1000 for host in hosts * 2)

    assert run(bench, siem, events, LANES, LANES, work) == LANES + len(times)
    print(f"With {LANES} lanes searching, a search takes {statistics.median(times):.1f} ms at the median")
    targets.at_most(f"of {LANES} lanes, those that were not open at once", len(apart), 0)


def main(huntproof: str, siem: str, events: str = "") -> int:
    os.environ["BENCH_LOGINS"] = "\n".join(f"{user}:{password}" for user, password in PASSWORDS.items())
    bench, targets, size = Bench(huntproof), Targets(), {"events": int(events)} if events else {}
    one_lane(bench, siem, size, targets)
    all_lanes(bench, siem, size, targets)
    return targets.exit_code()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
