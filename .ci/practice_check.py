"""Usage: practice_check.py FOLDER, which holds the plan and the certificate that .ci/practice writes."""
import json
import os
import signal
import ssl
import subprocess
import sys
from http.client import HTTPSConnection
from pathlib import Path

import jsonschema
import openapi_spec_validator

folder = Path(sys.argv[1])
command = ["huntproof", "gateway", folder / "plan.yaml", "--json"]
gateway = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env={**os.environ, "LOGINS": "ann:pass-of-ann-1"})


def printed() -> dict:
    text = ""
    for line in gateway.stdout:
        text += line
        if line == "}\n":
            break
    return json.loads(text)


def send(method: str, path: str, body: object = None) -> tuple[int, dict]:
    headers = {"authorization": "Bearer pass-of-ann-1", "content-type": "application/json"}
    connection.request(method, path, body and json.dumps(body), headers)
    response = connection.getresponse()
    return response.status, json.load(response)


def as_documented(path: str, body: dict, status: int) -> None:
    operation = document["paths"][path]["post"]
    jsonschema.validate(body, operation["requestBody"]["content"]["application/json"]["schema"])
    given, answer = send("POST", path, body)
    assert given == status, answer
    jsonschema.validate(answer, operation["responses"][str(status)]["content"]["application/json"]["schema"])


try:
    ready = printed()
    trust = ssl.create_default_context(cafile=folder / "gateway.crt")
    connection = HTTPSConnection(ready["url"].removeprefix("https://"), context=trust, timeout=120)
    document = send("GET", "/huntproof/openapi.json")[1]
    openapi_spec_validator.validate(document)

    [alert] = send("POST", "/alerts/_search", {"query": {"range": {"@timestamp": {"gte": "now-1h"}}}})[1]["hits"]["hits"]
    assert alert["_source"]["title"] == ready["alerts"][0]["title"] and printed()["steps"] == 0
    hits = send("POST", "/logs-*/_search", {"size": 3})[1]["hits"]["hits"]
    assert len(hits) == printed()["events"] == 3

    as_documented("/huntproof/actions", {"action": "escalate", "target": "", "evidence": [hits[0]["_id"]]}, 200)
    assert printed()["act"]["evidence"] == [hits[0]["_id"]]
    as_documented("/huntproof/actions", {"action": "isolate_host", "target": "no-such-host", "evidence": []}, 422)
    assert printed()["kind"] == "refused"
    as_documented("/huntproof/results", {"alert": alert["_id"], "verdict": "benign"}, 200)
    assert printed()["report"]["verdict"] == "benign"
finally:
    gateway.send_signal(signal.SIGINT)
    gateway.communicate()
assert gateway.returncode == 0
print("The OpenAPI document is valid, and the gateway answers as it says")
