"""Reads the public data without huntproof, and checks the imported cases against it.

    imports_check.py table DATA FILE    writes CVE descriptions and vectors as a spreadsheet would save them
    imports_check.py check DATA WORK    checks WORK/cases, and prints the cases and scores of each folder
"""

import csv
import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path

import yaml

TECHNIQUE = re.compile(r"\bT\d{4}(?:[./]\d{3})?\b")
ATTACK = json.loads((Path(__file__).parent.parent / "mappings/attack.json").read_text())["techniques"]
VECTORS = {"N": "network", "A": "adjacent", "L": "local", "P": "physical"}


def read(path):
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def techniques(text):
    def current(technique):
        successor = ATTACK.get(technique, {}).get("successor")
        return current(successor) if successor else technique

    return {current(found.replace("/", ".")) for found in TECHNIQUE.findall(text)}


def cve_rows(data):
    for path in sorted((data / "vulns/cve").glob("*.json"))[::8]:
        cna = json.loads(read(path))["containers"]["cna"]
        for score in [metric["cvssV3_1"] for metric in cna.get("metrics", []) if "cvssV3_1" in metric][:1]:
            yield path.stem, cna["descriptions"][0]["value"], score


def records(data):
    """For each folder, what its publisher wrote of each record, by the id that its case should have."""
    reports = data / "reports"
    yield "annoctr", {path.name: read(path / "linking.jsonl.gz") for path in (reports / "annoctr").iterdir()}
    yield "tram-cisa", {
        path.stem: " ".join(labels["type"] for labels in json.loads(read(path))["asets"] if labels["annots"])
        for path in (reports / "tram-cisa").iterdir()
    }
    for name in ("unit42-stix", "oasis-stix21"):
        found = {}
        for path in (reports / name).iterdir():
            bundle, stem = read(path), path.name.split(".json")[0]
            types = Counter(kind for kind, _ in {(each["type"], each["id"]) for each in json.loads(bundle)["objects"]})
            count = types["campaign"] or types["report"]
            found |= {stem if count == 1 else f"{stem}-{number + 1}": bundle for number in range(count)}
        yield name, found
    events = [each["Event"] for path in (reports / "eset-misp").iterdir() for each in json.loads(read(path))["response"]]
    yield "eset-misp", {f"misp-{event['uuid']}": json.dumps(event) for event in events}
    advisories = [json.loads(read(path)) for path in (data / "vulns/csaf").iterdir()]
    yield "csaf", {
        f"{advisory['document']['tracking']['id']}-{flaw['cve']}": flaw["scores"][0].get("cvss_v3")
        for advisory in advisories
        for flaw in advisory["vulnerabilities"]
    }
    yield "cve-table", {identifier: score for identifier, _, score in cve_rows(data)}


def record_of(identifier):
    """An id that is made from a file's name ends in a digest."""
    return re.sub(r"-[0-9a-f]{8}$", "", identifier)


def check_case(case, record):
    key, text = case["key"], case["text"]
    if isinstance(record, dict):
        assert key["attack_vector"] == VECTORS[re.search(r"AV:(.)", record["vectorString"])[1]]
        assert not re.search(r"AV:[NALP]/", text), "a vector is in the text"
        return key["severity"] == record["baseScore"]
    assert not TECHNIQUE.search(text), "a technique id is in the text"
    assert set(key.get("ttps", [])) <= techniques(record), "a keyed technique is not among the source's labels"
    for name in key.get("infrastructure", []) + key.get("malware", []):
        assert json.dumps(name)[1:-1].lower() in record.lower() or name in record, f"the source lacks {name}"
    for host in key.get("infrastructure", []):
        assert host in text.lower().replace("[.]", "."), f"the text lacks {host}"
    return True


def check(data, work):
    figure = json.loads(read(work / "trace.json"))["figures"][0]
    scores = dict(figure["cases"])
    print("| Folder | Records | Cases | Keys | Baseline |\n| --- | --- | --- | --- | --- |")
    for name, expected in records(data):
        summary = json.loads(read(work / f"{name}.json"))
        files = (work / "cases" / name).iterdir()
        cases = {case["id"]: case for case in (yaml.load(read(path), yaml.CSafeLoader) for path in files)}
        skipped = [each["id"] for each in summary["skipped"]]
        assert sorted(map(record_of, [*cases, *skipped])) == sorted(expected), f"{name}: a record is neither a case nor listed as skipped"
        assert len(cases) == summary["imported"] >= len(expected) / 2, f"{name}: too few cases"
        keyed = Counter(task for case in cases.values() for task in case["key"])
        assert keyed == summary["keyed"]
        # A publisher's score now and then differs from that of its own vector.
        assert sum(not check_case(case, expected[record_of(name)]) for name, case in cases.items()) <= len(cases) / 10
        keys = "prioritization" if "severity" in keyed else ", ".join(f"{task} {keyed[task]}" for task in sorted(keyed))
        mean = sum(scores[identifier] for identifier in cases) / len(cases)
        print(f"| {name} | {len(expected)} | {len(cases)} | {keys} | {mean:.2f} |")


if __name__ == "__main__":
    command, data, target = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    if command == "check":
        check(data, target)
    else:
        with target.open("w", encoding="utf-16", newline="") as file:
            rows = [(identifier, text, score["vectorString"]) for identifier, text, score in cve_rows(data)]
            csv.writer(file, delimiter=";").writerows([("Flaws",), (), ("ID", "Description", "Vector"), *rows])
