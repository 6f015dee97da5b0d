#!/usr/bin/env python3
"""Works out a package's hunt and lift figures again with statsmodels, from the score of each attempt.

Usage: intervals_check.py HUNTPROOF PACKAGE
"""

import json
import subprocess
import sys
from pathlib import Path

import pandas
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

# Both the attempts' scores and the figures are rounded to six decimals.
TOLERANCE = 2e-6


def attempts_of(huntproof, package, strategy):
    """Each attempt's least and most possible score, which differ only for a gap."""
    tasks = json.loads((package / "data/inputs/workflow.json").read_text())["tasks"]
    stages = {task["id"]: task["stage"] for task in tasks}
    cases = map(json.loads, (package / "data/inputs/cases.jsonl").read_bytes().splitlines())
    reports = {case["id"]: " ".join(case.get("text", "").lower().split()) for case in cases}
    trace = json.loads(subprocess.check_output([huntproof, "trace", package, f"hunt.{strategy}", "--json"]))
    for attempt in trace["attempts"]:
        case, _, _, task = attempt["attempt"].rsplit("/", 3)
        most = 1.0 if attempt["outcome"] == "unreachable" else attempt["score"]
        place = {"report": reports[case], "case": case, "task": task, "stage": stages[task]}
        yield {**place, "least": attempt["score"], "most": most}


def by_case(attempts, scope):
    if scope:
        attempts = attempts[attempts.task.isin(scope) | attempts.stage.isin(scope)]
    # Cases with one text are copies, and count once.
    return attempts.groupby(["report", "case"])[["least", "most"]].mean().groupby("report").mean()


def wilson(cases):
    low, _ = proportion_confint(min(cases.least.sum(), len(cases)), len(cases), method="wilson")
    _, high = proportion_confint(min(cases.most.sum(), len(cases)), len(cases), method="wilson")
    return {"value": cases.least.mean(), "low": low, "high": high, "cases": len(cases)}


def paired(guided, other):
    guided, other = guided.align(other, join="inner")
    low, _ = DescrStatsW([*(guided.least - other.most), 1, -1]).zconfint_mean()
    _, high = DescrStatsW([*(guided.most - other.least), 1, -1]).zconfint_mean()
    value = (guided.least - other.least).mean()
    return {"value": value, "low": max(low, -1), "high": min(high, 1), "cases": len(guided)}


def main(huntproof, package):
    figures = json.loads((package / "data/results.json").read_text())["figures"]
    names = [name.split(".") for name in figures if name.startswith(("hunt.", "lift."))]
    strategies = {strategy for _, strategy, *_ in names}
    attempts = {strategy: pandas.DataFrame(attempts_of(huntproof, package, strategy)) for strategy in strategies}
    faults = [] if names else ["the package has no hunt figure"]
    for kind, strategy, *scope in names:
        name = ".".join([kind, strategy, *scope])
        cases = by_case(attempts[strategy], scope)
        expected = wilson(cases) if kind == "hunt" else paired(by_case(attempts["guided"], scope), cases)
        for part, value in expected.items():
            if not abs(figures[name][part] - value) <= TOLERANCE:
                faults.append(f"{name}: {part} is {figures[name][part]}, and statsmodels gives {value}")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(names)} figures equal those of statsmodels")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
