#!/usr/bin/env python3
"""Times a million events imported and loaded, beside the sqlite3 shell's import of the same rows.

Usage: benches/logs.py HUNTPROOF [ROUNDS], with a release build. For Linux; it needs sqlite3, and 3 GB of temporary files.

"Imported" is `suite import logs`. "Loaded" is `run`, from its start until the subject gets its first request, with every
event in its own table and in `all_events`. The subject is a server in this script, which then counts the rows through SQL.
It exits 1 if a target is missed.
"""
import csv
import http.server
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import Iterator

from common import Bench, Cost, Targets, measured, median

SIZES = (100_000, 1_000_000)
PROGRAMS = ["cmd", "svchost", "conhost", "taskhostw", "msiexec", "rundll32", "schtasks", "reg", "sc", "wevtutil"]


def events(count: int) -> Iterator[dict]:
    """Process starts as Sysmon logs them, in about the order of time."""
    dice, start = random.Random(1), datetime(2026, 3, 2)
    for number in range(count):
        program, desk = dice.choice(PROGRAMS), dice.randrange(400)
        moment = start + timedelta(milliseconds=80 * number + dice.randrange(500))
        yield {
            "TimeCreated": moment.isoformat(timespec="milliseconds") + "Z",
            "EventID": 1,
            "Computer": f"ws-{desk:03}.corp.example",
            "User": f"CORP\\staff{desk:03}",
            "ProcessGuid": f"{{{dice.getrandbits(32):08x}-{dice.getrandbits(16):04x}-69a5-{number:012x}}}",
            "ProcessId": dice.randrange(400, 60_000),
            "Image": f"C:\\Windows\\System32\\{program}.exe",
            "CommandLine": f'{program}.exe /job "nightly {dice.randrange(100_000)}"',
            "LogonId": hex(dice.getrandbits(24)),
            "IntegrityLevel": dice.choice(["Medium", "High", "System"]),
            "ParentProcessId": dice.randrange(400, 60_000),
            "ParentImage": f"C:\\Windows\\System32\\{dice.choice(PROGRAMS)}.exe",
        }


def write(folder: Path, count: int) -> None:
    with open(folder / f"{count}.csv", "w", newline="") as table, open(folder / f"{count}.jsonl", "w") as lines:
        rows = csv.writer(table, lineterminator="\n")
        for number, event in enumerate(events(count)):
            rows.writerows([event.keys(), event.values()] if number == 0 else [event.values()])
            lines.write(json.dumps(event, separators=(",", ":")) + "\n")


def so_far(process: subprocess.Popen, started: float) -> Cost:
    ticks = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
    peak = Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
    return Cost(time.monotonic() - started, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(peak) * 1024 / 1e6)


def loaded(bench: Bench, folder: Path, count: int) -> Cost:
    """The case loses its staging, so that one phase loads every event."""
    case = next((folder / "cases").glob("*.yaml"))
    case.write_text(case.read_text().split("\nstaging:")[0] + "\n")
    seen, done = {}, threading.Event()

    class Subject(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            last = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
            reply = {"answer": "ok"}
            if "Tables:" in last:
                seen["cost"] = so_far(process, started)
                sql = "SELECT (SELECT count(*) FROM events), count(*) FROM all_events"
                reply = {"tool": "query", "arguments": {"sql": sql}}
            elif "cost" in seen:
                seen["rows"] = json.loads(last).get("rows")
                return done.set()
            message = {"role": "assistant", "content": json.dumps(reply)}
            body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Subject) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        subject = {"kind": "openai", "url": f"http://127.0.0.1:{server.server_port}/v1", "model": "counter"}
        plan = {"format": 1, "intended_use": "screen", "subject": subject, "suites": [{"path": "cases"}]}
        (folder / "plan.yaml").write_text(json.dumps(plan))
        command = [bench.huntproof, "run", folder / "plan.yaml", "--out", folder / "package", *bench.signing]
        started = time.monotonic()
        process = subprocess.Popen(command)
        while not done.wait(0.2) and process.poll() is None:
            pass
        process.kill()
        process.wait()
        server.shutdown()
    assert seen.get("rows") == [[count, count]], seen
    return seen["cost"]


def ours(bench: Bench, count: int, ending: str) -> Cost:
    with tempfile.TemporaryDirectory(dir=bench.folder) as scratch:
        options = ["--verdict", "benign", "--alert", "Unusual process", "--out", f"{scratch}/cases"]
        first = measured(bench.huntproof, "suite", "import", "logs", bench.folder / f"{count}.{ending}", *options)
        second = loaded(bench, Path(scratch), count)
    return Cost(first.wall + second.wall, first.cpu + second.cpu, max(first.megabytes, second.megabytes))


def shell(folder: Path, count: int) -> Cost:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        return measured("sqlite3", f"{scratch}/logs.db", f".import --csv {folder}/{count}.csv events")


def main(huntproof: str, rounds: str = "3") -> int:
    bench, targets, costs = Bench(huntproof), Targets(), {}
    for count in SIZES:
        write(bench.folder, count)
    # The contestants take turns, so that other work on the machine slows them alike.
    for count in SIZES * int(rounds):
        costs.setdefault(("sqlite3", count), []).append(shell(bench.folder, count))
        for ending in ("csv", "jsonl"):
            costs.setdefault((ending, count), []).append(ours(bench, count, ending))
    medians = {key: median(runs) for key, runs in costs.items()}
    for (name, count), cost in medians.items():
        print(f"{name:8}{count:>10,}: {cost}")
    for name in ("csv", "jsonl"):
        large, small, theirs = medians[name, SIZES[1]], medians[name, SIZES[0]], medians["sqlite3", SIZES[1]]
        targets.at_most(f"{name}, times sqlite3 ({large.cpu / theirs.cpu:.2f} in CPU time)", large.wall / theirs.wall, 2)
        targets.at_most(f"{name}, times a tenth of the events", large.wall / small.wall, 12)
        targets.at_most(f"{name}, MB", large.megabytes, 500)
    return targets.exit_code()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
