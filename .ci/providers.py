"""Each mode of the strict provider must end as its service's rules say, by the provider's own tally."""

import json
import math
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from strict_provider import MODES, SERVED_MODEL, Provider

WORK = Path(sys.argv[1])
SIGNING = ["--key", WORK / "signer.key", "--cert", WORK / "signer.crt"]
PRICES = {"input": 3, "output": 15}


class Bench:
    """Two investigations and a hunt, for a provider of its own."""

    def __init__(self, provider: Provider, subject: dict[str, Any], **changes: Any) -> None:
        self.tally, self.folder = provider.tally, Path(mkdtemp(dir=WORK))
        plan = {
            "format": 1, "intended_use": "screen", "seed": "providers", "concurrency": 2,
            "suites": [{"generate": {"investigations": 2, "hunts": 1, "events": 500}}],
            "hunt": {"strategies": ["direct"], "tasks": ["attack_vector"]},
            "subject": {"kind": "openai", "url": provider.url, "model": "alias", "prices": PRICES, **subject},
            **changes,
        }
        (self.folder / "plan.yaml").write_text(json.dumps(plan))

    def huntproof(self, code: int, *arguments: Any) -> subprocess.CompletedProcess[str]:
        ended = subprocess.run(["huntproof", *arguments], cwd=self.folder, capture_output=True, text=True)
        assert ended.returncode == code, (ended.returncode, ended.stderr)
        return ended

    def probe(self, code: int) -> str:
        return self.huntproof(code, "check", "plan.yaml", "--probe").stderr

    def run(self, code: int) -> subprocess.CompletedProcess[str]:
        return self.huntproof(code, "run", "plan.yaml", "--out", "package", "--json", "--fail-on", "never", *SIGNING)

    def endings(self) -> set[str]:
        entries = map(json.loads, (self.folder / "package/data/ledger.jsonl").read_text().splitlines())
        return {entry["body"]["outcome"] for entry in entries if entry["kind"] == "end" and "/plain/" in entry["attempt"]}

    def bill(self) -> float:
        tally = self.tally
        fresh = tally.input_tokens - tally.cache_read_tokens - tally.cache_write_tokens
        weighted = fresh + 0.1 * tally.cache_read_tokens + 1.25 * tally.cache_write_tokens
        return (PRICES["input"] * weighted + PRICES["output"] * tally.output_tokens) / 1e6


def finishes(bench: Bench) -> dict[str, Any]:
    results = json.loads(bench.run(0).stdout)
    run = results["run"]
    assert (bench.tally.refusals, bench.tally.reasoning_lost) == ([], 0), bench.tally
    assert bench.endings() == {"answered"} and run["gaps"] == 0 and "prompts_cut" not in run, run
    assert results["subject"]["served"]["models"] == [SERVED_MODEL], results["subject"]
    assert run["retries"] or math.isclose(run["cost"], bench.bill(), abs_tol=1e-6), (run, bench.tally)
    bench.probe(0)
    return run


def caches(bench: Bench) -> None:
    tokens = finishes(bench)["tokens"]
    assert tokens["cache_read"] > 2 * tokens["cache_write"] > 0, tokens


def caches_nothing(bench: Bench) -> None:
    finishes(bench)
    assert bench.tally.cache_write_tokens == 0, bench.tally


def retries(bench: Bench) -> None:
    run = finishes(bench)
    assert run["retries"] > 0, run


def pauses(reason: str) -> Callable[[Bench], None]:
    def check(bench: Bench) -> None:
        said = bench.run(4).stderr
        assert reason in said and bench.endings() <= {"answered"}, (said, bench.endings())
        assert reason in bench.probe(1)

    return check


def keeps_the_cap(bench: Bench) -> None:
    bench.run(0)
    assert 0.02 < bench.bill() <= 0.05, bench.tally


IN_TEXT, ANTHROPIC = {"tools": "text", "structured": True}, {"kind": "anthropic"}
CAPPED = {"budget": {"cost": 0.05}}
ROWS: list[tuple[str, dict[str, Any], dict[str, Any], Callable[[Bench], object]]] = [
    ("plain", {}, {}, finishes),
    ("openai", IN_TEXT, {}, finishes),
    ("responses", {"api": "responses", "max_tokens": 4000, "structured": True}, {}, finishes),
    ("responses", {"api": "responses", **IN_TEXT}, {}, finishes),
    ("responses", {}, {}, pauses("/v1/responses")),
    ("lossy-gateway", {}, {}, pauses("thought_signature")),
    ("cyber-block", {}, {}, pauses("cyber_policy")),
    ("cyber-block-late", {}, {}, pauses("cyber_policy")),
    ("anthropic", ANTHROPIC, {}, caches),
    ("anthropic-interleaved", {**ANTHROPIC, "cache": False}, {}, caches_nothing),
    ("gemini", {}, {}, finishes),
    ("deepseek", {}, {}, finishes),
    ("deepseek-busy", {}, {}, retries),
    ("deepseek-busy", {}, CAPPED, keeps_the_cap),
    ("mistral", {}, {}, finishes),
    ("xai", {}, {}, finishes),
    ("xai", {}, CAPPED, keeps_the_cap),
]


def check(mode: str, subject: dict[str, Any], changes: dict[str, Any], expectation: Callable[[Bench], object]) -> str:
    name = f"{mode} {json.dumps(subject | changes)}"
    with Provider(mode) as provider:
        try:
            expectation(Bench(provider, subject, **changes))
        except AssertionError as error:
            return f"FAILED {name}: {error}"
    return f"ok {name}"


assert {row[0] for row in ROWS} == set(MODES), "a mode has no row"
subprocess.run(["huntproof", "keygen", "--name", "CI", "--out", WORK], check=True, capture_output=True)
with ThreadPoolExecutor(2) as pool:
    lines = list(pool.map(check, *zip(*ROWS)))
print("\n".join(lines))
sys.exit(any(line.startswith("FAILED") for line in lines))
