#!/usr/bin/env python3
"""Times 10,000 calls to a subject that takes 200 ms, 64 at a time, from the command's start to the sealed package.

Usage: benches/latency.py HUNTPROOF [ROUNDS]. It exits 1 if the target is missed.
"""
import sys

from common import HERE, Bench, Targets, median, serving

CALLS, LATENCY, CONCURRENCY = 10_000, 0.2, 64


def main(huntproof: str, rounds: str = "3") -> int:
    bench, targets, costs = Bench(huntproof), Targets(), []
    plan = bench.one_call_cases(CALLS)
    with serving(HERE / "subject.py", LATENCY) as server:
        for _ in range(int(rounds)):
            costs.append(bench.run(server, **plan, concurrency=CONCURRENCY)[0])
            assert server.take_calls() == CALLS
    cost, ideal = median(costs), CALLS * LATENCY / CONCURRENCY
    print(f"{cost}; the ideal is {ideal:.2f} s")
    targets.at_most("times the ideal wall time", cost.wall / ideal, 1.1)
    return targets.exit_code()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
