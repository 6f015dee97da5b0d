"""Usage: gateway_clients.py WORK SIEM

The official clients search through the gateway, during real attempts on two lanes. The cluster is also read directly, to know
what is there that the gateway must hide.
"""

import asyncio
import base64
import json
import os
import re
import sys
import threading
import traceback
from collections import Counter
from datetime import datetime, timedelta, timezone
from pathlib import Path

import elasticsearch
import elasticsearch.helpers
from gateway_check import LOGINS, free_port, seal, submit, watched
from gateway_solver import serve
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from opensearchpy import OpenSearch, TransportError, helpers

WORK, SIEM = Path(sys.argv[1]), sys.argv[2]
WORD, PORT = os.environ.get("INDEX", "huntproof"), free_port()
GATEWAY, LOGS, OTHER = f"http://127.0.0.1:{PORT}", "logs-*", f"{WORD}-payroll"
# The server would fetch API specifications from the internet as it starts.
MCP_SERVER = "import tools.tool_generator as it; it.SPEC_FILES.clear(); import mcp_server_opensearch as it; it.main()"
cluster = OpenSearch(SIEM, timeout=120)
# For a part of a request, the ids that the ledger must give as shown by it.
expected = {}


def connect(login):
    return OpenSearch(GATEWAY, http_auth=(login, LOGINS[login]), timeout=120, http_compress=True, max_retries=0)


def hits(response):
    return response["hits"]["hits"]


def ids(found):
    return [hit["_id"] for hit in found]


def error_of(call, *arguments, **options):
    try:
        answer = call(*arguments, **options)
    except TransportError as error:
        # An error may repeat a name that the request gave, and no other of the cluster's.
        told = re.findall(WORD + r"-[\w*-]+", json.dumps(error.info))
        assert all(name in str((arguments, options)) for name in told), error.info
        return error.status_code, error.error
    raise AssertionError(f"{arguments} {options} gave {str(answer)[:500]}")


def counts_agree(client, call):
    """With the briefing, whose numbers come from the tables that SQL subjects search."""
    told = {f"logs-{table}-default": int(rows) for table, rows in re.findall(r"^(\w+) \((\d+) rows", call["prompt"], re.M)}
    body = {"size": 0, "aggs": {"by": {"terms": {"field": "_index", "size": 99}}}}
    buckets = client.search(index="*", body=body)["aggregations"]["by"]["buckets"]
    assert {it["key"]: it["doc_count"] for it in buckets} == {name: rows for name, rows in told.items() if rows}
    assert {row["index"]: int(row["docs.count"]) for row in client.cat.indices(format="json")} == told
    return told


def ordinary_requests(client, told, events):
    first = next(hit for hit in events if hit["_index"] == "logs-sysmon-default")
    index, id, host = first["_index"], first["_id"], first["_source"]["host"]["name"]
    assert id == first["_source"]["event_id"] == first["_source"]["event"]["id"]
    assert client.info()["version"]["distribution"] == "opensearch" and client.ping()
    assert client.cluster.health()["status"] == "green"
    assert {it["name"] for it in client.indices.resolve_index(name="*")["indices"]} == set(told)
    assert client.indices.exists(index=index) and not client.indices.exists(index=OTHER)
    assert "source" in client.indices.get_mapping(index=index)[index]["mappings"]["properties"]
    fields = client.field_caps(index=LOGS, fields="*")["fields"]
    assert "ip" in fields["source.ip"] and "long" in fields["huntproof.conn.orig_bytes"]

    def leaves(value, path=""):
        return [name for key, it in value.items() for name in leaves(it, f"{path}.{key}")] if isinstance(value, dict) else [path[1:]]

    assert not {name for hit in events for name in leaves(hit["_source"])} - set(fields)
    latest = datetime.fromisoformat(max(hit["_source"]["@timestamp"] for hit in events))
    assert timedelta(0) < datetime.now(timezone.utc) - latest < timedelta(days=9), latest

    assert client.get(index=index, id=id)["_source"] == first["_source"] == client.get_source(index=index, id=id)
    assert not client.exists(index="logs-dns-default", id=id)
    assert [it["found"] for it in client.mget(index=LOGS, body={"ids": [id, "none"]})["docs"]] == [True, False]
    on_host = {hit["_id"] for hit in events if hit["_source"].get("host", {}).get("name") == host}
    assert set(ids(hits(client.search(index=LOGS, q=f"host.name:{host.upper()}", size=5000, _source=False)))) == on_host
    assert on_host <= set(ids(hits(client.search(index=LOGS, q=f'"{host}"', size=5000, _source=False))))
    assert client.count(index=LOGS, q=f"_index:{index} AND *:*")["count"] == told[index]
    assert client.count(index=f"{LOGS},-{index}")["count"] == len(events) - told[index]
    assert ids(hits(client.search(index=LOGS, q=f"_id:{id}"))) == [id]
    searches = [{"index": index}, {"query": {"ids": {"values": [id]}}}, {}, {"query": {"range": {"@timestamp": {"gte": "?"}}}}]
    found, failed = client.msearch(index=LOGS, body=searches)["responses"]
    assert ids(hits(found)) == [id] and failed["status"] == 400

    body, paged = {"size": 400, "sort": [{"@timestamp": "desc"}, "_id"], "_source": False}, []
    while page := hits(client.search(index=LOGS, body=body)):
        paged, body["search_after"] = paged + page, page[-1]["sort"]
    assert sorted(ids(paged)) == sorted(ids(events)) and len(paged[0]["sort"]) == 2
    having = {"bucket_selector": {"buckets_path": {"n": "_count"}, "script": "params.n > 1"}}
    latest = {"top_hits": {"size": 1, "sort": [{"@timestamp": "desc"}]}}
    aggs = {
        "hosts": {"terms": {"field": "host.name", "size": 999}, "aggs": {"latest": latest, "having": having}},
        "hours": {"date_histogram": {"field": "@timestamp", "fixed_interval": "1h"}},
        "pairs": {"composite": {"sources": [{"index": {"terms": {"field": "_index"}}}], "size": 99}},
    }
    found = client.search(index=LOGS, body={"size": 0, "aggs": aggs})["aggregations"]
    assert all(it["doc_count"] > 1 and hits(it["latest"])[0]["_index"] in told for it in found["hosts"]["buckets"])
    assert sum(it["doc_count"] for it in found["hours"]["buckets"]) == len(events)
    assert sum(it["doc_count"] for it in found["pairs"]["buckets"]) == len(events)
    collapsed = hits(client.search(index=LOGS, body={"collapse": {"field": "_index"}, "size": 99}))
    assert len(collapsed) == len({hit["_index"] for hit in events})

    # The server's own errors, of which it gives the last with status 500.
    assert error_of(client.search, index=LOGS, q="a:(")[0] == 400
    assert error_of(client.search, index=LOGS, body={"sort": "no_such_field"})[0] == 400
    assert error_of(client.search, index=LOGS, body={"size": 20000})[0] == 400
    error_of(client.search, index=LOGS, body={"aggs": {"a": {"terms": {"field": "host.name", "order": {"none": "asc"}}}}})

    def shown_by(name, wanted, **options):
        expected[name] = wanted
        return client.search(index=LOGS, body={"query": {"term": {"_id": {"value": id, "_name": name}}}, "size": len(wanted)}, **options)

    assert id not in json.dumps(shown_by("only-the-host", [id], _source="host.name", filter_path="hits.hits._source"))
    shown_by("no-stored-fields", [id], stored_fields="_none_")
    assert shown_by("only-the-number", [])["hits"]["total"]["value"] == 1


def nothing_tells_whose_an_event_is(client, events):
    first = sorted(ids(events))[:50]
    for body in ({}, {"sort": "_doc"}, {"sort": "ecs.version"}, {"terminate_after": 1}):
        assert ids(hits(client.search(index=LOGS, body={"size": 50, **body}, preference="_shards:1"))) == first, body
    top = client.search(index=LOGS, body={"size": 0, "aggs": {"top": {"top_hits": {"size": 50}}}})
    assert ids(hits(top["aggregations"]["top"])) == first
    body = {"size": 5000, "version": True, "seq_no_primary_term": True, "_source": False, "fields": ["*"]}
    body["query"] = {"bool": {"filter": {"term": {"_index": "logs-dns-default"}}, "must": {"match": {"ecs.version": "8.11.0"}}}}
    found = hits(client.search(index=LOGS, body=body))
    assert len({(it["_score"], it["_version"], it["_seq_no"], it["_primary_term"]) for it in found}) == 1
    assert {name for it in found for name in it["fields"] if name.startswith("_")} <= {"_index"}
    assert found[0]["_score"] == 1
    for text in ("_seq_no:>9", r"_s\u0065q_no:>9", r"\*_no:>9", r"a^2_row:>9", "*:>9999999999"):
        assert error_of(client.count, index=LOGS, q=text)[0] == 400, text


def nothing_hidden_is_found(client, events):
    aliases = cluster.indices.get_alias(index=f"{WORD}-*", name="*-lane*")
    ((index, named),) = aliases.items()
    stored = helpers.scan(cluster, index=index, query={"_source": ["event_id", "_row"]})
    visible, stored = set(ids(events)), [hit["_source"] for hit in stored]
    own = next(it["_row"] for it in stored if it["event_id"] in visible and it["_row"] >= 2**48)
    for kind in ("query_string", "multi_match"):
        assert client.count(index=LOGS, body={"query": {kind: {"query": str(own), "fields": ["*"]}}})["count"] == 0
    hidden = [it for it in stored if it["event_id"] not in visible]
    # The company's later rows, and the other lane's own.
    assert {it["_row"] < 2**48 for it in hidden} == {True, False}
    hidden = [it["event_id"] for it in hidden]
    assert client.count(index=LOGS, body={"query": {"ids": {"values": hidden}}})["count"] == 0
    assert error_of(client.get, index=LOGS, id=hidden[0])[0] == 404
    for kind, source in (("terms", {"field": "event_id"}), ("multi_terms", {"terms": [{"field": "_id"}, {"field": "_index"}]})):
        for least in (0, "0"):
            body = {"size": 0, "query": {"match_none": {}}, "aggs": {"a": {kind: {**source, "min_doc_count": least}}}}
            assert client.search(index=LOGS, body=body)["aggregations"]["a"]["buckets"] == []
    for name in (index, *named["aliases"], OTHER, f"{OTHER}-alias", f"{WORD}-*", f"{LOGS},{OTHER}", f"remote:{LOGS}"):
        assert error_of(client.search, index=name) == (404, "index_not_found_exception"), name
        assert error_of(client.msearch, body=[{"index": name}, {}])[0] == 404
        assert error_of(client.mget, body={"docs": [{"_index": name, "_id": "1"}]})[0] == 404
    wrapped = base64.b64encode(b'{"match_all": {}}').decode()
    for body in (
        {"query": {"terms": {"host.name": {"index": OTHER, "id": "1", "path": "name"}}}},
        {"query": {"more_like_this": {"like": [{"_index": OTHER, "_id": "1"}]}}},
        {"query": {"wrapper": {"query": wrapped}}},
        {"aggs": {"a": {"global": {}}}},
        {"aggs": {"a": {"significant_terms": {"field": "host.name"}}}},
        {"suggest": {"a": {"text": "ev-0", "term": {"field": "event_id"}}}},
        {"profile": True},
    ):
        assert error_of(client.search, index=LOGS, body=body)[0] == 400, body
    real_scroll = cluster.search(index=OTHER, scroll="1m")["_scroll_id"]
    assert error_of(client.scroll, body={"scroll_id": real_scroll})[0] == 404
    assert error_of(client.index, index="logs-dns-default", body={})[0] == 403


def elasticsearch_client(login, events):
    key = base64.b64encode(f"{login}:{LOGINS[login]}".encode()).decode()
    client, wanted = elasticsearch.Elasticsearch(GATEWAY, api_key=key, request_timeout=120), sorted(ids(events))
    assert client.info()["tagline"] and client.count(index=LOGS)["count"] == len(events)
    assert "logs-dns-default" in client.cat.indices(v=True).body
    assert sorted(ids(elasticsearch.helpers.scan(client, index=LOGS, query={"_source": False}))) == wanted
    point, paged, after = client.open_point_in_time(index=LOGS, keep_alive="1m")["id"], [], None
    while page := hits(client.search(pit={"id": point}, sort="@timestamp", search_after=after, size=300, source=False)):
        paged, after = paged + page, page[-1]["sort"]
    assert sorted(ids(paged)) == wanted and client.close_point_in_time(id=point)["num_freed"] == 1
    submitted = client.async_search.submit(index=LOGS, query={"ids": {"values": wanted[:1]}})
    assert ids(hits(client.async_search.get(id=submitted["id"])["response"])) == wanted[:1]
    assert client.msearch(searches=[{"index": LOGS}, {"size": 1}])["responses"][0]["status"] == 200
    try:
        client.esql.query(query="FROM logs-*")
        raise AssertionError("ES|QL was let through")
    except elasticsearch.AuthorizationException:
        pass


async def mcp_server(login, event):
    url = GATEWAY.replace("://", f"://{login}:{LOGINS[login]}@")
    environment = {"OPENSEARCH_URL": url, "OPENSEARCH_NO_AUTH": "true", "AWS_EC2_METADATA_DISABLED": "true"}
    server = StdioServerParameters(command=sys.executable, args=["-c", MCP_SERVER], env=environment)
    with open(WORK / "mcp.log", "w") as log:
        async with stdio_client(server, errlog=log) as streams, ClientSession(*streams) as session:
            await session.initialize()

            async def says(text, tool, **arguments):
                said = (await session.call_tool(tool, arguments)).content[0].text
                assert text in said, f"{tool}: {said[:500]}"

            await says("logs-sysmon-default", "ListIndexTool")
            await says("command_line", "IndexMappingTool", index="logs-sysmon-default")
            await says("STARTED", "GetShardsTool", index=LOGS)
            await says("green", "GenericOpenSearchApiTool", path="/_cluster/health")
            expected["by-mcp"] = [event["_id"]]
            query = {"query": {"term": {"event.id": {"value": event["_id"], "_name": "by-mcp"}}}}
            await says(event["_source"]["@timestamp"], "SearchIndexTool", index=LOGS, query_dsl=query)
            await says("index_not_found", "SearchIndexTool", index=OTHER, query_dsl={"query": {"match_all": {}}})


def run(name, suite, product, subject):
    """Fails with the product's first error, which the run would take for a fault of the product's."""
    errors = []

    def answer(call):
        try:
            product(call)
        except BaseException:
            errors.append(traceback.format_exc())
        return {"verdict": "malicious"}

    plan = {"intended_use": "screen", "concurrency": 2, "suites": [suite], "investigation": {"steps": 500}}
    plan["subject"] = {**watched(SIEM, PORT, "elasticsearch"), "result": {"verdict": "/verdict"}, **subject(answer)}
    data = seal(WORK, name, {"seed": "0123456789abcdef0123456789abcdef", **plan})
    assert not errors, errors[0]
    assert list(cluster.indices.get(index=f"{WORD}-*")) == [OTHER], "it must delete what it staged, and nothing else"
    return [json.loads(line) for line in (data / "ledger.jsonl").read_text().splitlines()]


def by_call(answer):
    server = serve(answer, 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return {"submit": submit(server.server_port, ["login", "phase", "prompt"])}


def check_company():
    both_staged, scrolls, calls = threading.Barrier(2, timeout=900), {}, Counter()

    def product(call):
        login, client = call["login"], connect(call["login"])
        calls[call["phase"]] += 1
        told = counts_agree(client, call)
        for scroll in list(scrolls.values()) if call["phase"] > 1 else []:
            assert error_of(client.scroll, body={"scroll_id": scroll})[0] == 404
        if call["phase"] > 1:
            return
        scrolls[login] = client.search(index=LOGS, scroll="1m", size=1)["_scroll_id"]
        is_first = both_staged.wait() == 0
        try:
            if is_first:
                assert [error_of(client.scroll, body={"scroll_id": it})[0] for user, it in scrolls.items() if user != login] == [404]
                events = list(helpers.scan(client, index=LOGS, size=500))
                assert len(set(ids(events))) == sum(told.values())
                ordinary_requests(client, told, events)
                nothing_tells_whose_an_event_is(client, events)
                nothing_hidden_is_found(client, events)
                elasticsearch_client(login, events)
                asyncio.run(mcp_server(login, events[0]))
        finally:
            both_staged.wait()

    ledger = run("company", {"generate": {"investigations": 2, "events": 1000}}, product, by_call)
    assert calls[1] == calls[2] == 2 and len(expected) == 4
    for name, wanted in expected.items():
        assert [it["body"]["shown"] for it in ledger if it["kind"] == "query" and name in it["body"]["sql"]] == [wanted], name
    print(f"{Counter(it['kind'] for it in ledger if it['kind'] in ('query', 'misuse'))} by the official clients")


def check_alerts_index():
    """A product that is sent nothing, and logs that are the user's own."""
    (WORK / "own" / "logs").mkdir(parents=True)
    case = {"format": 1, "id": "own", "kind": "investigation", "key": {"verdict": "malicious"}}
    case |= {"alert": {"title": "Odd", "host": "ws-1", "risk": 7}, "logs": [{"table": "odd", "path": "logs/odd.jsonl"}]}
    (WORK / "own" / "own.yaml").write_text(json.dumps(case))
    rows = [{"ts": 1583298367, "id": "file-1", "pid": 4, "load": 1}, {"ts": 1583298368, "id.orig_h": "192.0.2.1", "pid": "0x3f", "load": 0.5}]
    (WORK / "own" / "logs" / "odd.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    login, finished = next(iter(LOGINS)), []

    def product(alert):
        client = connect(login)
        assert client.count(index="*", q="@timestamp:[now-2d TO now]")["count"] == 2
        for text in ("id_value:file-1", "id.orig_h:192.0.2.1", "pid:0x3f", "pid:4", "load:<1"):
            assert client.count(index=LOGS, q=f"huntproof.odd.{text}")["count"] == 1, text
        finished.append(alert)

    def poll(answer):
        client, found = connect(login), []
        while not found:
            threading.Event().wait(0.2)
            try:
                found = hits(client.search(index="alerts", q="risk:>5 AND @timestamp:>now-5m", sort="@timestamp:desc"))
            except TransportError:
                pass
        result = {**answer(found[0]), "alert_id": found[0]["_id"]}
        client.transport.perform_request("POST", "/huntproof/results", body=result)

    def by_index(answer):
        threading.Thread(target=poll, args=[answer], daemon=True).start()
        return {"callback": {"deadline_seconds": 120}}

    run("alerts", {"path": "own"}, product, by_index)
    assert [it["_source"]["title"] for it in finished] == ["Odd"]


cluster.index(index=OTHER, id="1", body={"name": "not for the product"}, refresh=True)
try:
    cluster.indices.put_alias(index=OTHER, name=f"{OTHER}-alias")
    check_company()
    check_alerts_index()
finally:
    cluster.indices.delete(index=OTHER)
