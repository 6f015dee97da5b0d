#!/usr/bin/env python3
"""Checks a comparison's ranking with statsmodels, or a register's JUnit file with junitparser.

Usage: series_check.py comparison COMPARISON.json PACKAGE...
       series_check.py junit FILE
"""

import json
import sys
from pathlib import Path

import numpy
import pandas
import statsmodels.api
from junitparser import JUnitXml

TOLERANCE = 2e-6


def wrong_verdicts(package):
    """Each case's storyline and level, and whether its verdict was wrong."""

    def lines(name):
        return map(json.loads, (Path(package) / "data" / name).read_bytes().splitlines())

    verdicts = {entry["attempt"]: entry["body"]["verdict"] for entry in lines("ledger.jsonl") if entry["kind"] == "report"}
    rows = {}
    for case in lines("inputs/cases.jsonl"):
        wrong = int(verdicts.get(f"{case['id']}/plain/1") != case["key"]["verdict"])
        rows[case["id"]] = {"storyline": case["storyline"], "level": case["level"], "wrong": wrong}
    return pandas.DataFrame.from_dict(rows, orient="index")


def clustered(one, other):
    """The mean difference with errors clustered by storyline, and two made-up ones of the mean size."""
    units = pandas.factorize(one.storyline)[0]
    weights = [1] * len(one) + [len(one) / (units.max() + 1)] * 2
    groups = numpy.array([*units, units.max() + 1, units.max() + 2])
    model = statsmodels.api.WLS([*(one.wrong - other.wrong[one.index]), 1, -1], numpy.ones(len(weights)), weights=weights)
    return model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=False)


def comparison(path, *packages):
    report = json.loads(Path(path).read_text())
    everything = [wrong_verdicts(package) for package in packages]
    expert = [cases[cases.level == "expert"] for cases in everything]
    for ranking, subjects in ((report["ranking"], everything), (report["expert"], expert)):
        for pair in ranking["pairs"]:
            fit = clustered(subjects[pair["subject"]], subjects[pair["against"]])
            for stated, alpha in ((pair, 0.05), (pair["adjusted"], 0.05 / len(ranking["pairs"]))):
                low, high = fit.conf_int(alpha)[0].clip(-1, 1)
                if not abs(stated["low"] - low) + abs(stated["high"] - high) <= TOLERANCE:
                    sys.exit(f"statsmodels gives {low} to {high} for {pair}")
        print(f"{2 * len(ranking['pairs'])} intervals on {ranking['figure']} equal those of statsmodels")


def junit(path):
    (suite,) = JUnitXml.fromfile(path)
    failed = [case.name for case in suite if not case.is_passed]
    if failed != ["ready", "investigation.miss_rate shows no regression"] or suite.failures != 2:
        sys.exit(f"junitparser finds these not passed: {failed}")
    print(f"junitparser reads {suite.tests} tests, and the {len(failed)} failures expected")


if __name__ == "__main__":
    {"comparison": comparison, "junit": junit}[sys.argv[1]](*sys.argv[2:])
