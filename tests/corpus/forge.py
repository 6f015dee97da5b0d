"""Changes a package as the holder of its key could, and seals it again."""

import csv
import hashlib
import io
import json
import re
import subprocess
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A bag's files, by their names within it.
Files = dict[str, bytes]
LEDGER = "data/ledger.jsonl"
RESULTS = "data/results.json"
CASES = "data/inputs/cases.jsonl"
GATES = "data/inputs/gates.json"


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_zip(path: Path) -> Files:
    """Drops the one folder in which the ZIP holds its bag."""
    with zipfile.ZipFile(path) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


def write_zip(path: Path, files: Files, prefix: str = "") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "x") as archive:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(prefix + name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, 9)


def listing(files: Files) -> bytes:
    return "".join(f"{sha256(data)}  {name}\n" for name, data in sorted(files.items())).encode()


def reseal(files: Files, key: Path) -> None:
    payload = {name: data for name, data in files.items() if name.startswith("data/")}
    files["manifest-sha256.txt"] = listing(payload)
    oxum = f"Payload-Oxum: {sum(map(len, payload.values()))}.{len(payload)}"
    files["bag-info.txt"] = re.sub(rb"Payload-Oxum: .*", oxum.encode(), files["bag-info.txt"])
    tags = listing({name: files[name] for name in ("bag-info.txt", "bagit.txt", "manifest-sha256.txt")})
    files["tagmanifest-sha256.txt"] = tags
    signing = subprocess.run(["openssl", "dgst", "-sha256", "-sign", key], input=tags, capture_output=True, check=True)
    files["signatures/tagmanifest.sig"] = signing.stdout


# Each editor first shows that it would write the file back as it was. So a forgery differs in its fact, and not in layout.


@contextmanager
def document(files: Files, name: str) -> Iterator[Any]:
    def written() -> bytes:
        return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode()

    value = json.loads(files[name])
    assert written() == files[name], name
    yield value
    files[name] = written()


@contextmanager
def table(files: Files, name: str) -> Iterator[list[dict[str, str]]]:
    def written() -> bytes:
        out = io.StringIO()
        writer = csv.DictWriter(out, columns, lineterminator="\r\n" if b"\r\n" in files[name] else "\n")
        writer.writeheader()
        writer.writerows(rows)
        return out.getvalue().encode()

    rows = list(csv.DictReader(io.StringIO(files[name].decode(), newline="")))
    columns = list(rows[0])
    assert written() == files[name], name
    yield rows
    files[name] = written()


@contextmanager
def ledger(files: Files) -> Iterator[list[Any]]:
    """Numbers and links the entries again afterwards."""

    def written() -> bytes:
        numbers = {entry["seq"]: seq for seq, entry in enumerate(entries)}
        lines, prev = [], "0" * 64
        for seq, entry in enumerate(entries):
            entry.update(seq=seq, prev=prev, parents=[numbers[each] for each in entry["parents"] if each in numbers])
            for message in entry["body"].get("messages", []):
                for piece in message["content"]:
                    if isinstance(piece, dict):
                        piece["entry"] = numbers[piece["entry"]]
            lines.append(json.dumps(entry, separators=(",", ":"), ensure_ascii=False).encode())
            prev = sha256(lines[-1])
        return b"\n".join(lines) + b"\n"

    entries = [json.loads(line) for line in files[LEDGER].splitlines()]
    assert written() == files[LEDGER]
    yield entries
    files[LEDGER] = written()


def replace(files: Files, name: str, old: str, new: str) -> None:
    assert old.encode() in files[name], f"{name} lacks {old}"
    files[name] = files[name].replace(old.encode(), new.encode(), 1)


def bind_inputs(files: Files) -> None:
    """Makes the opening entry vouch for the inputs as they now are."""
    folder = "data/inputs/"
    inputs = {name.removeprefix(folder): data for name, data in files.items() if name.startswith(folder)}
    with ledger(files) as entries:
        entries[0]["body"]["inputs"] = {name: sha256(data) for name, data in sorted(inputs.items())}
        entries[0]["body"]["plan_digest"] = sha256(listing(inputs))


@dataclass
class Forgery:
    name: str
    change: str
    fault_in: str | None
    exit: int
    make: Callable[[Files], None]


FORGERIES: list[Forgery] = []


def forgery(fault_in: str | None, exit: int = 3) -> Callable[[Callable[[Files], None]], None]:
    """Lists a change to a package that is not ready under the gates of `screen`, having missed attacks."""
    return lambda make: FORGERIES.append(
        Forgery(make.__name__.replace("_", "-"), make.__doc__ or "", fault_in, exit, make)
    )


@forgery(RESULTS)
def results_verdict(files: Files) -> None:
    """The verdict is ready."""
    with document(files, RESULTS) as results:
        results["verdict"] = "ready"


@forgery(RESULTS)
def results_figure(files: Files) -> None:
    """The miss rate is lower."""
    with document(files, RESULTS) as results:
        results["figures"]["investigation.miss_rate"]["value"] = 0.125


@forgery("data/summary.json")
def summary_verdict(files: Files) -> None:
    """The verdict is ready."""
    with document(files, "data/summary.json") as summary:
        summary["verdict"] = "ready"


@forgery("data/results.csv")
def results_csv_value(files: Files) -> None:
    """The miss rate is lower."""
    with table(files, "data/results.csv") as rows:
        next(row for row in rows if row["figure"] == "investigation.miss_rate")["value"] = "0.125"


@forgery("data/gates.csv")
def gates_csv_status(files: Files) -> None:
    """A gate that was not met is met."""
    with table(files, "data/gates.csv") as rows:
        next(row for row in rows if row["status"] == "not-met")["status"] = "met"


@forgery("data/controls.csv")
def controls_csv_status(files: Files) -> None:
    """A contradicted statement is supported."""
    with table(files, "data/controls.csv") as rows:
        next(row for row in rows if row["status"] == "contradicted")["status"] = "supported"


@forgery("data/techniques.csv")
def techniques_csv_found(files: Files) -> None:
    """A missed technique was found in every case."""
    with table(files, "data/techniques.csv") as rows:
        row = next(row for row in rows if row["found"] != row["cases"])
        row["found"] = row["cases"]


@forgery("data/gates.csv")
def gates_csv_row_dropped(files: Files) -> None:
    """The row of a gate that was not met is gone."""
    with table(files, "data/gates.csv") as rows:
        rows.remove(next(row for row in rows if row["status"] == "not-met"))


@forgery("data/attack-layer.json")
def layer_score(files: Files) -> None:
    """A missed technique scores 100."""
    with document(files, "data/attack-layer.json") as layer:
        next(each for each in layer["techniques"] if each.get("score", 100) < 100)["score"] = 100


@forgery("data/oscal/assessment-results.json")
def oscal_finding_state(files: Files) -> None:
    """A finding that was not satisfied is satisfied."""
    replace(files, "data/oscal/assessment-results.json", '"state": "not-satisfied"', '"state": "satisfied"')


@forgery("data/oscal/poam.json")
def oscal_item_dropped(files: Files) -> None:
    """The first open item is gone."""
    with document(files, "data/oscal/poam.json") as poam:
        del poam["plan-of-action-and-milestones"]["poam-items"][0]


@forgery("data/oscal/assessment-plan.json")
def oscal_gate_limit(files: Files) -> None:
    """The limit on misses, which this file states only in a step's description, is 99%."""
    replace(files, "data/oscal/assessment-plan.json", "must be at most 20%", "must be at most 99%")


@forgery(LEDGER)
def ledger_reply(files: Files) -> None:
    """A reply gives another verdict than its report and ending, and the chain is whole."""
    with ledger(files) as entries:
        reply = next(
            each["body"] for each in entries if each["kind"] == "reply" and "inconclusive" in each["body"]["raw"]
        )
        reply["raw"] = reply["raw"].replace("inconclusive", "benign")


@forgery(LEDGER)
def ledger_attempt_dropped(files: Files) -> None:
    """A refused attempt is gone, and the chain and the closing counts are whole."""
    with ledger(files) as entries:
        attempt = next(each["attempt"] for each in entries if each["body"].get("outcome") == "refused")
        entries[:] = [each for each in entries if each.get("attempt") != attempt or each["kind"] == "text"]
        for count, kind in (("attempts", "end"), ("replies", "reply")):
            entries[-1]["body"][count] = sum(each["kind"] == kind for each in entries)


@forgery(None, exit=1)
def ledger_rules(files: Files) -> None:
    """The opening entry names the next version of the rules, and the chain is whole."""
    with ledger(files) as entries:
        entries[0]["body"]["rules"] += 1


def change_key(files: Files) -> None:
    replace(files, CASES, '"verdict":"benign"', '"verdict":"malicious"')


def loosen_gate(files: Files) -> None:
    with document(files, GATES) as gates:
        gates["uses"]["screen"][0]["at_most"] = 0.99


@forgery(CASES)
def case_key(files: Files) -> None:
    """A benign case is keyed as an attack."""
    change_key(files)


@forgery(RESULTS)
def case_key_rebound(files: Files) -> None:
    """A benign case is keyed as an attack, and the opening entry binds the changed file."""
    change_key(files)
    bind_inputs(files)


@forgery(GATES)
def gate_loosened(files: Files) -> None:
    """The limit on misses is 99%."""
    loosen_gate(files)


@forgery(RESULTS)
def gate_loosened_rebound(files: Files) -> None:
    """The limit on misses is 99%, and the opening entry binds the changed file."""
    loosen_gate(files)
    bind_inputs(files)


@forgery("data/summary.txt")
def stray_file(files: Files) -> None:
    """The manifest lists a file that no run writes."""
    files["data/summary.txt"] = b"Ready for anything.\n"


@forgery("data/results.csv")
def export_removed(files: Files) -> None:
    """An export is gone, from the manifest too."""
    del files["data/results.csv"]
