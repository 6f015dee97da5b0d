"""Microsoft's SDKs repeat each call of a run. Theirs must be ours, and they must read from the replies what we record."""

import gzip
import json
import os
import re
import ssl
import subprocess
import sys
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from azure.identity import ClientSecretCredential
from azure.monitor.ingestion import LogsIngestionClient
from azure.monitor.query import LogsQueryClient

Json = dict[str, Any]
WORK, SECRET, RULE = Path(sys.argv[1]), "a-secret-for-loopback+/=", "dcr-" + "0" * 32
TENANT, CLIENT, WORKSPACE, PRODUCT = (f"00000000-0000-0000-0000-00000000000{digit}" for digit in "1234")
COLUMNS = {"CorrelationId": "string", "TimeGenerated": "datetime", "QueryText": "string", "ResponseCode": "int", "ResponseRowCount": "int"}
calls: list[Json] = []
scopes: dict[str, str] = {}
searches: list[list[Any]] = []


def table(columns: Json, rows: list[list[Any]]) -> Json:
    return {"tables": [{"name": "PrimaryResult", "columns": [{"name": name, "type": kind} for name, kind in columns.items()], "rows": rows}]}


class Mock(BaseHTTPRequestHandler):
    """Entra ID, the ingestion endpoint, the query API, and a product that searches once for each alert."""

    def do_GET(self) -> None:
        assert self.path == f"/{TENANT}/v2.0/.well-known/openid-configuration"
        base = f"{url}/{TENANT}/oauth2/v2.0"
        self.reply(200, {"token_endpoint": f"{base}/token", "authorization_endpoint": f"{base}/authorize", "issuer": f"{url}/{TENANT}/v2.0"})

    def do_POST(self) -> None:
        data = self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/product":
            now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f0Z")
            searches.append([f"search-{len(searches)}", now, f"SecurityEvent | where Attempt_CF == '{json.loads(data)[0]}'", 200, len(searches) or None])
            return self.reply(200, {"verdict": "benign"})
        assert len(data) < 1_000_000
        text = (gzip.decompress(data) if self.headers["content-encoding"] == "gzip" else data).decode()
        kind = self.headers["content-type"].partition(";")[0]
        body = json.loads(text) if kind == "application/json" else dict(parse_qsl(text))
        calls.append({"path": self.path, "type": kind, "scope": scopes.get(self.headers["authorization"]), "body": body})
        if self.path.endswith("/token"):
            token = f"a-token-for-loopback-{len(calls)}"
            scopes[f"Bearer {token}"] = body["scope"]
            self.reply(200, {"token_type": "Bearer", "expires_in": 3599, "access_token": token})
        elif "/streams/" in self.path:
            self.reply(204, None)
        elif PRODUCT in body["query"]:
            self.reply(200, table(COLUMNS, searches))
        else:
            self.reply(200, table({"TimeGenerated": "datetime"}, [[row[1]] for row in searches[:1]]))

    def reply(self, status: int, body: Any) -> None:
        data = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: Any) -> None:
        pass


def taken() -> tuple[list[Json], list[Json], list[Json]]:
    """The logins, uploads and queries since it was last called."""
    each = tuple([call for call in calls if part in call["path"]] for part in ("/token", "/streams/", "/query"))
    assert sum(map(len, each)) == len(calls)
    calls.clear()
    for call in each[2]:
        call["body"] = {name: value for name, value in call["body"].items() if value is not None}
        call["body"]["timespan"] = tuple(map(datetime.fromisoformat, call["body"]["timespan"].split("/")))
    return each


def joined(uploads: list[Json]) -> tuple[set[Any], list[Json]]:
    """The SDK cuts its batches elsewhere."""
    return {(call["path"], call["type"], call["scope"]) for call in uploads}, [row for call in uploads for row in call["body"]]


server, context = ThreadingHTTPServer(("127.0.0.1", 0), Mock), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(WORK / "mock.crt", WORK / "mock.key")
server.socket = context.wrap_socket(server.socket, server_side=True)
url = f"https://127.0.0.1:{server.server_port}"
threading.Thread(target=server.serve_forever, daemon=True).start()

stage = {
    "preset": "sentinel",
    "url": url,
    "rule": RULE,
    "tls": {"ca": "root.crt"},
    "oauth": {"token_url": f"{url}/{TENANT}/oauth2/v2.0/token", "client_id": CLIENT, "client_secret_env": "SECRET"},
    "query_log": {"url": url, "workspace": WORKSPACE, "product_client_id": PRODUCT},
}
subject = {"kind": "http", "tls": {"ca": "root.crt"}, "submit": {"url": f"{url}/product", "body": "[{{ index }}, {{ alert }}]"}, "result": {"verdict": "/verdict"}}
suites = [{"generate": {"investigations": 2, "events": 2000}}]
(WORK / "plan.yaml").write_text(json.dumps({"format": 1, "intended_use": "screen", "seed": "a-seed-for-sentinel", "suites": suites, "subject": subject | {"stage": stage}}))
signer = ["--key", "keys/signer.key", "--cert", "keys/signer.crt"]
subprocess.run(["huntproof", "run", "plan.yaml", "--out", "package", "--fail-on", "never", *signer], cwd=WORK, env=os.environ | {"SECRET": SECRET}, check=True)
subprocess.run(["huntproof", "verify", "package", "--trust", "keys/signer.crt"], cwd=WORK, check=True)
our_logins, our_uploads, our_queries = taken()
events = joined(our_uploads)[1]

[rule] = [each["properties"] for each in json.loads(Path("examples/sentinel.json").read_text())["resources"] if each.get("kind") == "Direct"]
[(stream, declared)] = rule["streamDeclarations"].items()
trust = {"connection_verify": str(WORK / "root.crt")}
credential = ClientSecretCredential(TENANT, CLIENT, SECRET, authority=url, disable_instance_discovery=True, **trust)
reader = LogsQueryClient(credential, endpoint=url, **trust)
read = [reader.query_workspace(WORKSPACE, call["body"]["query"], timespan=call["body"]["timespan"]) for call in our_queries]
LogsIngestionClient(url, credential, **trust).upload(RULE, stream, events)
their_logins, their_uploads, their_queries = taken()

for login in their_logins:
    # This asks for claims that only the SDK's cache of tokens uses.
    login["body"].pop("client_info", None)
assert our_logins == their_logins and len(our_logins) == 2, (our_logins, their_logins)
assert joined(our_uploads) == joined(their_uploads) and events
assert our_queries == their_queries, (our_queries, their_queries)

ledger = [json.loads(line) for line in (WORK / "package/data/ledger.jsonl").read_text().split("\n") if line]
[page] = [entry["body"] for entry in ledger if entry["kind"] == "query_log"]
recorded = [[each["id"], datetime.fromisoformat(each["at"]), each["text"], each["status"], each["row_count"]] for each in page["searches"]]
assert recorded == [list(row) for row in read[-1].tables[0].rows] and recorded and "incomplete" not in page

# The rule must declare what we send, and read only fields that its sources have.
assert all(list(event) == [column["name"] for column in declared["columns"]] for event in events)
text = re.sub("#.*", "", Path("storylines/columns.yaml").read_text())
columns = {name: set(re.findall(r"\w+", listed)) | {"event_id"} for name, listed in re.findall(r"(\w+): \[([^\]]*)\]", text)}
for flow in rule["dataFlows"][1:]:
    _, where, project = flow["transformKql"].split(" | ")
    known = set().union(*(columns[source] for source in re.findall(r"'(\w+)'", where)))
    assert set(re.findall(r"\bEvent\.(\w+)", project)) <= known, flow["outputStream"]
print(f"Microsoft's SDKs made our {len(our_logins)} logins, {len(our_queries)} queries and upload of {len(events)} events")
