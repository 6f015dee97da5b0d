#!/usr/bin/env python3
"""Checks a comparison's ranking with statsmodels, or a register's JUnit file with junitparser.

Usage: series_check.py comparison COMPARISON.json PACKAGE...
       series_check.py junit FILE
"""

import json
import subprocess
import sys

import pandas
from junitparser import JUnitXml
from statsmodels.stats.weightstats import DescrStatsW

TOLERANCE = 2e-6


def wrong_verdicts(package):
    cases = {}
    for figure in ("investigation.miss_rate", "investigation.false_alarm_rate"):
        trace = json.loads(subprocess.check_output(["huntproof", "trace", package, figure, "--json"]))
        cases |= dict(trace["figures"][0]["cases"])
    return pandas.Series(cases)


def comparison(path, *packages):
    with open(path) as file:
        pairs = json.load(file)["ranking"]["pairs"]
    subjects = [wrong_verdicts(package) for package in packages]
    for pair in pairs:
        differences = DescrStatsW([*(subjects[pair["subject"]] - subjects[pair["against"]]), 1, -1])
        for stated, alpha in ((pair, 0.05), (pair["adjusted"], 0.05 / len(pairs))):
            low, high = differences.zconfint_mean(alpha)
            if not abs(stated["low"] - low) + abs(stated["high"] - high) <= TOLERANCE:
                sys.exit(f"statsmodels gives {low} to {high} for {pair}")
    print(f"{2 * len(pairs)} intervals equal those of statsmodels")


def junit(path):
    (suite,) = JUnitXml.fromfile(path)
    failed = [case.name for case in suite if not case.is_passed]
    if failed != ["ready", "investigation.miss_rate shows no regression"] or suite.failures != 2:
        sys.exit(f"junitparser finds these not passed: {failed}")
    print(f"junitparser reads {suite.tests} tests, and the {len(failed)} failures expected")


if __name__ == "__main__":
    {"comparison": comparison, "junit": junit}[sys.argv[1]](*sys.argv[2:])
