"""Splunk's collector and REST API as its reference describes them, with roles' search filters and a little of SPL.

It holds nothing back: rows have their storage fields, and a job's status has its filter. It also indexes late, and
stores one batch twice.
"""

import base64
import fnmatch
import json
import re
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

Row = dict[str, Any]
ADMIN, TOKEN, INDEX = ("admin", "an-admin-password-1"), "a-collector-token-1", "trial"
INDEXING_SECONDS = 0.15
QUOTED = r'"(?:[^"\\]|\\.)*"'


class BadSearch(Exception):
    pass


def split(spl: str) -> list[str]:
    commands, depth = [""], 0
    for piece in re.findall(rf"{QUOTED}|.", spl, re.S):
        depth += (piece == "[") - (piece == "]")
        if piece == "|" and depth == 0:
            commands.append("")
        else:
            commands[-1] += piece
    return [command.strip() for command in commands if command.strip()]


def term(text: str) -> Callable[[Row], bool]:
    found = re.fullmatch(r"([\w.]+)(::|>=|<=|!=|=|<|>)(.*)", text, re.S)
    if not found:
        return lambda row: text == "*" or text.strip('"').lower() in row.get("_raw", "").lower()
    name, sign, value = found[1], found[2], found[3].strip('"').lower()
    if sign in ("::", "=", "!="):
        return lambda row: name in row and fnmatch.fnmatchcase(row[name].lower(), value) != (sign == "!=")
    compare = {"<": float.__lt__, ">": float.__gt__, "<=": float.__le__, ">=": float.__ge__}[sign]
    return lambda row: name in row and compare(float(row[name]), float(value))


def condition(text: str) -> Callable[[Row], bool]:
    """In SPL, OR binds closer than AND."""
    tokens = re.findall(rf'[()]|(?:{QUOTED}|[^\s()"])+', text)[::-1]

    def single() -> Callable[[Row], bool]:
        token = tokens.pop()
        if token == "NOT":
            inner = single()
            return lambda row: not inner(row)
        if token != "(":
            return term(token)
        inner = every()
        tokens.pop()
        return inner

    def every() -> Callable[[Row], bool]:
        groups: list[list[Callable[[Row], bool]]] = []
        while tokens and tokens[-1] != ")":
            if tokens[-1] in ("OR", "AND") and tokens.pop() == "OR":
                groups[-1].append(single())
            else:
                groups.append([single()])
        return lambda row: all(any(test(row) for test in group) for group in groups)

    return every()


def stats(rows: list[Row], arguments: str) -> list[Row]:
    figures, _, by = arguments.partition(" by ")
    names, groups = by.replace(",", " ").split(), {} if by else {(): []}
    for row in rows:
        if all(name in row for name in names):
            groups.setdefault(tuple(row[name] for name in names), []).append(row)
    functions = {"count": len, "dc": lambda values: len(set(values)), "min": min, "max": max}
    results = []
    for key, members in groups.items():
        results.append(dict(zip(names, key)))
        for whole, function, field, alias in re.findall(r"((\w+)(?:\((\w+)\))?)(?: as (\w+))?", figures):
            values = [row.get(field) for row in members if not field or field in row]
            if values or function in ("count", "dc"):
                results[-1][alias or whole] = str(functions[function](values))
    return results


class Splunk(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.events = [{"index": index, "_raw": "not the test's", "_time": "0", "_indextime": "0"} for index in ("main", INDEX)]
        self.things: dict[str, Row] = {}
        self.jobs: dict[str, Row] = {}
        self.batches: list[list[Row]] = []
        self.filters: set[str] = set()
        self.unknown_commands: set[str] = set()
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def store(self, envelope: Row) -> None:
        raw = envelope["event"]
        found = json.loads(raw) if raw.startswith("{") else dict(re.findall(r"<Data Name='(\w+)'>([^<]*)", raw))
        fields = found | envelope["fields"] | {name: envelope[name] for name in ("index", "host", "source", "sourcetype")}
        stored = {"_raw": raw, "_time": envelope["time"], "_indextime": time.time(), "_cd": f"1:{len(self.events)}"}
        self.events.append({name: str(value) for name, value in (fields | stored | {"_bkt": "b", "splunk_server": "s"}).items()})

    def run(self, spl: str, role: Row, rows: list[Row] | None = None) -> list[Row]:
        for command in split(spl):
            name, _, arguments = command.partition(" ")
            words, inner = arguments.replace(",", " ").split(), re.search(r"\[(.*)\]", arguments, re.S)
            if name == "search":
                if inner:
                    each = (" ".join(f'{key}="{value}"' for key, value in row.items() if key[0] != "_") for row in self.run(inner[1], role))
                    arguments = arguments.replace(inner[0], "(" + (" OR ".join(f"({terms})" for terms in each) or "NOT *") + ")")
                if rows is None:
                    indexed = (row for row in self.events if float(row["_indextime"]) < time.time() - INDEXING_SECONDS)
                    allowed = condition(f"index={role['srchIndexesAllowed']} {role['srchFilter']}")
                    rows = sorted(filter(allowed, indexed), key=lambda row: -float(row["_time"]))
                rows = list(filter(condition(arguments), rows))
            elif name in ("fields", "table"):
                named = re.compile("|".join(map(fnmatch.translate, words))).match
                keeps = (lambda key: not named(key)) if words[0] == "-" else (lambda key: named(key) or name == "fields" and key[0] == "_")
                kept = {key for key in {key for row in rows for key in row} if keeps(key)}
                rows = [{key: value for key, value in row.items() if key in kept} for row in rows]
            elif name == "eval" and all(re.fullmatch(r"\w+=\w+", word) for word in words):
                copies = [word.split("=") for word in words]
                rows = [row | {new: row[old] for new, old in copies if old in row} for row in rows]
            elif name == "fillnull":
                rows = [dict.fromkeys(words[1:], words[0].removeprefix("value=")) | row for row in rows]
            elif name == "dedup":
                rows = list({row[words[0]]: row for row in rows if words[0] in row}.values())
            elif name == "head":
                rows = rows[: int(words[0])]
            elif name == "stats":
                rows = stats(rows, arguments)
            elif name == "append":
                rows = rows + self.run(inner[1], role)
            else:
                self.unknown_commands.add(name)
                raise BadSearch(f"Unknown search command '{name}'.")
        return rows


def page(rows: list[Row], form: Row) -> Row:
    offset, count = int(form.get("offset", 0)), int(form.get("count", 100))
    rows = rows[offset : offset + count if count else None]
    fields = [{"name": name} for name in {name: None for row in rows for name in row}]
    return {"preview": False, "init_offset": offset, "messages": [], "fields": fields, "results": rows}


def refusal(status: int, text: str) -> tuple[int, Row]:
    return status, {"messages": [{"type": "FATAL" if status == 400 else "ERROR", "text": text}]}


class Handler(BaseHTTPRequestHandler):
    server: Splunk
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def handle_any(self) -> None:
        address, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        with self.server.lock:
            try:
                if address.path == "/services/collector/event":
                    status, answer = self.collect(body)
                else:
                    status, answer = self.rest(address.path.removeprefix("/services/"), dict(parse_qsl(f"{address.query}&{body}")))
            except BadSearch as error:
                status, answer = refusal(400, str(error))
        data = b"" if status == 204 else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_DELETE = handle_any

    def collect(self, body: str) -> tuple[int, Row]:
        if self.headers["authorization"] != f"Splunk {TOKEN}":
            return 403, {"text": "Invalid token", "code": 4}
        batch = [json.loads(line) for line in body.split("\n") if line]
        if any(not isinstance(value, str) for envelope in batch for value in envelope["fields"].values()):
            return 400, {"text": "Error in handling indexed fields", "code": 15}
        self.server.batches.append(batch)
        for envelope in batch:
            self.server.store(envelope)
        return (503, {"text": "Server is busy", "code": 9}) if len(self.server.batches) == 2 else (200, {"text": "Success", "code": 0})

    def rest(self, path: str, form: Row) -> tuple[int, Row]:
        things = self.server.things
        user, password = base64.b64decode(self.headers["authorization"].removeprefix("Basic ")).decode().split(":")
        account = things.get(f"authentication/users/{user}", {})
        if (user, password) != ADMIN and account.get("password") != password:
            return refusal(401, "Unauthorized")
        assert form["output_mode"] == "json"
        if path == "server/info":
            return 200, {"entry": [{"content": {"version": "9.4.2", "build": "0", "product_type": "enterprise", "host": "secret"}}]}
        if path.startswith("search/"):
            role = things[f"authorization/roles/{account['roles']}"] if account else {"srchIndexesAllowed": "*", "srchFilter": "*"}
            return self.search(path.replace("/v2", "").split("/")[2:], form, user, role)
        if account:
            return refusal(403, "You do not have the capability")
        if "name" in form:
            is_new = things.setdefault(f"{path}/{form['name']}", form) is form
            return (201, {}) if is_new else refusal(409, "An object with that name already exists")
        if path not in things:
            return refusal(404, "Could not find object")
        things.pop(path) if self.command == "DELETE" else things[path].update(form)
        return 200, {}

    def search(self, path: list[str], form: Row, user: str, role: Row) -> tuple[int, Row]:
        jobs = self.server.jobs
        self.server.filters.add(role["srchFilter"])
        if not path:
            rows = self.server.run(form["search"], role)
            if form["exec_mode"] == "oneshot":
                return 200, page(rows, form)
            sid = f"{time.time():.6f}"
            jobs[sid] = {"user": user, "rows": rows, "is_ready": form["exec_mode"] == "blocking", "filter": role["srchFilter"]}
            return 201, {"sid": sid}
        job = jobs.get(path[0])
        if not job or job["user"] != user:
            return refusal(404, "Unknown sid.")
        if path[1:] == ["control"]:
            if form["action"] == "cancel":
                del jobs[path[0]]
            return 200, {"messages": [{"type": "INFO", "text": "Done."}]}
        if not job["is_ready"]:
            job["is_ready"] = True
            return 204, {}
        if path[1:]:
            return 200, page(self.server.run(form.get("search", ""), role, job["rows"]), form)
        counts = {"resultCount": len(job["rows"]), "eventCount": len(job["rows"]), "scanCount": len(self.server.events)}
        status = {"dispatchState": "DONE", "isDone": True, "normalizedSearch": job["filter"], "messages": []}
        return 200, {"entry": [{"content": counts | status}]}

    def log_message(self, *_: Any) -> None:
        pass
