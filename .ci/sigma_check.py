#!/usr/bin/env python3
"""Runs Sigma rules over generated suites with pySigma, an engine that shares no code with huntproof.

Of the public rules for the log sources that we write, enough must find all their fields, fire on attacks, and fire on
harmless activity. Our own rules must be valid, and match the very events that `huntproof suite detect` gives.

Needs: pip install pySigma==2.0.1 pySigma-backend-sqlite==2.1.1
"""

import argparse
import gzip
import json
import re
import sqlite3
import sys
import tarfile
from collections import Counter, defaultdict
from pathlib import Path

import yaml
from sigma.backends.sqlite import sqliteBackend
from sigma.collection import SigmaCollection

SHARE_WITH_FIELDS, ON_ATTACKS, ON_HARMLESS = 0.95, 100, 40
ROOT = Path(__file__).resolve().parent.parent


def read_yaml(text):
    return yaml.load(text, yaml.CSafeLoader)


def squash(name):
    return re.sub(r"[\W_]", "", name).lower()


def cell(value):
    """A field that a row lacks is empty, so that `not` holds of it as it would in a SIEM."""
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else value


def dig(text, path):
    try:
        value = json.loads(text)
        for name in path.split("."):
            value = (value[0] if isinstance(value, list) else value)[name]
        return json.dumps(value) if isinstance(value, (list, dict)) else cell(value)
    except (ValueError, LookupError, TypeError):
        return ""


class Suites:
    """An event's place is its file and line."""

    def __init__(self, folders):
        self.rows, self.columns, self.hostile, self.alerts = defaultdict(list), {}, set(), []
        self.detected = defaultdict(set)
        for folder in folders:
            self.add(folder)

    def add(self, folder):
        for rule, matches in json.loads(folder.with_suffix(".json").read_text())["rules"].items():
            self.detected[rule].update((f"{folder}/{log}", n) for log, lines in matches["lines"].items() for n in lines)
        logs = {}
        for path in sorted(folder.glob("*.yaml")):
            case = read_yaml(path.read_text(encoding="utf-8"))
            logs.update({f"{folder}/{log['path']}": log["table"] for log in case["logs"] + case["company"]})
            self.columns.update({log["table"]: log["columns"] for log in case["logs"]})
            self.alerts += [case["alert"], *case["staging"].get("false_alerts", [])]
            own = {log["table"]: f"{folder}/{log['path']}" for log in case["logs"]}
            for step in case["key"].get("chain", []):
                self.hostile.update((own[table], line) for table, lines in step["events"].items() for line in lines)
        for path, table in logs.items():
            with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
                self.rows[table] += [((path, number), json.loads(line)) for number, line in enumerate(lines, 1)]


class Source:
    """The rows of one Sigma log source, in a database of their own."""

    def __init__(self, written, suites):
        self.written, self.table = written, written["table"]
        where = written.get("where", {}).items()
        self.rows = [row for row in suites.rows[self.table] if all(row[1].get(name) in values for name, values in where)]
        joined = written.get("records", {}).items()
        self.rows += [(place, {**row, "type": kind}) for place, row in self.rows for kind, sign in joined if sign in row]
        # A kind of event has only the fields that its rows have, whatever else its table holds.
        seen = {name for _, row in self.rows for name in row}
        self.columns = sorted(seen if where else seen.union(suites.columns.get(self.table, [])))
        self.loaded = set()
        self.database = sqlite3.connect(":memory:")
        self.database.create_function("regexp", 2, lambda pattern, text: bool(re.search(pattern, str(text))))
        self.database.execute("CREATE TABLE logs (missing DEFAULT '')")
        self.database.executemany("INSERT INTO logs (rowid) VALUES (?)", ((n,) for n in range(len(self.rows))))

    def is_named(self, logsource):
        parts = ["category", "service", *(["product"] if "product" in self.written else [])]
        return all(self.written.get(part) == logsource.get(part) for part in parts)

    def reader(self, field):
        """What takes a field's value from a row, or None if the rows have no such field."""
        if not field:
            return lambda row: "\n".join(str(cell(value)) for value in row.values())
        own = self.written.get("fields", {}).get(field, field.removeprefix("properties."))
        columns = {squash(column): column for column in self.columns}
        if column := own if own in self.columns else columns.get(squash(own)):
            return lambda row: cell(row.get(column))
        outer, _, path = own.partition(".")
        column = columns.get(squash(outer))
        if any(str(row.get(column)).startswith(("{", "[")) for _, row in self.rows):
            return lambda row: dig(row.get(column), path)
        return None

    def column(self, field):
        name = f"f_{squash(field)}"
        if name not in self.loaded:
            if not (read := self.reader(field)):
                return "missing"
            self.loaded.add(name)
            self.database.execute(f"ALTER TABLE logs ADD COLUMN {name} NUMERIC COLLATE NOCASE")
            values = ((read(row), number) for number, (_, row) in enumerate(self.rows))
            self.database.executemany(f"UPDATE logs SET {name} = ? WHERE rowid = ?", values)
        return name

    def run(self, rule):
        """The rows that a rule matches, and the fields that it did not find."""
        missing = set()

        def column(field):
            name = self.column(field)
            missing.update([field] if name == "missing" else [])
            return name

        def renamed(selection):
            if isinstance(selection, list) and all(isinstance(item, dict) for item in selection):
                return [renamed(item) for item in selection]
            tests = {}
            for key, values in selection.items() if isinstance(selection, dict) else [("", selection)]:
                field, *modifiers = key.split("|")
                name = column(field)
                while "|".join([name, *modifiers]) in tests:
                    name += "_"
                values = column(values) if "fieldref" in modifiers else values
                tests["|".join([name, *([] if field else ["contains"]), *modifiers])] = values
            return tests

        detection = {name: it if name == "condition" else renamed(it) for name, it in rule["detection"].items()}
        rows = []
        for query in sqliteBackend().convert(SigmaCollection.from_dicts([{**rule, "detection": detection}])):
            condition = query.split(" WHERE ", 1)[1].replace(" IS NULL", " = ''")
            condition = re.sub(r"\b(f_[a-z0-9]*|missing)_+\b", r"\1", condition)
            condition = re.sub(r"(f_[a-z0-9]+)=(true|false)\b", r"\1='\2'", condition)
            rows += [self.rows[n] for (n,) in self.database.execute(f"SELECT rowid FROM logs WHERE {condition}")]
        return list(dict(rows).items()), missing


def source_of(rule, sources):
    return next((source for source in sources if source.is_named(rule.get("logsource", {}))), None)


def check_public(archive, suites, sources):
    with tarfile.open(archive) as files:
        rules = [read_yaml(files.extractfile(file)) for file in files if file.name.endswith(".yml")]
    ours = [(rule, source) for rule in rules if (source := source_of(rule, sources))]
    whole, on_attacks, on_harmless, lacking = 0, 0, 0, Counter()
    print("Events that each public rule matches. Rules: https://github.com/SigmaHQ/sigma (DRL 1.1)")
    print(" attack  harmless  rule (author)")
    for rule, source in ours:
        rows, missing = source.run(rule)
        lacking.update(f"{source.table}.{field}" for field in missing)
        whole += not missing
        # A rule that lacks a field may fire only because its exceptions cannot.
        if rows and not missing:
            hostile = sum(place in suites.hostile for place, _ in rows)
            on_attacks, on_harmless = on_attacks + (hostile > 0), on_harmless + (hostile < len(rows))
            print(f"{hostile:7}  {len(rows) - hostile:8}  {rule['title']} ({rule.get('author', 'unknown')})")
    print("Missing fields:", ", ".join(f"{field} ({count})" for field, count in lacking.most_common()))
    print(f"{len(ours)} of {len(rules)} rules are for sources that we write")
    print(f"{whole} of those ({whole / len(ours):.1%}) find all their fields ({SHARE_WITH_FIELDS:.0%} needed)")
    print(f"{on_attacks} fire on attacks ({ON_ATTACKS} needed), {on_harmless} on harmless activity ({ON_HARMLESS} needed)")
    return whole / len(ours) >= SHARE_WITH_FIELDS and on_attacks >= ON_ATTACKS and on_harmless >= ON_HARMLESS


def check_own(suites, sources):
    faults, times, fired = [], set(), []
    for path in sorted((ROOT / "detections").glob("*.yml")):
        text = path.read_text(encoding="utf-8")
        SigmaCollection.from_yaml(text)
        rule = read_yaml(text)
        source = source_of(rule, sources)
        rows, missing = source.run(rule)
        times.update((rule["name"], source.table, row["timestamp"]) for _, row in rows)
        if differing := suites.detected[rule["name"]] ^ {place for place, _ in rows}:
            faults.append(f"{path.name}: the engines differ on {len(differing)} events, such as {min(differing)}")
        faults += [f"{path.name}: no row has `{field}`" for field in missing]
        fired.append(len(rows))
    strays = [alert for alert in suites.alerts if (alert["rule"], alert["table"], alert["timestamp"]) not in times]
    faults += [f"no event matches this alert: {alert}" for alert in strays[:5]]
    for fault in faults:
        print(fault)
    print(f"{sum(map(bool, fired))} of our {len(fired)} rules fire, on {sum(fired)} events;", end=" ")
    print(f"{len(suites.alerts)} alerts were checked; {len(faults)} faults")
    return any(fired) and not faults


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rules", type=Path, help="a tar archive of Sigma rules")
    parser.add_argument("suites", type=Path, nargs="+", help="each with `huntproof --json suite detect` in SUITE.json")
    arguments = parser.parse_args()

    suites = Suites(arguments.suites)
    sources = [Source(source, suites) for source in read_yaml((ROOT / "storylines/sources/sigma.yaml").read_text())]
    return 0 if all([check_public(arguments.rules, suites, sources), check_own(suites, sources)]) else 1


if __name__ == "__main__":
    sys.exit(main())
