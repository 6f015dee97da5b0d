"""Validates the sample package, the examples, the fixtures and more packages against evidence/*.schema.json.

    schemas_check.py [PACKAGE...]

Then it spoils documents of each format, and requires the schemas to refuse them.
"""

import copy
import json
import sys
import zipfile
from collections import Counter
from pathlib import Path

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests/fixtures/format-1"
GONE = object()

# For each format: which documents to spoil, a path in them, and what to put there.
SPOILS = {
    "plan": [
        ("gates", path, value)
        for path, value in [
            ("format", 2), ("subject", GONE), ("suites", []), ("suites/0/generate", {"hunts": 1}), ("trails", 2),
            ("trials", 0), ("subject/kind", "oracle"), ("subject/api_key", "x"), ("cadence", "often"), ("gates", []),
            ("gates/0/at_least", 0.1), ("hunt/strategies", ["guess"]), ("report/paper", "a3"),
        ]
    ],
    "case": [
        ("text", "text", GONE), ("text", "kind", "quiz"), ("text", "alert", {}), ("text", "format", "1"),
        ("staging", "key/verdict", "maybe"), ("staging", "key/verdict", GONE), ("staging", "logs/0/path", GONE),
        ("staging", "key/chain/0/lines", [-1]), ("staging", "key/chain/0/time", "noon"),
    ],
    "ledger-entry": [
        ("seq", "seq", -1), ("seq", "prev", "00"), ("seq", "parents", GONE), ("seq", "kind", "rumour"),
        ("seq", "kind", "reply"), ("seq", "at", "noon"), ("seq", "body/plan_digest", GONE),
    ],
    "results": [
        ("verdict", "verdict", "compliant"), ("verdict", "ledger/head", GONE), ("verdict", "gates/0/status", "passed"),
        ("verdict", "figures/investigation.miss_rate/low", GONE), ("verdict", "controls/0/status", "satisfied"),
        ("verdict", "figures/investigation.miss_rate/outcomes/skipped", 1), ("verdict", "format", 2),
    ],
    "register-entry": [
        ("statement", "signature", GONE), ("statement", "statement/body/format", 2), ("statement", "note", "x"),
        ("statement", "statement/body/event", {"erase": {}}), ("statement", "statement/body/event/start/run", GONE),
    ],
}


def validator(name):
    schema = json.loads((ROOT / f"evidence/{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    formats = Draft202012Validator.FORMAT_CHECKER
    assert "date-time" in formats.checkers, "install rfc3339-validator"
    return Draft202012Validator(schema, format_checker=formats)


def documents(path):
    text = path.read_text(encoding="utf-8")
    if path.name.endswith(".jsonl"):
        return [json.loads(line) for line in text.split("\n") if line]
    if path.name.endswith(".json"):
        return [json.loads(text)]
    # PyYAML makes objects of dates, which JSON has as text.
    return [json.loads(json.dumps(yaml.safe_load(text), default=lambda moment: moment.isoformat()))]


def files(packages):
    yield from (("plan", path) for path in sorted(FIXTURES.glob("*.yaml")))
    yield from (("plan", path) for path in [*ROOT.glob("examples/*.yaml"), ROOT / "examples/periodic/plan.yaml"])
    yield from (("case", path) for path in [*FIXTURES.glob("suite/*.*"), *ROOT.glob("examples/cases/*.yaml")])
    yield from (("register-entry", path) for path in sorted(FIXTURES.glob("register/*.json")))
    archive = zipfile.ZipFile(ROOT / "evidence/format-1.zip")
    inside = next(name for name in archive.namelist() if name.endswith("bagit.txt")).removesuffix("bagit.txt")
    for package in [zipfile.Path(archive, inside), *packages]:
        yield "plan", package / "data/inputs/plan.json"
        yield "case", package / "data/inputs/cases.jsonl"
        yield "ledger-entry", package / "data/ledger.jsonl"
        yield "results", package / "data/results.json"


def spoiled(document, path, value):
    document = holder = copy.deepcopy(document)
    *outer, last = [int(part) if part.isdigit() else part for part in path.split("/")]
    for part in outer:
        holder = holder[part]
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    return document


def main(packages):
    validators = {name: validator(name) for name in SPOILS}
    accepted, samples = Counter(), {}
    for name, path in files(packages):
        for number, document in enumerate(documents(path), 1):
            if not validators[name].is_valid(document):
                error = best_match(validators[name].iter_errors(document))
                sys.exit(f"{path}, document {number}, at {error.json_path}: {error.message[:500]}")
            accepted[name] += 1
            for field in document:
                samples.setdefault((name, field), document)
    for name, spoils in SPOILS.items():
        for field, path, value in spoils:
            if validators[name].is_valid(spoiled(samples[name, field], path, value)):
                sys.exit(f"{name}: a wrong `{path}` was accepted")
        print(f"{name}: {accepted[name]} accepted, {len(spoils)} spoiled ones refused")


if __name__ == "__main__":
    main([Path(package) for package in sys.argv[1:]])
