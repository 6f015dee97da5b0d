#!/usr/bin/env python3
"""Times 1,000 one-call cases, sealed and with the PDF, beside promptfoo and Inspect AI on the same mock.

Usage: benches/overhead.py HUNTPROOF PROMPTFOO INSPECT [ROUNDS]. ../shared/peers/measure.py says how to install the two
peers, and is the only thing that starts them. It exits 1 if a target is missed.
"""
import json
import subprocess
import sys

from common import HERE, Bench, Cost, Targets, median, serving

PEERS = HERE.parent.parent / "shared/peers"
CASES = 1000
SHARES = {"promptfoo": 30, "inspect": 40}


def peer(name: str, program: str) -> Cost:
    command = [sys.executable, PEERS / "measure.py", name, program, "--samples", str(CASES), "--repeats", "1"]
    run = json.loads(subprocess.check_output(command).splitlines()[0])
    return Cost(run["wall_s"], run["cpu_s"], run["peak_mib"] * 2**20 / 1e6)


def main(huntproof: str, promptfoo: str, inspect: str, rounds: str = "3") -> int:
    bench, targets = Bench(huntproof), Targets()
    plan, costs = bench.one_call_cases(CASES), {"huntproof": [], "promptfoo": [], "inspect": []}
    with serving(PEERS / "mock_server.py", 0, '{"answer": "network"}') as server:
        # The contestants take turns, so that other work on the machine slows them alike.
        for _ in range(int(rounds)):
            costs["huntproof"].append(bench.run(server, **plan)[0])
            assert server.take_calls() == CASES
            costs["promptfoo"].append(peer("promptfoo", promptfoo))
            costs["inspect"].append(peer("inspect", inspect))
    medians = {name: median(runs) for name, runs in costs.items()}
    for name, cost in medians.items():
        print(f"{name:10}{cost}")
    ours = medians["huntproof"]
    for name, share in SHARES.items():
        theirs = medians[name]
        targets.at_most(f"CPU seconds, 1/{theirs.cpu / ours.cpu:.1f} of {name}'s", ours.cpu, theirs.cpu / share)
        targets.at_most(f"MB, beside {name}", ours.megabytes, theirs.megabytes)
    return targets.exit_code()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
