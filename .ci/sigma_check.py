#!/usr/bin/env python3
"""Runs Sigma rules over a generated suite with pySigma, an engine that shares no code with the generator.

A rule counts when it matches a line of a chain step and is tagged with that step's technique, or with its parent or
child. The check fails unless at least 15 do. Matches in look-alikes and background are listed too.

Needs: pip install pySigma==2.0.1 pySigma-backend-sqlite==2.1.1
"""

import argparse
import json
import re
import sqlite3
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from sigma.backends.sqlite import sqliteBackend
from sigma.collection import SigmaCollection

NEEDED = 15

# The table and events that each Windows log source means.
SOURCES = {
    "process_creation": ("sysmon", "EventID = 1"),
    "process_access": ("sysmon", "EventID = 10"),
    "file_event": ("sysmon", "EventID = 11"),
    "registry_delete": ("sysmon", "EventID = 12"),
    "registry_set": ("sysmon", "EventID = 13"),
    "security": ("security", "1"),
}


@dataclass
class Rule:
    title: str
    author: str
    techniques: set
    table: str
    query: str
    hits: Counter = field(default_factory=Counter)

    def describes(self, technique):
        parent = technique.split(".")[0]
        return any(tag in (technique, parent) or tag.split(".")[0] == technique for tag in self.techniques)


def read_rules(folder):
    for path in sorted(folder.rglob("*.yml")):
        text = path.read_text(encoding="utf-8")
        written = yaml.safe_load(text)
        logsource = written.get("logsource", {})
        source = SOURCES.get(logsource.get("category") or logsource.get("service"))
        if "detection" not in written or source is None:
            continue
        table, events = source
        (query,) = sqliteBackend().convert(SigmaCollection.from_yaml(text))
        condition = query.split(" WHERE ", 1)[1]
        tags = {tag[7:].upper() for tag in written.get("tags", []) if re.match(r"attack\.t\d", tag)}
        query = f"SELECT rowid FROM {table} WHERE {events} AND ({condition})"
        yield Rule(written["title"], written.get("author", "unknown"), tags, table, query)


def read_cases(folder):
    for path in sorted([*folder.glob("*.yaml"), *folder.glob("*.json")]):
        text = path.read_text(encoding="utf-8")
        case = json.loads(text) if path.suffix == ".json" else yaml.safe_load(text)
        if case.get("kind") == "investigation":
            yield case


def load_logs(folder, case, tables):
    """A row's id is its line number."""
    database = sqlite3.connect(":memory:")
    database.create_function("regexp", 2, lambda pattern, text: bool(re.search(pattern, str(text or ""))))
    paths = {log["table"]: folder / log["path"] for log in case["logs"]}
    for table in tables:
        rows = [json.loads(line) for line in paths[table].read_text(encoding="utf-8").splitlines()]
        columns = sorted({"EventID"}.union(*rows))
        database.execute(f"CREATE TABLE {table} ({', '.join(f'`{name}` COLLATE NOCASE' for name in columns)})")
        values = ([row.get(name, "") for name in columns] for row in rows)
        database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", values)
    return database


def matching_lines(database, rule):
    """A field that the logs lack is empty, as it would be in a SIEM."""
    while True:
        try:
            return [line for (line,) in database.execute(rule.query)]
        except sqlite3.OperationalError as error:
            missing = re.fullmatch(r"no such column: (\w+)", str(error))
            if not missing:
                raise
            database.execute(f"ALTER TABLE {rule.table} ADD COLUMN `{missing[1]}` DEFAULT ''")


def place_of(line, rule, key):
    for step in key.get("chain", []):
        if line in step.get("events", {step["table"]: step["lines"]}).get(rule.table, []):
            return "described" if rule.describes(step["technique"]) else "other step"
    on_trail = any(line in step["events"].get(rule.table, []) for step in key.get("trail", []))
    return "look-alike" if on_trail else "background"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", type=Path)
    parser.add_argument("sigma", type=Path)
    arguments = parser.parse_args()

    rules = list(read_rules(arguments.sigma))
    cases = list(read_cases(arguments.suite))
    for case in cases:
        database = load_logs(arguments.suite, case, {rule.table for rule in rules})
        for rule in rules:
            rule.hits.update({place_of(line, rule, case["key"]) for line in matching_lines(database, rule)})
        database.close()

    places = ["described", "other step", "look-alike", "background"]
    print(f"Of {len(cases)} cases, those in which each rule matches. Rules: https://github.com/SigmaHQ/sigma (DRL 1.1)")
    print(*places, "rule (author)", sep="  ")
    for rule in filter(lambda rule: rule.hits, rules):
        print(*(f"{rule.hits[place]:{len(place)}}" for place in places), f"{rule.title} ({rule.author})", sep="  ")
    described = sum(rule.hits["described"] > 0 for rule in rules)
    noisy = sum(rule.hits["background"] > 0 for rule in rules)
    print(f"{described} of {len(rules)} rules fire on steps that they describe ({NEEDED} needed); {noisy} on background")
    return 0 if described >= NEEDED else 1


if __name__ == "__main__":
    sys.exit(main())
