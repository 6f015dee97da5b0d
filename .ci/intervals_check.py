#!/usr/bin/env python3
"""Works out a package's hunt and lift figures and its error rates again, from the score of each attempt.

Where no storyline repeats, statsmodels must give the same interval. Elsewhere a mean's interval must lie between the
exact ones on the cases and on the storylines. With --survey it must equal that of R's survey package, which suits only
a package with many storylines and many errors, since ours is wider with few.

Usage: intervals_check.py HUNTPROOF PACKAGE [--survey]
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy
import pandas
import statsmodels.api
from statsmodels.stats.proportion import proportion_confint

# Both the attempts' scores and the figures are rounded to six decimals.
TOLERANCE = 2e-6
RATES = ["miss_rate", "false_alarm_rate"]
SURVEY = """
suppressMessages(library(survey))
design <- svydesign(id = ~unit, weights = ~1, data = read.csv(file("stdin")))
cat(sprintf("%.9f", c(confint(svyciprop(~least, design, "beta"))[1], confint(svyciprop(~most, design, "beta"))[2])))
"""


def attempts_of(huntproof, package, figure):
    """Each attempt's least and most possible score, which differ only for a gap."""
    tasks = json.loads((package / "data/inputs/workflow.json").read_text())["tasks"]
    stages = {task["id"]: task["stage"] for task in tasks}
    cases = {case["id"]: case for case in map(json.loads, (package / "data/inputs/cases.jsonl").read_bytes().splitlines())}
    trace = json.loads(subprocess.check_output([huntproof, "trace", package, figure, "--json"]))
    for attempt in trace["attempts"]:
        if figure.startswith("hunt."):
            (name, _, _, task), value = attempt["attempt"].rsplit("/", 3), attempt["score"]
            # Hunts with one text are copies, and count once.
            question = " ".join(cases[name]["text"].lower().split())
        else:
            (name, _, _), value = attempt["attempt"].rsplit("/", 2), attempt["score"][figure.split(".")[1]]
            question, task = name, None
        assert cases[name].get("level") != "expert", f"{name} counts in {figure}"
        least, most = (0.0, 1.0) if attempt["outcome"] == "unreachable" else (value, value)
        unit = f"storyline {cases[name]['storyline']}" if "storyline" in cases[name] else f"case {name}"
        place = {"question": question, "case": name, "unit": unit, "task": task, "stage": stages.get(task)}
        yield {**place, "value": value, "least": least, "most": most}


def by_case(attempts, scope):
    if scope:
        attempts = attempts[attempts.task.isin(scope) | attempts.stage.isin(scope)]
    how = {"value": "mean", "least": "mean", "most": "mean", "unit": "first"}
    return attempts.groupby(["question", "case"], sort=False).agg(how).groupby("question", sort=False).agg(how)


def exact(least, most, size):
    """Clopper and Pearson's interval."""
    low, _ = proportion_confint(min(least, 1) * size, size, method="beta")
    _, high = proportion_confint(min(most, 1) * size, size, method="beta")
    return low, high


def mean(cases, with_survey):
    """The narrowest and the widest interval that would be right."""
    units = cases.groupby("unit")
    if with_survey:
        said = subprocess.check_output(["Rscript", "-e", SURVEY], input=cases.to_csv(index=False), text=True)
        return [tuple(map(float, said.split()))] * 2
    whole = exact((units.least.max() > 0).mean(), (units.most.min() == 1).mean(), units.ngroups)
    sizes = len(cases), len(cases) ** 2 / (units.size() ** 2).sum()
    intervals = (exact(cases.least.mean(), cases.most.mean(), size) for size in sizes)
    return [(min(low, whole[0]), max(high, whole[1])) for low, high in intervals]


def difference(guided, other):
    """A weighted mean with errors clustered by storyline, and two made-up ones of the mean size."""
    units = pandas.factorize(guided.unit)[0]
    weights = [1] * len(guided) + [len(guided) / (units.max() + 1)] * 2
    groups = numpy.array([*units, units.max() + 1, units.max() + 2])

    def bounds(differences):
        model = statsmodels.api.WLS([*differences, 1, -1], numpy.ones(len(weights)), weights=weights)
        return model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=False).conf_int()[0]

    return [(max(bounds(guided.least - other.most)[0], -1), min(bounds(guided.most - other.least)[1], 1))] * 2


def main(huntproof, package, with_survey):
    results = json.loads((package / "data/results.json").read_text())
    figures = results["figures"]
    names = [name for name in figures if name.startswith(("hunt.", "lift."))]
    if not results["suite"].get("copies"):
        names += [name for name in (f"investigation.{rate}" for rate in RATES) if name in figures]
    traced = {".".join(name.replace("lift.", "hunt.").split(".")[:2]) for name in names}
    attempts = {name: pandas.DataFrame(attempts_of(huntproof, package, name)) for name in traced}
    faults = [] if names else ["the package has no figure to check"]
    for name in names:
        kind, part, *scope = name.split(".")
        cases = by_case(attempts[f"{kind.replace('lift', 'hunt')}.{part}"], scope)
        if kind == "lift":
            guided, cases = by_case(attempts["hunt.guided"], scope).align(cases, join="inner")
            value, (narrowest, widest) = (guided.value - cases.value).mean(), difference(guided, cases)
        else:
            value, (narrowest, widest) = cases.value.mean(), mean(cases, with_survey)
        ranges = {"value": [value] * 2, "cases": [len(cases)] * 2, "low": (widest[0], narrowest[0]), "high": (narrowest[1], widest[1])}
        for field, (least, most) in ranges.items():
            if not least - TOLERANCE <= figures[name][field] <= most + TOLERANCE:
                faults.append(f"{name}: {field} is {figures[name][field]}, and should be {least} to {most}")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(names)} figures agree with {'the survey package' if with_survey else 'statsmodels'}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:] == ["--survey"])
