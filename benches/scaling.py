#!/usr/bin/env python3
"""Times whole runs, and weighs their packages, at one size and at ten times the cases or the turns.

Usage: benches/scaling.py HUNTPROOF [ROUNDS]. It exits 1 if a target is missed.
"""
import shutil
import sys

from common import Bench, Cost, Server, Targets, investigations, median, serving, size_of


def weigh(bench: Bench, server: Server, plan: dict, calls: int, rounds: int) -> tuple[Cost, int]:
    costs = []
    for _ in range(rounds):
        cost, package = bench.run(server, **plan)
        assert server.take_calls() == calls
        costs.append(cost)
        size = size_of(package)
        shutil.rmtree(package)
    print(f"  {calls:7,} calls: {median(costs)}, a package of {size / 1e6:.1f} MB")
    return median(costs), size


def main(huntproof: str, rounds: str = "3") -> int:
    bench, targets = Bench(huntproof), Targets()
    # The smaller runs are large enough that sealing, which costs the same in all, is not most of their time.
    pairs = {
        "5,000 and 50,000 one-call cases": [(bench.one_call_cases(cases), cases) for cases in (5000, 50_000)],
        "40 and 400 investigations": [(investigations(cases, turns=20), cases * 20) for cases in (40, 400)],
        "20 and 200 turns": [(investigations(40, turns), 40 * turns) for turns in (20, 200)],
    }
    with serving() as server:
        for name, plans in pairs.items():
            print(name)
            (small, small_size), (large, large_size) = (weigh(bench, server, *plan, int(rounds)) for plan in plans)
            targets.at_most(f"times the wall time ({large.cpu / small.cpu:.1f} in CPU time)", large.wall / small.wall, 12)
            targets.at_most("times the package", large_size / small_size, 12)
    return targets.exit_code()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
