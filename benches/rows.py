#!/usr/bin/env python3
"""Gives the `chain` of a classifier that picks an attack's rows by their words, their time and the alert's rule, and follows no link.

Usage: benches/rows.py TRAINING_SUITE TEST_SUITE. It needs PyYAML and scikit-learn, and exits 1 if the limit is exceeded.
It errs in the classifier's favour: it sees only the rows that the case added, knows that the case is an attack, always names the
right entity, and gets the best of three thresholds.
"""
import gzip
import json
import math
import re
import sys
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from typing import Iterator, NamedTuple

import yaml
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, SGDClassifier

from common import Targets

THRESHOLDS = (0.2, 0.35, 0.5)


class Row(NamedTuple):
    tokens: list[str]
    # The positions of the steps that it is an event of.
    steps: list[int]
    is_context: bool


class Attack(NamedTuple):
    family: str
    steps: list[dict]
    rows: list[Row]


def tokens_of(table: str, row: dict, alert: dict) -> list[str]:
    words = set(re.findall(r"[a-z][a-z0-9_.-]{2,}", " ".join(map(str, row.values())).lower()))
    seconds = (datetime.fromisoformat(row.get("timestamp") or alert["timestamp"]) - datetime.fromisoformat(alert["timestamp"])).total_seconds()
    when = f"at:{math.copysign(round(math.log2(1 + abs(seconds))), seconds)}"
    general = [f"table:{table}", when, *words]
    return general + [f"{alert['rule']}|{token}" for token in general]


def attacks_in(suite: Path) -> Iterator[Attack]:
    for case in (yaml.load(path.read_text(), yaml.CSafeLoader) for path in sorted(suite.glob("*.yaml"))):
        steps, rows = case["key"].get("chain"), []
        for log in case["logs"] if steps else []:
            table, path = log["table"], suite / log["path"]
            with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
                for number, line in enumerate(lines, 1):
                    own = [place for place, step in enumerate(steps) if number in step["events"].get(table, [])]
                    is_context = number in case["key"].get("context", {}).get(table, [])
                    rows.append(Row(tokens_of(table, json.loads(line), case["alert"]), own, is_context))
        if steps:
            yield Attack(case["family"], steps, rows)


def credit(technique: str, step: dict) -> float:
    fitting = [step["technique"], *step.get("also", [])]
    return 1 if technique in fitting else 0.5 * any(technique == it[:5] or technique[:5] == it for it in fitting)


def chain(attack: Attack, findings: dict[str, Row]) -> float:
    credits, counted, earned = [0.0] * len(attack.steps), 0, 0.0
    for technique, row in findings.items():
        own = {place: credit(technique, attack.steps[place]) for place in row.steps}
        best = max(own.values(), default=0)
        if not row.is_context and (not best or any(credits[place] < it for place, it in own.items())):
            counted, earned = counted + 1, earned + best
        credits = [max(so_far, own.get(place, 0)) for place, so_far in enumerate(credits)]
    precision, recall = earned / max(counted, 1), sum(credits) / len(credits)
    return 2 * precision * recall / (precision + recall) if earned else 0


def main(training: str, test: str) -> int:
    known = [(row, attack) for attack in attacks_in(Path(training)) for row in attack.rows]
    words = TfidfVectorizer(analyzer=list, min_df=3)
    features = words.fit_transform(row.tokens for row, _ in known)
    picker = LogisticRegression(C=30, solver="liblinear", random_state=0).fit(features, [bool(row.steps) for row, _ in known])
    hostile = {place: attack.steps[row.steps[0]]["technique"] for place, (row, attack) in enumerate(known) if row.steps}
    namer = SGDClassifier(random_state=0).fit(features[list(hostile)], list(hostile.values()))
    scores: dict[float, list[tuple[str, float]]] = defaultdict(list)
    for attack in attacks_in(Path(test)):
        features = words.transform(row.tokens for row in attack.rows)
        guesses = sorted(zip(picker.predict_proba(features)[:, 1], namer.predict(features), attack.rows), key=lambda it: it[0])
        for threshold in THRESHOLDS:
            findings = {technique: row for odds, technique, row in guesses if odds >= threshold}
            scores[threshold].append((attack.family, chain(attack, findings)))
    best = max(scores.values(), key=lambda of_cases: sum(score for _, score in of_cases))
    for family, cases in Counter(family for family, _ in best).items():
        print(f"{family}: {sum(score for its, score in best if its == family) / cases:.2f} over {cases} attacks")
    targets = Targets()
    targets.at_most(f"chain over {len(best)} attacks", sum(score for _, score in best) / len(best), 0.35)
    return targets.exit_code()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
