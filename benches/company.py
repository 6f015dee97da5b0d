#!/usr/bin/env python3
"""Times the company that a suite shares: generating it, loading it, searching it, and a whole run on it.

Usage: benches/company.py HUNTPROOF [EVENTS], with a release build. For Linux; it needs sqlite3, and 4 GB of temporary files.

"Loaded" is `run`, from its start until it has answered a search of `all_events` for each kind of value, since a field's index is
made by the first search that finds something in it. The subject is a server in this script, so a search's time includes the ledger
and a request on loopback. EVENTS, a million unless given, is the size that is loaded beside the sqlite3 shell. It exits 1 if a
target is missed.
"""
import csv
import gzip
import http.server
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Iterator

from common import SEALED, Bench, Cost, Targets, cost_of, measured, median, size_of

SEARCHES = 60
INVESTIGATIONS = 120
# What analysts pivot on: some are in one row, and some in tens of thousands.
PIVOTS = ["ProcessGuid", "LogonId", "Computer", "User", "Image", "TargetFilename", "query", "id_resp_h", "SessionId"]


def generate(bench: Bench, events: int | None) -> tuple[Cost, Path]:
    suite = bench.folder / f"suite-{events}"
    size = ["--events", events] if events else []
    order = ["suite", "generate", "--seed", "benchmark", "--investigations", 1, *size, "--out", suite]
    return measured(bench.huntproof, *order), suite


def logs_of(suite: Path) -> dict[str, Path]:
    paths = sorted(suite.glob("logs/company-*.jsonl.gz"))
    return {path.name.removeprefix("company-").removesuffix(".jsonl.gz"): path for path in paths}


def lines_of(path: Path) -> Iterator[str]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from lines


def count_of(suite: Path) -> int:
    return sum(1 for path in logs_of(suite).values() for _ in lines_of(path))


def shell(bench: Bench, suite: Path) -> Cost:
    """The shell gets the company's rows as CSV, and builds no index and no `all_events`."""
    folder, imports = bench.folder / "shell", []
    folder.mkdir()
    for table, path in logs_of(suite).items():
        columns = list({name: None for line in lines_of(path) for name in json.loads(line)})
        with open(folder / f"{table}.csv", "w", newline="", encoding="utf-8") as file:
            rows = csv.DictWriter(file, columns, lineterminator="\n")
            rows.writeheader()
            rows.writerows(map(json.loads, lines_of(path)))
        imports += [f".import --csv {file.name} {table}"] if columns else []
    cost = measured("sqlite3", folder / "logs.db", *imports)
    shutil.rmtree(folder)
    return cost


def values_in(suite: Path) -> list[str]:
    """Values from the company's own rows, of each kind in turn. None comes twice, since a repeated search is remembered."""
    dice, values = random.Random(1), {name: set() for name in PIVOTS}
    for event in (json.loads(line) for path in logs_of(suite).values() for line in lines_of(path) if dice.random() < 0.02):
        for name in event.keys() & values.keys():
            values[name].add(str(event[name]))
    kinds = [sorted(value for value in found if len(value) > 3) for found in values.values()]
    turns = itertools.zip_longest(*(dice.sample(kind, len(kind)) for kind in kinds))
    return list(dict.fromkeys(value for turn in turns for value in turn if value))[:SEARCHES]


def search(value: str) -> str:
    return "SELECT * FROM all_events WHERE text LIKE '%{}%'".format(value.replace("'", "''"))


def ask(bench: Bench, suite: Path, statements: list[str]) -> tuple[Cost, list[float], list[dict]]:
    """The cost of `run` up to its last answer, the seconds of each statement, and the results."""
    times, results, done = [], [], threading.Event()

    class Subject(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            arrived = time.monotonic()
            last = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
            if times:
                results.append(json.loads(last))
                times[-1] = arrived - times[-1]
            if len(results) == len(statements):
                return done.set()
            is_briefed = bool(times) or "Tables:" in last
            reply = {"tool": "query", "arguments": {"sql": statements[len(results)]}} if is_briefed else {"answer": "ok"}
            message = {"role": "assistant", "content": json.dumps(reply)}
            body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            times.extend([time.monotonic()] * is_briefed)
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Subject) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        subject = {"kind": "openai", "url": f"http://127.0.0.1:{server.server_port}/v1", "model": "searcher"}
        plan = {"format": 1, "intended_use": "screen", "subject": subject, "suites": [{"path": suite.name}]}
        plan |= {"concurrency": 1, "investigation": {"short_questions": False}}
        (bench.folder / "plan.yaml").write_text(json.dumps(plan))
        package = bench.folder / "unfinished"
        started = time.monotonic()
        process = subprocess.Popen([bench.huntproof, "run", bench.folder / "plan.yaml", "--out", package, *bench.signing])
        while not done.wait(0.2):
            assert not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT), "the run ended too soon"
        process.kill()
        cost = cost_of(os.wait4(process.pid, 0)[2], time.monotonic() - started)
        server.shutdown()
    shutil.rmtree(package)
    assert all("rows" in result for result in results), [result for result in results if "rows" not in result]
    return cost, times, results


def whole_run(bench: Bench, events: int | None) -> tuple[Cost, Path]:
    """Under the default plan, which also runs the twins that its gates need and the short questions."""
    order = {"investigations": INVESTIGATIONS} | ({"events": events} if events else {})
    plan = {"format": 1, "seed": "benchmark", "subject": {"kind": "baseline"}}
    (bench.folder / "plan.yaml").write_text(json.dumps(plan | {"suites": [{"generate": order}]}))
    package = bench.folder / "package"
    cost = measured(bench.huntproof, "run", bench.folder / "plan.yaml", "--out", package, *bench.signing, codes=SEALED)
    return cost, package


def main(huntproof: str, events: str | None = None) -> int:
    bench, targets, large = Bench(huntproof), Targets(), int(events or 1_000_000)
    # With EVENTS, all of it is tried at that size and not at the default.
    usual = large if events else None

    (generated, loaded), sizes = ({}, {}), (large // 10, large)
    for size in sizes:
        generated[size], suite = generate(bench, size)
        searches = list(map(search, values_in(suite)[: len(PIVOTS)]))
        loaded[size] = median(ask(bench, suite, searches)[0] for _ in range(3))
        print(f"{size:>10,} events: generated in {generated[size]}; loaded in {loaded[size]}")
    theirs = shell(bench, suite)
    print(f"{'sqlite3':>17}: {theirs}")
    targets.at_most("CPU seconds to generate 100,000 events", generated[large].cpu * 100_000 / count_of(suite), 1)
    targets.at_most("loaded, times sqlite3 in wall time", loaded[large].wall / theirs.wall, 3)
    targets.at_most("loaded, times sqlite3 in CPU time", loaded[large].cpu / theirs.cpu, 3)
    targets.at_most("generated, times a tenth of the events", generated[large].cpu / generated[sizes[0]].cpu, 12)
    targets.at_most("loaded, times a tenth of the events", loaded[large].cpu / loaded[sizes[0]].cpu, 12)

    suite = suite if events else generate(bench, usual)[1]
    _, times, results = ask(bench, suite, ["SELECT count(*) FROM all_events", *map(search, values_in(suite))])
    times, found = times[1:], sum(bool(result["rows"]) for result in results[1:])
    print(f"{results[0]['rows'][0][0]:,} events in the first phase. Of {len(times)} searches, {found} found rows")
    # The rest are for values that only the second phase has.
    assert found > len(times) / 2
    targets.at_most(f"a search, median ms (the slowest took {1000 * max(times):.0f})", 1000 * statistics.median(times), 50)

    cost, package = whole_run(bench, usual)
    print(f"{'run':>17}: {cost}\n{'verify':>17}: {measured(huntproof, 'verify', package)}")
    targets.at_most(f"{INVESTIGATIONS} investigations, seconds", cost.wall, 180)
    targets.at_most(f"{INVESTIGATIONS} investigations, MB of memory", cost.megabytes, 1000)
    targets.at_most(f"{INVESTIGATIONS} investigations, MB of package", size_of(package) / 1e6, 100)
    return targets.exit_code()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
