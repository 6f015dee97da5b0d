"""Usage: oscal_check.py REFERENCE [--sabotage] PACKAGE_OR_OSCAL_FILE...

Checks OSCAL with NIST's schemas and compliance-trestle, and a package's layer with mitreattack-python. In a package, every
id must be in the catalogues, and every satisfied finding must have its attestation in the plan. With --sabotage, it also
damages the last package in one way after another, and requires the check for that damage to notice.
"""

import contextlib
import copy
import csv
import gzip
import io
import json
import logging
import sys
import tempfile
from pathlib import Path

import jsonschema
import regex
from mitreattack.navlayers.core import Layer
from trestle.common.err import TrestleError
from trestle.core import parser
from trestle.core.validator_factory import validator_factory

AP, AR, POAM = "assessment-plan", "assessment-results", "plan-of-action-and-milestones"
NAMES = {AP: AP, AR: AR, POAM: "poam"}
# How many subcategories each category of the AI RMF 1.0 has.
AI_RMF = {"GOVERN": (7, 3, 2, 3, 2, 2), "MAP": (6, 3, 5, 2, 2), "MEASURE": (3, 13, 3, 3), "MANAGE": (4, 4, 2, 3)}
reference = Path(sys.argv[1])


def load(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def objects(value):
    """Every JSON object within the value."""
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(inner)


def fields(value, *names):
    return [each[name] for each in objects(value) for name in names if name in each]


def props(value, name):
    return [each["value"] for each in objects(value) if each.get("name") == name and "value" in each]


def documents(package):
    return [(model, package[model]) for model in NAMES if model in package]


def pattern(validator, wanted, instance, schema):
    # NIST's patterns use \p{...}, which Python's own module lacks.
    if isinstance(instance, str) and not regex.search(wanted, instance):
        yield jsonschema.ValidationError(f"{instance!r} does not match {wanted}")


def schemas(package):
    validator = jsonschema.validators.extend(jsonschema.Draft7Validator, {"pattern": pattern})
    for model, document in documents(package):
        schema = load(reference / f"oscal/oscal_{NAMES[model]}_schema.json")
        for error in validator(schema).iter_errors({model: document}):
            yield f"{model} at {error.json_path}: {error.message[:200]}"


def trestle(package):
    """What `trestle import` does. It lets a link lead nowhere, which `links` does not."""
    for model, document in documents(package):
        try:
            parsed = parser.parse_dict(document, parser.to_full_model_name(model))
        except (TrestleError, ValueError) as error:
            yield f"{model}: {str(error)[:300]}"
            continue
        with tempfile.TemporaryDirectory() as root:
            if not ALL.model_is_valid(parsed, True, Path(root)):
                yield f"{model}: {ALL.error_msg()}"


def links(package):
    for model, document in documents(package):
        known = set(fields(document, "uuid")) | set(fields(package.get(AP) if model == AR else None, "uuid"))
        linked = fields(document, "observation-uuid", "risk-uuid", "subject-uuid", "activity-uuid", "component-uuid")
        linked += [href[1:] for href in fields(document, "href") if href.startswith("#")]
        yield from (f"{model}: nothing has the UUID {each}" for each in linked if each not in known)


def ids(package):
    with open(reference / "nist/csf-2.0-subcategories.tsv", encoding="utf-8") as table:
        outcomes = [row["id"] for row in csv.DictReader(table, delimiter="\t")]
    # NIST's OSCAL edition of the CSF names each outcome's statement so.
    known = {*outcomes, *(f"{each}_statement" for each in outcomes)}
    for function, counts in AI_RMF.items():
        for category, count in enumerate(counts, 1):
            known |= {f"{function}_{category}.{number + 1}{part}" for number in range(count) for part in ("", "_ovw")}
    catalogues = [load(path) for path in (reference / "nist").glob("*.json")]
    known |= set(fields(catalogues, "id")) | set(fields(package["frameworks"], "id"))
    known.update(*fields(package["frameworks"], "parameters"))
    oscal = [document for _, document in documents(package)]
    controls = package["results"]["controls"]
    used = fields(oscal, "control-id", "objective-id", "target-id") + props(oscal, "statement") + props(oscal, "param-id")
    used += [name for control in controls for name in [control["id"], *control.get("parameters", {})]]
    yield from (f"{each} is in no catalogue" for each in set(used) - known)
    mapped = {control["id"]: set(control.get("parameters", {})) for control in controls}
    for part in (each for each in objects(catalogues) if each.get("name") == "assessment-objective" and "prose" in each):
        if part["id"] in mapped:
            if mapped[part["id"]] != set(regex.findall(r"insert: param, (\S+)", part["prose"])):
                yield f"{part['id']} has other parameters in the catalogue"
        elif part["id"].startswith(("ca-7_", "ir-4_")):
            yield f"{part['id']} is not mapped"


def attestations(package):
    result = package[AR]["results"][0]
    controls = {control["id"]: control for control in package["results"]["controls"]}
    in_force = [each for each in package["plan"]["attestations"] if each["date"] <= result["start"][:10] and result["end"][:10] <= each["until"]]
    attested = {name for each in in_force for name in each["controls"]}
    for finding in result.get("findings", []):
        if finding["target"]["status"]["state"] == "satisfied":
            control = controls[finding["target"]["target-id"].removesuffix("_statement").removesuffix("_ovw")]
            if control["id"] not in attested:
                yield f"{control['id']} is satisfied without an attestation in force"
            if control["basis"] == "series" or any(check["status"] != "met" for check in control.get("checks", [])):
                yield f"{control['id']} is satisfied beyond the evidence"


def layer(package):
    loaded = Layer()
    # It prints what it dislikes, and goes on without it.
    with contextlib.redirect_stdout(io.StringIO()) as said:
        loaded.from_dict(copy.deepcopy(package["layer"]))
    if said.getvalue() or loaded.to_dict() is None:
        yield f"mitreattack-python says: {said.getvalue()[:300]}"
        return
    scores = {each.techniqueID: each.score for each in loaded.layer.techniques if each.score is not None}
    if scores != {each["id"]: 100 * each["found"] // each["cases"] for each in package["results"]["techniques"]}:
        yield "the scores are not those of the tested techniques"
    yield from (f"{each.techniqueID} is not in ATT&CK" for each in loaded.layer.techniques if each.techniqueID not in TECHNIQUES)


def finding(package, state):
    return next(each["target"] for each in package[AR]["results"][0]["findings"] if each["target"]["status"]["state"] == state)


SABOTAGE = [
    (schemas, "a plan with no SSP", lambda package: package[AP].pop("import-ssp")),
    (schemas, "a third state", lambda package: finding(package, "satisfied")["status"].update(state="partial")),
    (schemas, "a POA&M with no item", lambda package: package[POAM]["poam-items"].clear()),
    (trestle, "a plan with no controls", lambda package: package[AP].pop("reviewed-controls")),
    (trestle, "results with no start", lambda package: package[AR]["results"][0].pop("start")),
    (trestle, "a UUID used twice", lambda package: package[POAM]["risks"][0].update(uuid=package[POAM]["uuid"])),
    (links, "a link to no resource", lambda package: package[AP].pop("back-matter")),
    (links, "a lost observation", lambda package: package[POAM]["observations"].pop()),
    (ids, "an invented objective", lambda package: finding(package, "satisfied").update({"target-id": "ir-4_obj.z"})),
    (ids, "an invented parameter", lambda package: package["results"]["controls"][0].update(parameters={"ca-7_odp.01": None})),
    (ids, "no statement mapped", lambda package: package["results"]["controls"].clear()),
    (attestations, "no attestation", lambda package: package["plan"]["attestations"].clear()),
    (attestations, "expired ones", lambda package: [each.update(until="2001-01-01") for each in package["plan"]["attestations"]]),
    (attestations, "a contradiction overruled", lambda package: finding(package, "not-satisfied")["status"].update(state="satisfied")),
    (layer, "an unknown domain", lambda package: package["layer"].update(domain="elsewhere")),
    (layer, "an untested technique at 0", lambda package: package["layer"]["techniques"].append({"techniqueID": "T1600", "score": 0})),
]


def read_package(folder):
    others = {"results": "results", "layer": "attack-layer", "plan": "inputs/plan", "frameworks": "inputs/frameworks"}
    package = {name: load(folder / f"data/{path}.json") for name, path in others.items()}
    return package | {model: load(folder / f"data/oscal/{name}.json")[model] for model, name in NAMES.items()}


logging.disable(logging.CRITICAL)
ALL = next(each for each in validator_factory.get_all() if type(each).__name__ == "AllValidator")
with gzip.open(reference / "attack/enterprise-attack-19.1-compact.json.gz") as bundle:
    patterns = [each for each in json.load(bundle)["objects"] if each["type"] == "attack-pattern"]
    TECHNIQUES = set(fields(patterns, "external_id"))

for path in (Path(argument) for argument in sys.argv[2:] if argument != "--sabotage"):
    package = read_package(path) if path.is_dir() else load(path)
    checks = [schemas, trestle, links] + [ids, attestations, layer] * path.is_dir()
    faults = [f"{path}: {check.__name__}: {fault}" for check in checks for fault in check(package)]
    if faults or not documents(package):
        sys.exit("\n".join(faults) or f"{path} is no assessment plan, results or POA&M")
    print(f"{path.name}: passed {', '.join(check.__name__ for check in checks)}")

for check, damage, do in SABOTAGE * ("--sabotage" in sys.argv):
    damaged = copy.deepcopy(package)
    do(damaged)
    if next(check(damaged), None) is None:
        sys.exit(f"{check.__name__} did not notice {damage}")
    print(f"{check.__name__} noticed {damage}")
