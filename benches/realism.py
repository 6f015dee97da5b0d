#!/usr/bin/env python3
"""Writes a sheet of excerpts of generated and of real logs for a model to tell apart, and scores its reply.

Usage: benches/realism.py sheet SUITE_DIR TELEMETRY_DIR SEED SHEET ANSWERS
       benches/realism.py score ANSWERS REPLY

SUITE_DIR is from `suite generate` without `--events`. It needs the packages in .ci/requirements.txt.
Both sides go through the same choice of excerpts, the same masks and the same container.
"""
import gzip
import json
import random
import re
import sys
import tarfile
from collections import Counter, defaultdict
from datetime import datetime, timezone
from functools import cache
from pathlib import Path
from typing import Iterator, NamedTuple

from common import HERE

sys.path.append(str(HERE.parent / ".ci"))
from telemetry_check import CHANNELS, COLLECTED, flat, json_lines, members  # noqa: E402

EXCERPTS = {"sysmon": 10, "security": 3, "powershell": 1, "conn": 2, "dns": 2, "cloudtrail": 2}
LENGTH = 8
LONGEST_VALUE = 700
START = datetime(2024, 3, 5, 10, tzinfo=timezone.utc).timestamp()
# The recordings' attacks, and the software of the laboratories that made them.
STAGED = re.compile(r"vbox|nxlog|windowsazure|guestagent|splunk|amazon\\|ec2launch|sysmon|winrshost|ansible|atomic|payload|mimikatz|"
                    r"grunt|purplesharp|seatbelt|nanodump|mordor\W|export-winevent|192\.168\.0\.[45]\b")
LABORATORY = {"domain": ["theshire", "pandalab", "azsentinel", "attackrange", "dmevals", "stratus-red-team", "stratusredteam"],
              "host": ["nashua", "newyork", "scranton", "utica", "wec"],
              "user": ["pgustavo", "sbeavers", "wardog", "pedro", "pedro-admin", "pedro.gustavo", "stevie.marie", "christophe"]}
SAYS_WHEN_OR_WHERE = {"timestamp", "UtcTime", "ts", "eventTime", "Computer"}
QUESTION = """Below are {count} excerpts of logs. Half were recorded on real systems, and half were generated. Each is {length}
consecutive events of one host or source. On both sides alike, names, addresses and dates are masked, empty fields are left out,
every value is text, long values are cut, and `time` is in seconds from the excerpt's first event.

Reply with one line for each, as in `7: real` or `8: generated`. Then say what gave the generated ones away, most telling first.
"""


class Event(NamedTuple):
    table: str
    source: str
    time: float
    fields: dict

    @property
    def kind(self) -> tuple:
        return self.table, str(self.fields.get("EventID", self.fields.get("proto")))


def seconds(text: str) -> float:
    return datetime.fromisoformat(text.removesuffix("Z")).replace(tzinfo=timezone.utc).timestamp()


def ours(suite: Path) -> Iterator[Event]:
    """The last day, which is at full density."""
    for table in EXCERPTS:
        lines = gzip.open(suite / f"logs/company-{table}.jsonl.gz", "rt", encoding="utf-8").readlines()
        since = datetime.fromtimestamp(seconds(json.loads(lines[-1])["timestamp"]) - 86_400, timezone.utc).isoformat()
        for row in json_lines(line for line in lines if line[14:] > since):
            source = row.get("Computer") or row.get("id_orig_h") or row["userIdentity_arn"]
            yield Event(table, source, seconds(row.get("UtcTime", row["timestamp"])), row)


def names_in(suite: Path) -> dict[str, list[str]]:
    assets, people = (list(json_lines(gzip.open(suite / f"logs/company-{table}.jsonl.gz"))) for table in ("assets", "directory"))
    logons = json_lines(gzip.open(suite / "logs/company-security.jsonl.gz"))
    short = next(row["SubjectDomainName"] for row in logons if row.get("SubjectUserName", "").endswith("$"))
    return {"host": [row["host"] for row in assets], "user": [row["account"] for row in people],
            "domain": [assets[0]["fqdn"].split(".")[1], short]}


def real(folder: Path) -> Iterator[Event]:
    captures = [(name, text) for name, text in members(folder, "otrf-*/*/*.zip") if name.endswith(".json")]
    for path in sorted(folder.glob("splunk-attack-data/*/*.tar.gz")):
        with tarfile.open(path) as archive:
            captures += [(path.parent.name, archive.extractfile(file).read().decode()) for file in archive if file.isfile()]
    for name, text in captures:
        for row in json_lines(text.split("\n")):
            # Some collectors keep only the second, which would hide the time between events.
            table, time = CHANNELS.get(str(row.get("Channel")).lower()), row.get("UtcTime") or row.get("TimeCreated")
            if table and time:
                own = {field.replace("GUID", "Guid"): value for field, value in row.items() if field not in COLLECTED}
                own |= {field: row[field] for field in ("EventID", "EventType") if row.get(field) not in (None, "INFO")}
                yield Event(table, f"{row['Hostname'].split('.')[0]} {name}", seconds(time), own)
    # The other recordings of Zeek saw one direction only.
    for row in json_lines(gzip.open(folder / "otrf-compound/apt29_day1/combined_zeek.log.gz")):
        if row["@stream"] in EXCERPTS:
            yield Event(row["@stream"], row["id_orig_h"], row["ts"], row)
    for path in sorted(folder.glob("cloudtrail-stratus/*.json")):
        for row in json.loads(path.read_text()):
            fields = {field.replace(".", "_"): value for field, value in flat(row).items()}
            yield Event("cloudtrail", path.name, seconds(row["eventTime"]), fields)


def shared_fields(generated: list[Event], recorded: list[Event]) -> dict[tuple, list[str]]:
    """For each kind that both have, the fields that both have. Those that only newer versions of Sysmon write are left out."""
    own, theirs, counts = defaultdict(dict), defaultdict(Counter), Counter(event.kind for event in recorded)
    for event in generated:
        own[event.kind] |= event.fields
    for event in recorded:
        theirs[event.kind].update(event.fields.keys())
    least = {kind: 0.9 * count if kind[0] == "sysmon" else 1 for kind, count in counts.items()}
    return {kind: [name for name in own[kind] if theirs[kind][name] >= least[kind] and name not in SAYS_WHEN_OR_WHERE]
            for kind in own if kind in counts}


def excerpts(events: list[Event], fields: dict, dice: random.Random) -> Iterator[list[Event]]:
    """A source is drawn first, so that one flood does not fill the sheet. No event is shown twice."""
    logs = defaultdict(lambda: defaultdict(list))
    for event in sorted(events, key=lambda event: event.time):
        if event.kind in fields:
            logs[event.table][event.source].append(event)

    @cache
    def runs(table: str, source: str) -> list[list[Event]]:
        log = [event for event in logs[table][source] if not STAGED.search(" ".join(map(str, event.fields.values())).lower())]
        return [log[at:at + LENGTH] for at in range(0, len(log) - LENGTH + 1, LENGTH)]

    for table, count in EXCERPTS.items():
        for _ in range(count):
            sources = dice.sample(list(logs[table]), len(logs[table]))
            left = next(filter(None, (runs(table, source) for source in sources)))
            yield left.pop(dice.randrange(len(left)))


class Mask:
    """Gives each name in one excerpt the next free stand-in, and moves its dates to `START`."""

    def __init__(self, names: dict[str, list[str]], first: float) -> None:
        self.kinds = {name.lower(): kind for kind, known in names.items() for name in known}
        self.names = "|".join(map(re.escape, sorted(self.kinds, key=len, reverse=True)))
        self.given, self.shift = defaultdict(dict), int(START - first)

    def number(self, kind: str, value: str) -> int:
        return self.given[kind].setdefault(value.lower(), len(self.given[kind]) + 1)

    def name(self, found: re.Match) -> str:
        kind = self.kinds[found[0].lower()]
        return "corp" if kind == "domain" else f"{kind}{self.number(kind, found[0])}"

    def address(self, found: re.Match) -> str:
        if found[0].startswith(("127.", "224.")) or found[0].endswith(".0"):
            return found[0]
        is_inside = re.match(r"10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.", found[0])
        return f"{'10.0.0' if is_inside else '203.0.113'}.{self.number('address', found[0])}"

    def date(self, found: re.Match) -> str:
        moved = datetime.fromtimestamp(seconds(found[0]) + self.shift, timezone.utc)
        return moved.isoformat(found[1] or "T")[:len(found[0])]

    def guid(self, found: re.Match) -> str:
        """Sysmon's hold the machine and a time."""
        time = int(found[2] + found[1], 16)
        time += self.shift if time else 0
        return f"{{1a2b3c4d-{time & 0xffff:04x}-{time >> 16 & 0xffff:04x}-"

    def __call__(self, event: Event, field: str) -> str:
        text = as_text(event.fields.get(field)).replace("\r\n", "\n")
        if event.table == "sysmon" and field.endswith("Guid"):
            return re.sub(r"\{\w{8}-(\w{4})-(\w{4})-", self.guid, text.lower())
        for pattern, stand_in in [
            (rf"(?i)(?<![a-z0-9])({self.names})(?![a-z0-9])", self.name),
            (r"(?i)\bcorp\.(local|com|example|test)\b", "corp.lan"),
            (r"\b(?!amazonaws\.com)[a-z0-9-]+\.(com|net|org|io|example|test)\b(?!\.\w)",
             lambda it: f"site{self.number('site', it[0])}.tld"),
            (r"(?<![\w.\\/#])(\d{1,3}\.){3}\d{1,3}(?![\w.])", self.address),
            (r"S-1-5-21(-\d+){4}", lambda it: f"S-1-5-21-1-2-3-{1100 + self.number('sid', it[0])}"),
            (r"\b20\d\d-[01]\d-[0-3]\d(?:([T ])\d\d:\d\d:\d\d)?", self.date),
            (r"\b(A[KS]IA|AIDA|AROA)[A-Z0-9]{12,}|MASKED-[\w-]+", lambda it: f"ID{self.number('id', it[0])}"),
            (r"(?<![\w.-])\d{12}(?![\w-])" if event.table == "cloudtrail" else "$^", "111122223333"),
            (r"\b[a-z]{2,6}-(gov-|iso\w?-)?(north|south|east|west|central)+-\d\w?\b", "region-1"),
        ]:
            text = re.sub(pattern, stand_in, text) if text else text
        return text[:LONGEST_VALUE]


def as_text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
    if re.fullmatch(r"\d+\.\d{6,}|[\d.]+e-\d+", text) or isinstance(value, float):
        return f"{float(text):.6f}"
    return "" if text in ("-", "null") else text.lower() if text in ("True", "False") else text


def shown(excerpt: list[Event], fields: dict, names: dict[str, list[str]]) -> Iterator[str]:
    first = excerpt[0]
    mask = Mask(names, first.time)
    for event in excerpt:
        # CloudTrail gives whole seconds.
        time = int(event.time) - int(first.time) if event.table == "cloudtrail" else event.time - first.time
        values = {"time": f"{time:.3f}"} | {field: mask(event, field) for field in fields[event.kind]}
        yield json.dumps({field: value for field, value in values.items() if value}, ensure_ascii=False, separators=(",", ":"))


def sheet(suite: str, telemetry: str, seed: str, sheet_path: str, answers_path: str) -> None:
    dice, generated, recorded = random.Random(seed), list(ours(Path(suite))), list(real(Path(telemetry)))
    fields = shared_fields(generated, recorded)
    hosts = {event.source.split()[0] for event in recorded if event.table in CHANNELS.values()}
    sides = [("generated", generated, names_in(Path(suite))), ("real", recorded, LABORATORY | {"host": [*hosts, *LABORATORY["host"]]})]
    drawn = [(side, excerpt, names) for side, events, names in sides for excerpt in excerpts(events, fields, dice)]
    dice.shuffle(drawn)
    parts, answers = [QUESTION.format(count=len(drawn), length=LENGTH)], {}
    for number, (side, excerpt, names) in enumerate(drawn, 1):
        parts.append("\n".join([f"## {number} ({excerpt[0].table})", *shown(excerpt, fields, names), ""]))
        answers[number] = {"is": side, "table": excerpt[0].table}
    Path(sheet_path).write_text("\n".join(parts), encoding="utf-8")
    Path(answers_path).write_text(json.dumps(answers, indent=1))


def score(answers_path: str, reply_path: str) -> None:
    answers = json.loads(Path(answers_path).read_text())
    said = dict(re.findall(r"(?m)^\W*(\d+)\W+(real|generated)\b", Path(reply_path).read_text(encoding="utf-8").lower()))
    if missing := [number for number in answers if number not in said]:
        sys.exit(f"{reply_path} has no line such as `7: real` for {', '.join(missing)}")
    for group in ["all", "generated", "real", *EXCERPTS]:
        marks = [said[number] == answer["is"] for number, answer in answers.items() if group in ("all", *answer.values())]
        print(f"{group:>10}: {sum(marks)} of {len(marks)} right")


if __name__ == "__main__":
    {"sheet": sheet, "score": score}[sys.argv[1]](*sys.argv[2:])
