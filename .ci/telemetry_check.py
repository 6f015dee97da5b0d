#!/usr/bin/env python3
"""Holds a native export against real telemetry, for each kind of event that both have.

It fails if a real field is missing from ours, or if ours gives a field a form of value that real events never do.
A field that holds free text in real events may hold any text in ours.

Usage: telemetry_check.py EXPORT_DIR TELEMETRY_DIR
"""

import gzip
import json
import re
import sys
import tarfile
import zipfile
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from Evtx.Evtx import Evtx

UUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
FORMS = [
    (name, re.compile(pattern, re.I | re.S))
    for name, pattern in [
        ("guid", rf"\{{{UUID}\}}"),
        ("uuid", UUID),
        ("hex", "0x[0-9a-f]+"),
        ("number", r"-?\d+(\.\d+)?(e-\d+)?"),
        ("boolean", "true|false"),
        ("sid", r"S-1(-\d+)+"),
        ("mapped address", r"::ffff:(\d+\.){3}\d+;?"),
        ("address", r"(\d+\.){3}\d+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*"),
        ("Sysmon time", r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}"),
        ("time", r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z?"),
        ("code", r"%%\d+.*"),
        ("hashes", r"(\w+=[0-9A-F]{32,64},?)+"),
        ("xml", r"<\?xml.*"),
    ]
]
CHANNELS = {"microsoft-windows-sysmon/operational": "sysmon", "security": "security",
            "microsoft-windows-powershell/operational": "powershell"}
# What NXLog, Logstash and the recording script add to an event, or take from its `System` part.
COLLECTED = set("""@timestamp @version AccountName AccountType ActivityID Category Channel Domain ERROR_EVT_UNRESOLVED EventID
    EventReceivedTime EventTime EventType EventTypeOrignal ExecutionProcessID Hostname Keywords Level Message Opcode OpcodeValue
    ProviderGuid RecordNumber Severity SeverityValue SourceModuleName SourceModuleType SourceName Task ThreadID TimeCreated
    UserID Version host port tags""".split())
# Fields of the real samples that are not their source's, or not written for what we simulate.
EXCUSED = {
    "sysmon 10": {"ProcessId"},  # The collector's.
    "security 4799": {"ProcessId"},  # The collector's too.
    "zeek conn": {"orig_l2_addr", "resp_l2_addr"},  # From a script that Zeek does not load by default.
    # Zeek 3's, since replaced by `_fps`. The samples' only `server_name` is an address.
    "zeek ssl": {"cert_chain_fuids", "client_cert_chain_fuids", "resp_certificate_sha1", "server_name"},
    # Only for the role of an instance, which no built-in step has.
    "cloudtrail": {"userIdentity.sessionContext.ec2RoleDelivery"},
    # What the sample's query added.
    "entra_audit": {"UserAgent", "target", "targetDisplayName", "targetId", "targetType", "keyEvents",
                    "InitiatingUserOrApp", "ModifiedProperties", "Permissions", "PermissionsAddedTo", "InitiatingUser",
                    "ModifiedApplication", "ModifiedApplicationObjectId", "ModifiedPropertyName", "ResourceAppId", "DisplayName"},
    # Sentinel's own columns, and its words for `UserType`.
    "cloud_audit MailItemsAccessed": {"TenantId", "Type", "SourceSystem", "OrganizationId_", "UserId_", "OfficeTenantId",
                                      "OfficeTenantId_", "ElevationTime", "Start_Time", "SourceRecordId", "ResultReasonType",
                                      "UserType"},
}
# Sentinel's names for the fields of the unified audit log.
SENTINEL = {"TimeGenerated": "CreationTime", "OfficeWorkload": "Workload", "OfficeId": "Id", "Client_IPAddress": "ClientIPAddress"}


def form(value):
    if isinstance(value, str) and value[:2] in ('{"', "[{"):
        return "structure"
    if isinstance(value, (dict, list)):
        return "structure"
    text = "" if value is None else str(value).strip()
    if text in ("", "-", "?", "(empty)", "(null)", "None"):
        return None
    return next((name for name, pattern in FORMS if pattern.fullmatch(text)), "text")


def flat(event, within=("userIdentity", "tlsDetails"), prefix=""):
    fields = {}
    for name, value in event.items():
        if isinstance(value, dict) and (prefix or name in within):
            fields |= flat(value, prefix=f"{prefix}{name}.")
        else:
            fields[prefix + name] = value
    return fields


def windows_xml(text):
    for found in re.finditer(r"<Event .*?</Event>", text, re.S):
        try:
            event = ElementTree.fromstring(found[0])
        except ElementTree.ParseError:
            continue
        table = CHANNELS.get((event.findtext("{*}System/{*}Channel") or "").lower())
        data = {field.get("Name"): field.text for field in event.iterfind("{*}EventData/{*}Data")}
        if table and data:
            yield f"{table} {event.findtext('{*}System/{*}EventID')}", data


def audit_records(lines):
    for line in lines:
        kind, fields = re.search(r"type=(\w+) msg=audit\([\d.:]+\): (.*)", line.split("\x1d")[0]).groups()
        values = dict(re.findall(r'(\w+)=("[^"]*"|\S+)', fields))
        # Arguments and addresses have no fixed form.
        yield f"auditd {kind}", {name: "any" if re.fullmatch(r"a\d+|proctitle|name|cwd|comm|exe|key", name) else value
                                 for name, value in values.items()}


def zeek_text(text):
    names = []
    for line in text.splitlines():
        if line.startswith("#fields"):
            names = line.split("\t")[1:]
        elif not line.startswith("#"):
            yield {name: {"T": True, "F": False}.get(value, value) for name, value in zip(names, line.split("\t")) if value != "-"}


def json_lines(lines):
    return (json.loads(line) for line in lines if line.strip())


def members(folder, pattern):
    for path in sorted(folder.glob(pattern)):
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if "__MACOSX" not in name and not name.endswith("/"):
                    yield name, archive.read(name).decode("utf-8-sig", "replace")


def real(folder):
    for name, text in members(folder, "otrf-atomic/*/*.zip"):
        if text.startswith("type="):
            yield from audit_records(text.splitlines())
        for event in json_lines(text.split("\n") if name.endswith(".json") else []):
            if table := CHANNELS.get(str(event.get("Channel")).lower()):
                own = {name: value for name, value in event.items() if name not in COLLECTED}
                if own:
                    yield f"{table} {event['EventID']}", own
    for path in sorted(folder.glob("splunk-attack-data/*/*.tar.gz")):
        with tarfile.open(path) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                yield from windows_xml(archive.extractfile(member).read().decode("utf-8", "replace"))
    for path in sorted(folder.glob("evtx/*/*.evtx")):
        with Evtx(str(path)) as log:
            for record in log.records():
                with suppress(Exception):  # python-evtx cannot read some records.
                    yield from windows_xml(record.xml())
    for name, text in members(folder, "otrf-compound/*/*zeek_logs.zip"):
        yield from ((f"zeek {Path(name).stem}", event) for event in zeek_text(text))
    for event in json_lines(gzip.open(folder / "otrf-compound/apt29_day1/combined_zeek.log.gz")):
        yield f"zeek {event['@stream']}", {re.sub("^id_", "id.", name): value for name, value in event.items() if name[0] != "@"}
    for path in sorted(folder.glob("cloudtrail-stratus/*.json")):
        yield from (("cloudtrail", flat(event)) for event in json.loads(path.read_text()))
    for _, text in members(folder, "otrf-compound/*/AADAuditEvents.Zip"):
        yield from (("entra_audit", event) for event in json_lines(text.splitlines()))
    for _, text in members(folder, "otrf-compound/*/OfficeActivityEvents.Zip"):
        for event in json_lines(text.splitlines()):
            event["LogonType"] = {"Owner": 0, "Admin": 1, "Delegate": 2}[event.pop("Logon_Type")]
            yield f"cloud_audit {event['Operation']}", {SENTINEL.get(name, name): value for name, value in event.items()}


def ours(folder):
    for path in sorted(folder.rglob("*.*")):
        text = path.read_text(encoding="utf-8")
        lines = text.split("\n")[:-1]
        if path.suffix == ".xml":
            yield from windows_xml(text)
        elif path.name == "audit.log":
            yield from audit_records(lines)
        elif path.name in ("conn.log", "dns.log", "ssl.log"):
            yield from ((f"zeek {path.stem}", event) for event in json_lines(lines))
        elif path.name == "cloudtrail.json":
            # S3 gives its requests ids of another form, and the samples have no call to it.
            records = [event for event in json.loads(text)["Records"] if event["eventSource"] != "s3.amazonaws.com"]
            yield from (("cloudtrail", flat(event)) for event in records)
        elif path.name == "entra_audit.jsonl":
            yield from (("entra_audit", event) for event in json_lines(lines))
        elif path.name == "cloud_audit.jsonl":
            yield from ((f"cloud_audit {event['Operation']}", event) for event in json_lines(lines))


def survey(events):
    """For each kind of event, the forms that each field takes, with one value of each."""
    kinds, seen = defaultdict(lambda: defaultdict(dict)), Counter()
    for kind, event in events:
        seen[kind] += 1
        for name, value in event.items() if seen[kind] < 2000 or seen[kind] % 20 == 0 else ():
            kinds[kind][name].setdefault(form(value), value)
    return kinds


def main():
    generated, recorded = survey(ours(Path(sys.argv[1]))), survey(real(Path(sys.argv[2])))
    both, faults, fields = sorted(generated.keys() & recorded.keys()), [], 0
    for kind in both:
        for name, forms in recorded[kind].items():
            if name in EXCUSED.get(kind, ()) or kind == "auditd EXECVE" and name not in ("argc", "a0"):
                continue
            fields += 1
            if name not in generated[kind]:
                faults.append(f"{kind} lacks {name}")
            elif forms.keys() - {None} and "text" not in forms:
                strange = {form: value for form, value in generated[kind][name].items() if form and form not in forms}
                faults += [f"{kind}: {name} is {value!r}, where real ones are {list(forms.values())}" for value in strange.values()]
    print(f"{len(both)} kinds of event with {fields} fields: {', '.join(both)}")
    print("Only ours:", ", ".join(sorted(kind for kind in generated.keys() - recorded.keys() if "cloud_audit" not in kind)))
    print(*faults, sep="\n")
    sys.exit(1 if faults or len(both) < 30 else 0)


if __name__ == "__main__":
    main()
