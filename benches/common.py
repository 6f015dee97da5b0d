"""What the benchmarks share: timing a command, a signing key, plans and suites, and the verdict on a target."""
import contextlib
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple

HERE = Path(__file__).resolve().parent
# A run that is sealed with any verdict has done its work.
SEALED = (0, 10, 11)


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s wall, {self.cpu:6.2f} s CPU, {self.megabytes:4.0f} MB"


def cost_of(usage: resource.struct_rusage, wall: float) -> Cost:
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def measured(*command: object, codes: tuple[int, ...] = (0,)) -> Cost:
    with tempfile.TemporaryFile("w+") as errors:
        started = time.monotonic()
        process = subprocess.Popen(list(map(str, command)), stdout=errors, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - started
        errors.seek(0)
        assert os.waitstatus_to_exitcode(status) in codes, f"{command}\n{errors.read()}"
    return cost_of(usage, wall)


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs)))


def files_of(package: Path) -> list[Path]:
    return [path for path in package.rglob("*") if path.is_file()]


def size_of(package: Path) -> int:
    return sum(path.stat().st_size for path in files_of(package))


class Server(NamedTuple):
    port: int

    def take_calls(self) -> int:
        """The calls since this was last asked."""
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", "/stats")
        return json.load(connection.getresponse()).get("calls", 0)


@contextlib.contextmanager
def serving(script: Path = HERE / "subject.py", *arguments: object) -> Iterator[Server]:
    with subprocess.Popen([sys.executable, script, *map(str, arguments)], stdout=subprocess.PIPE) as process:
        try:
            yield Server(int(process.stdout.readline()))
        finally:
            process.terminate()


class Bench:
    """A scratch folder with a signing key."""

    def __init__(self, huntproof: str) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        self.huntproof, self.folder = huntproof, Path(self.scratch.name)
        measured(huntproof, "keygen", "--name", "Benchmark", "--out", self.folder / "keys")
        self.signing = ["--key", self.folder / "keys/signer.key", "--cert", self.folder / "keys/signer.crt"]

    def one_call_cases(self, count: int) -> dict:
        """The part of a plan that asks `count` questions, each as long as those that the peers are given."""
        suite = self.folder / f"suite-{count}"
        suite.mkdir(exist_ok=True)
        with open(suite / "cases.jsonl", "w") as file:
            for number in range(count):
                text = f"Advisory {number}: the updater on host ws-{number:04} can be reached from any network."
                case = {"format": 1, "id": f"case-{number}", "kind": "hunt", "text": text}
                print(json.dumps({**case, "key": {"attack_vector": "network"}}), file=file)
        gates = [{"figure": "hunt.direct", "at_least": 0.5}]
        return {"suites": [{"path": suite.name}], "hunt": {"strategies": ["direct"]}, "gates": gates}

    def run(self, server: Server, **plan: object) -> tuple[Cost, Path]:
        """Runs and seals a plan in a new folder."""
        package = Path(tempfile.mkdtemp(dir=self.folder))
        subject = {"kind": "openai", "url": f"http://127.0.0.1:{server.port}/v1", "model": "mock"}
        written = package.with_suffix(".yaml")
        written.write_text(json.dumps({"format": 1, "subject": subject, "concurrency": 32, **plan}))
        cost = measured(self.huntproof, "run", written, "--out", package, *self.signing, codes=SEALED)
        assert (package / "data/report.pdf").is_file()
        return cost, package


def investigations(cases: int, turns: int, events: int = 1000) -> dict:
    """The part of a plan under which subject.py takes exactly `turns` turns in each of `cases` investigations."""
    suites = [{"generate": {"investigations": cases, "events": events}}]
    return {"seed": "benchmark", "intended_use": "screen", "suites": suites, "investigation": {"steps": turns}}


class Targets:
    def __init__(self) -> None:
        self.missed = False

    def at_most(self, what: str, value: float, limit: float) -> None:
        self.missed |= value > limit
        print(f"{'MISSED' if value > limit else 'met':6} {what}: {value:.4g} (at most {limit:.4g})", flush=True)

    def exit_code(self) -> int:
        print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
        return int(self.missed)
