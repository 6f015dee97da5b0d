#!/usr/bin/env python3
"""Times `verify` of large packages, beside `openssl dgst -sha256` over their files.

Usage: benches/verify.py HUNTPROOF [ROUNDS]. It needs 2 GB of temporary files, and exits 1 if a target is missed.
The first is a usual run of generated cases. Its logs are only hashed, which flatters us. The others are mostly ledger, every
line of which is parsed and scored: one has long entries, and one short.
"""
import sys
from pathlib import Path

from common import HERE, Bench, Targets, files_of, investigations, measured, median, serving, size_of


def compare(name: str, package: Path, huntproof: str, rounds: int, targets: Targets) -> None:
    size, ledger = size_of(package), (package / "data/ledger.jsonl").stat().st_size
    hashing, verifying = [], []
    for _ in range(rounds):
        hashing.append(measured("openssl", "dgst", "-sha256", *files_of(package)))
        verifying.append(measured(huntproof, "verify", package))
    theirs, ours = median(hashing), median(verifying)
    print(f"{name}: {size / 1e6:.0f} MB, of which the ledger {ledger / 1e6:.0f}\n  openssl {theirs}\n  verify  {ours}")
    targets.at_most(f"times openssl's wall time ({ours.cpu / theirs.cpu:.1f} in CPU time)", ours.wall / theirs.wall, 6)
    targets.at_most("MB", ours.megabytes, 300)


def main(huntproof: str, rounds: str = "3") -> int:
    bench, targets = Bench(huntproof), Targets()
    usual = {"seed": "benchmark", "subject": {"kind": "baseline"}, "suites": [{"generate": {"hunts": 300, "investigations": 200}}]}
    plans = {
        "300 hunts and 200 investigations": usual,
        "1,200 investigations of 40 turns": {**investigations(200, turns=40), "trials": 6},
        "440,000 one-call attempts": {**bench.one_call_cases(10_000), "trials": 44},
    }
    with serving(HERE / "subject.py", 0, 20) as server:
        for name, plan in plans.items():
            compare(name, bench.run(server, **plan)[1], huntproof, int(rounds), targets)
    return targets.exit_code()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
