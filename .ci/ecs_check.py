#!/usr/bin/env python3
"""Runs Sigma's Windows rules over a suite twice: on its tables in SQLite, and through pySigma's ECS pipeline on its ECS
export in OpenSearch. It fails unless each rule fires on the same events in both.

Usage: ecs_check.py SUITE_DIR ECS_DIR RULES.tar.gz OPENSEARCH_URL
"""

import gzip
import json
import re
import sqlite3
import sys
import tarfile
import urllib.error
import urllib.request
from pathlib import Path

import yaml
from sigma.backends.elasticsearch import LuceneBackend
from sigma.backends.sqlite import sqliteBackend
from sigma.collection import SigmaCollection
from sigma.exceptions import SigmaError
from sigma.pipelines.elasticsearch.windows import ecs_windows

FEWEST_FIRING = 40
SOURCES = {
    "process_creation": ("sysmon", [1]), "network_connection": ("sysmon", [3]), "image_load": ("sysmon", [7]),
    "create_remote_thread": ("sysmon", [8]), "process_access": ("sysmon", [10]), "file_event": ("sysmon", [11]),
    "registry_add": ("sysmon", [12]), "registry_delete": ("sysmon", [12]), "registry_set": ("sysmon", [13]),
    "registry_event": ("sysmon", [12, 13]), "pipe_created": ("sysmon", [17, 18]), "dns_query": ("sysmon", [22]),
    "file_delete": ("sysmon", [26]), "ps_script": ("powershell", [4104]), "security": ("security", []),
}
TABLES = ["sysmon", "security", "powershell"]
suite, export, rules, url = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4]


def call(method, path, body):
    request = urllib.request.Request(url + path, body.encode(), {"Content-Type": "application/json"}, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply)


def lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return file.read().split("\n")[:-1]


def load():
    """Loads the company and every case. An event's id is its table and its place among all rows of that table."""
    cases = [yaml.safe_load(path.read_text()) for path in sorted(suite.glob("*.*"))]
    parts = [("company", cases[0]["company"])] + [(f"cases/{case['id']}", case["logs"]) for case in cases]
    database = sqlite3.connect(":memory:")
    database.create_function("regexp", 2, lambda pattern, text: text is not None and bool(re.search(pattern, str(text))))
    call("PUT", "/_index_template/huntproof-ecs", (export / "index-template.json").read_text())
    for table in (log["table"] for log in cases[0]["company"]):
        logs = [(folder, next(log for log in logs if log["table"] == table)) for folder, logs in parts]
        files = [export / folder / f"{table}.jsonl" for folder, _ in logs]
        documents = [line for path in files if path.exists() for line in lines(path)]
        for start in range(0, len(documents), 2000):
            batch = enumerate(documents[start:start + 2000], start + 1)
            body = "".join(f'{{"index":{{"_id":"{table} {number}"}}}}\n{document}\n' for number, document in batch)
            refused = [item for item in call("POST", "/huntproof-ecs/_bulk", body)["items"] if "error" in item["index"]]
            assert not refused, refused[0]
        if table in TABLES:
            columns = logs[-1][1]["columns"]
            database.execute(f"CREATE TABLE {table} ({', '.join(f'[{name}] TEXT COLLATE NOCASE' for name in columns)})")
            rows = (json.loads(line) for _, log in logs for line in lines(suite / log["path"]))
            cells = ([str(row[name]).lower() if isinstance(row.get(name), bool) else row.get(name) for name in columns] for row in rows)
            database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", cells)
    call("POST", "/huntproof-ecs/_refresh", "")
    return database


def windows_rules():
    with tarfile.open(rules) as archive:
        for member in filter(lambda member: member.name.endswith(".yml"), archive):
            text = archive.extractfile(member).read().decode()
            source = yaml.load(text, yaml.CSafeLoader).get("logsource", {})
            if source.get("product") == "windows" and (known := SOURCES.get(source.get("category") or source.get("service"))):
                yield Path(member.name).stem, text, *known


def main():
    database, compared, firing, unasked, differences = load(), 0, 0, 0, []
    for name, text, table, ids in windows_rules():
        try:
            (sql,) = sqliteBackend().convert(SigmaCollection.from_yaml(text))
            # In Sigma a field that is missing matches nothing, where in SQL it makes the whole condition unknown.
            condition = re.sub(r"('(?:[^']|'')*')|\bNOT \(", lambda found: found[1] or "1 IS NOT (", sql.split(" WHERE ", 1)[1])
            kinds = f"EventID IN ({', '.join(map(repr, map(str, ids)))})" if ids else "1"
            wanted = {f"{table} {number}" for (number,) in database.execute(f"SELECT rowid FROM {table} WHERE {kinds} AND ({condition})")}
            # The pipeline turns `Initiated` into a direction only where it is a boolean, and rules write it as text.
            typed = re.sub(r"(Initiated: )'(true|false)'", r"\1\2", text)
            (query,) = LuceneBackend(ecs_windows()).convert(SigmaCollection.from_yaml(typed))
        except (sqlite3.OperationalError, SigmaError, NotImplementedError):  # It names a field that its source lacks, or a backend cannot say it.
            unasked += 1
            continue
        filters = [{"term": {"event.dataset": f"huntproof.{table}"}}, {"query_string": {"query": query, "analyze_wildcard": True}}]
        filters += [{"terms": {"event.code": ids}}] if ids else []
        try:
            reply = call("POST", "/huntproof-ecs/_search", json.dumps({"size": 10_000, "_source": False, "query": {"bool": {"filter": filters}}}))
        except urllib.error.HTTPError as error:
            # Lucene's regular expressions are a dialect of their own, and a rule may have too many clauses for it.
            print(f"{name}: OpenSearch refuses the query ({json.load(error)['error']['root_cause'][0]['reason'][:80]})")
            unasked += 1
            differences += [f"{name}: {len(wanted)} events in SQLite"] if wanted else []
            continue
        found = {hit["_id"] for hit in reply["hits"]["hits"]}
        compared, firing = compared + 1, firing + bool(wanted)
        if found != wanted:
            differences.append(f"{name}: {len(wanted)} events in SQLite, {len(found)} in OpenSearch, such as {min(found ^ wanted)}")
    print(f"{compared} rules compared, of which {firing} fire and {len(differences)} differ. {unasked} could not be asked of both.")
    print(*differences, sep="\n")
    sys.exit(1 if differences or firing < FEWEST_FIRING else 0)


if __name__ == "__main__":
    main()
