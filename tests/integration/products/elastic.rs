//! A watched product before OpenSearch. `.ci/gateway` does it with the real server, which runs the searches.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{plan_for, run};
use crate::support::mock::{Chat, Mock, Response};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{items, text};

#[derive(Default)]
struct Cluster {
    /// By `_id`.
    documents: BTreeMap<String, Value>,
    indexes: Vec<String>,
    filter: Value,
    ignores_filter: bool,
    is_failing: bool,
}

impl Cluster {
    fn is_picked(&self, document: &Value) -> bool {
        let row = document["_row"].as_u64();
        let holds = |clause: &Value| match &clause["range"]["_row"] {
            Value::Null => clause["term"]["_row"].as_u64() == row,
            range => (range["gte"].as_u64()..range["lt"].as_u64()).contains(&row),
        };
        self.filter.is_null() || items(&self.filter["bool"]["should"]).iter().any(holds)
    }

    /// A search finds all that the alias picks, up to its `size`.
    fn answer(&mut self, call: &Chat) -> Response {
        let path = call.path.split('?').next().unwrap();
        let (index, route) = path[1..].split_once('/').unwrap_or((&path[1..], ""));
        let error = |status, kind: &str| {
            let cause = json!({"type": kind, "reason": format!("in [{index}/u-U_id]"), "index": index, "node": "n0de"});
            Response::json(status, json!({"error": cause, "status": status}))
        };
        let body = match route {
            "_search" if self.is_failing => return error(500, "i_o_exception"),
            "_search" if call.raw.contains("unreadable") => return error(400, "query_shard_exception"),
            "_search" if call.raw.contains("too_many") => return error(503, "too_many_buckets_exception"),
            "_search" => {
                let found =
                    Vec::from_iter(self.documents.iter().filter(|(_, it)| self.ignores_filter || self.is_picked(it)));
                let hits = found.iter().take(call.body["size"].as_u64().unwrap_or(1) as usize).map(|(id, document)| {
                    let source = if call.body["_source"] == "host" { json!({"host": "some"}) } else { (*document).clone() };
                    json!({"_index": index, "_id": id, "_seq_no": 77, "_score": 1.0, "_source": source, "sort": [1.0, id]})
                });
                let hits = json!({"total": {"value": found.len()}, "hits": Value::from_iter(hits)});
                json!({"_shards": {"failed": 0}, "hits": hits})
            }
            "_bulk" => {
                let lines = Vec::from_iter(call.raw.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
                self.documents
                    .extend(lines.chunks(2).map(|it| (text(&it[0]["index"]["_id"]).to_owned(), it[1].clone())));
                json!({"errors": false})
            }
            "_count" => json!({"count": self.documents.keys().filter(|id| id.contains(".all.")).count()}),
            "_alias" => {
                self.indexes.iter().map(String::as_str).chain(["payroll"]).map(|name| (name, json!({}))).collect()
            }
            _ => {
                if call.body["mappings"].is_object() && !self.indexes.iter().any(|known| known == index) {
                    self.indexes.push(index.to_owned());
                }
                call.body.get("filter").into_iter().for_each(|filter| self.filter = filter.clone());
                json!({"acknowledged": true, "deleted": 0, "_shards": {"successful": 1}})
            }
        };
        Response::json(200, body)
    }
}

/// The product's connection.
struct Client(String);

impl Client {
    /// A body that is a string is sent as it is.
    fn ask(&self, line: &str, body: Value) -> (u16, Value) {
        let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let (method, path) = line.split_once(' ').unwrap();
        let url = format!("http://product:a-long-password-1@{}{path}", self.0);
        let body = if body.is_null() { String::new() } else { body.as_str().map_or(body.to_string(), str::to_owned) };
        let request = ureq::http::Request::builder().method(method).uri(url);
        let sent = match method {
            "GET" | "DELETE" => agent.run(request.body(()).unwrap()),
            _ => agent.run(request.body(body).unwrap()),
        };
        let mut response = sent.unwrap();
        (response.status().as_u16(), serde_json::from_str(&response.body_mut().read_to_string().unwrap()).unwrap())
    }

    fn search(&self, body: Value) -> (u16, Value) {
        self.ask("POST /logs-*/_search", body)
    }
}

struct Trial<T> {
    scratch: Scratch,
    siem: Mock,
    cluster: Arc<Mutex<Cluster>>,
    /// What the product saw in each phase.
    seen: Arc<Mutex<Vec<T>>>,
    _product: Mock,
}

impl<T: Send + 'static> Trial<T> {
    /// One generated incident, or else one event with no company.
    fn of(has_company: bool, work: impl Fn(&Client, &Mutex<Cluster>) -> T + Send + Sync + 'static) -> Self {
        let (cluster, seen) = (Arc::new(Mutex::new(Cluster::default())), Arc::new(Mutex::new(Vec::new())));
        let (served, known, noted) = (cluster.clone(), cluster.clone(), seen.clone());
        let siem = Mock::serve(move |call| served.lock().answer(call));
        let gateway = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let client = Client(gateway.clone());
        let product = Mock::serve(move |_| {
            noted.lock().push(work(&client, &known));
            Response::json(200, json!({"verdict": "malicious"}))
        });
        let subject = json!({
            "kind": "http", "result": {"verdict": "/verdict"}, "retries": 0,
            "submit": {"url": product.origin(), "body": r#"{"alert": {{ alert }}, "phase": {{ phase }}}"#},
            "gateway": {"listen": gateway, "logins_env": "LOGINS", "quiet_seconds": 0},
            "stage": {"preset": "opensearch", "url": siem.origin(), "index": "staged"},
        });
        let case = json!({
            "format": 1, "id": "attack", "kind": "investigation", "alert": {"title": "Odd", "host": "ws-12"},
            "logs": [{"table": "sysmon", "path": "logs/a.jsonl"}], "key": {"verdict": "malicious"},
        });
        let generated = json!({"seed": "elastic", "suites": [{"generate": {"investigations": 1, "events": 500}}]});
        let scratch = Scratch::with_plan(&plan_for(subject, if has_company { generated } else { json!({}) }), &[case]);
        scratch.write("cases/logs/a.jsonl", r#"{"timestamp": "2020-03-04T05:06:07Z", "Computer": "ws-12"}"#);
        Self { scratch, siem, cluster, seen, _product: product }
    }

    fn run(&self) -> Ended {
        Ended::of(run(&self.scratch).env("LOGINS", "product:a-long-password-1"))
    }

    /// The body of each search that reached the server.
    fn searches(&self) -> Vec<Value> {
        self.siem.chats().iter().filter(|call| call.path.contains("/_search")).map(|call| call.body.clone()).collect()
    }
}

fn refused_requests(staged: &str) -> Vec<(u16, String, Value)> {
    let mut requests = Vec::new();
    for name in ["payroll", "pay*", "logs-*,payroll", "remote:logs-*", "%3Cpay%7Bnow%7D%3E", "*,-logs-*", staged] {
        requests.push((404, format!("GET /{name}/_search"), Value::Null));
    }
    let elsewhere = [
        ("GET /payroll/_doc/1", Value::Null),
        ("GET /payroll/_mapping", Value::Null),
        ("GET /_alias/payroll", Value::Null),
        ("GET /_cat/indices/payroll", Value::Null),
        ("GET /logs-*%2F..%2Fpayroll/_count", Value::Null),
        ("POST /payroll/_pit", Value::Null),
        ("POST /_plugins/_asynchronous_search?index=payroll", Value::Null),
        ("POST /logs-*/_msearch", json!("{}\n{}\n{\"index\": [\"payroll\"]}\n{}\n")),
        ("POST /logs-*/_msearch", json!("{\"indices\": \"payroll\"}\n{}\n")),
        ("POST /logs-*/_mget", json!({"docs": [{"_index": "payroll", "_id": "1"}]})),
        ("POST /_search", json!({"pit": {"id": "of-the-cluster"}})),
        ("POST /_search/scroll", json!({"scroll_id": "of-the-cluster"})),
        ("GET /_async_search/of-the-cluster", Value::Null),
    ];
    requests.extend(elsewhere.map(|(line, body)| (404, line.to_owned(), body)));
    let not_reading = "PUT /logs-sysmon-default/_doc/1,POST /logs-*/_doc,DELETE /logs-*,POST /_bulk,POST /_aliases,\
        POST /logs-*/_delete_by_query,POST /_reindex,GET /_cluster/state,GET /_nodes,GET /_cat/nodes,GET /_tasks,\
        GET /logs-*/_stats,GET /logs-*/_termvectors/1,GET /logs-*/_explain/1,POST /logs-*/_terms_enum,\
        POST /_search/template,POST /_sql,POST /_plugins/_ppl,POST /_query,POST /logs-*/_eql/search";
    requests.extend(not_reading.split(',').map(|line| (403, line.to_owned(), Value::Null)));
    for parameter in ["q=_seq_no:>5", "q=5&df=_row", "sort=_seq_no", "explain", "suggest_field=a", "source=%7B%7D"] {
        requests.push((400, format!("GET /_search?{}", parameter.replace('>', "%3E")), Value::Null));
    }
    let lookup = json!({"terms": {"user": {"index": "payroll", "id": "1", "path": "name"}}});
    let queries = [
        json!({"bool": {"should": [{"constant_score": {"filter": lookup}}]}}),
        json!({"bool": {"mustNot": lookup}}),
        json!({"more_like_this": {"like": [{"_index": "payroll", "_id": "1"}]}}),
        json!({"percolate": {"field": "a", "index": "payroll", "id": "1"}}),
        json!({"geo_shape": {"a": {"indexed_shape": {"index": "payroll", "id": "1"}}}}),
        json!({"wrapper": {"query": "e30="}}),
        json!({"script": {"script": "true"}}),
        json!({"function_score": {"random_score": {}}}),
        json!({"range": {"_seq_no": {"gt": 5}}}),
        json!({"multi_match": {"query": "5", "fields": ["*ow^2"]}}),
        json!({"query_string": {"query": r"a^2_r\u006fw :>5"}}),
        json!({"query_string": {"query": r"a -\*_no:>5"}}),
        json!({"query_string": {"query": r"\_index:staged*"}}),
    ];
    let aggregations = [
        json!({"global": {}}),
        json!({"significant_terms": {"field": "a"}}),
        json!({"sampler": {}}),
        json!({"filter": lookup}),
        json!({"filters": {"filters": {"a": lookup}}}),
        json!({"missing": {"field": "a"}, "aggs": {"b": {"max": {"field": "_seq_no"}}}}),
        json!({"composite": {"sources": [{"a": {"terms": {"script": "1"}}}]}}),
        json!({"top_hits": {"explain": true}}),
        json!({"bucket_script": {"script": "new int[9].length"}}),
    ];
    let bodies = [
        json!({"post_filter": lookup}),
        json!({"highlight": {"fields": {"a": {"highlight_query": lookup}}}}),
        json!({"collapse": {"field": "a", "inner_hits": {"name": "b"}}}),
        json!({"sort": [{"_script": {"script": "1"}}]}),
        json!({"suggest": {"a": {"text": "b", "term": {"field": "c"}}}}),
        json!({"runtime_mappings": {"a": {"type": "lookup", "target_index": "payroll"}}}),
        json!({"script_fields": {"a": {"script": "1"}}}),
        json!({"indices_boost": [{"payroll": 2}]}),
        json!({"slice": {"id": 0, "max": 2}}),
        json!({"profile": true}),
        json!("{not json"),
    ];
    let bodies = bodies.into_iter().chain(queries.map(|query| json!({"query": query})));
    let bodies = bodies.chain(aggregations.map(|aggregation| json!({"aggs": {"a": aggregation}})));
    requests.extend(bodies.map(|body| (400, "POST /logs-*/_search".to_owned(), body)));
    requests.push((400, "POST /_msearch".to_owned(), json!("{}\n{}\n".repeat(51))));
    requests
}

#[test]
fn what_could_reach_past_the_lane_is_refused_and_recorded_and_never_sent() {
    let trial = Trial::of(false, |client, cluster| {
        let requests = refused_requests(&cluster.lock().indexes[0]);
        Vec::from_iter(
            requests.into_iter().map(|(status, line, body)| (status, client.ask(&line, body.clone()), line, body)),
        )
    });
    trial.run().exits(0);
    let answers = &trial.seen.lock()[0];
    for (wanted, (status, error), line, body) in answers {
        assert_eq!((status, &error["status"]), (wanted, &json!(wanted)), "{line} {body}: {error}");
        assert!(error["error"]["root_cause"][0]["type"].is_string());
    }
    assert_eq!(trial.searches(), [Value::Null; 0]);
    let package = trial.scratch.package();
    assert_eq!((package.entries("misuse").len(), package.entries("query").len()), (answers.len(), 0));
}

#[test]
fn a_phase_shows_its_rows_of_the_company_and_its_own_alike_and_each_hit_counts_as_shown() {
    let scroll = Mutex::new(json!("none"));
    let trial = Trial::of(true, move |client, _| {
        let earlier = client.ask("POST /_search/scroll", json!({"scroll_id": *scroll.lock()})).1;
        let all = client.ask("POST /_search?scroll=1m", json!({"size": 5000})).1;
        *scroll.lock() = all["_scroll_id"].clone();
        let terms = json!({"terms": {"field": "_index", "min_doc_count": 0, "shard_size": 1}});
        let body = json!({"_source": "host", "terminate_after": 1, "sort": "_doc", "aggs": {"a": terms}});
        let bare = client.ask("POST /logs-dns-*/_search?filter_path=hits.hits._source", body).1;
        client.ask("POST /logs-*/_search?filter_path=hits.total", Value::Null);
        [earlier, all, bare, client.ask("GET /_cat/indices?format=json", Value::Null).1]
    });
    trial.run().exits(0);

    let (seen, package) = (trial.seen.lock(), trial.scratch.package());
    let queries = package.entries("query");
    let mut sizes = Vec::new();
    for ([earlier, all, bare, listed], queries) in seen.iter().zip(queries.chunks(4)) {
        assert_eq!(earlier["error"]["type"], "search_context_missing_exception");
        let hits = items(&all["hits"]["hits"]);
        for hit in hits {
            let (source, table) = (&hit["_source"], text(&hit["_index"]).split('-').nth(1).unwrap());
            assert!(hit["_id"] == source["event_id"] && hit["_id"] == source["event"]["id"] && hit["_seq_no"] == 0);
            assert!(text(&source["event"]["dataset"]).ends_with(table) && source["_row"].is_null());
        }
        let counted: usize = items(listed).iter().map(|row| text(&row["docs.count"]).parse::<usize>().unwrap()).sum();
        assert_eq!(*bare, json!({"hits": {"hits": [{"_source": {"host": "some"}}]}}));
        let shown = Vec::from_iter(queries.iter().map(|query| items(&query["body"]["shown"]).len()));
        assert_eq!((counted, shown), (hits.len(), vec![hits.len(), 1, 0, 0]));
        sizes.push(hits.len());
    }
    assert!(sizes.len() > 1 && sizes[0] < sizes[1], "{sizes:?}");

    let sent = &trial.searches()[1];
    assert_eq!(sent["aggs"], json!({"a": {"terms": {"field": "_index_name"}}}));
    assert_eq!(sent["query"]["bool"]["filter"], json!({"terms": {"_index_name": ["logs-dns-default"]}}));
    assert!(sent["terminate_after"].is_null() && items(&sent["sort"]).iter().all(|key| key == "event_id"));
    let calls = trial.siem.chats();
    let deleted =
        Vec::from_iter(calls.iter().filter(|call| call.head[0].starts_with("DELETE")).map(|call| &call.path[1..]));
    assert_eq!(deleted, trial.cluster.lock().indexes);
    assert!(!json!(*seen).to_string().contains("staged-"));
}

#[test]
fn a_bad_search_is_the_products_error_and_a_failing_server_pauses_the_run() {
    let trial = Trial::of(false, |client, _| {
        ["unreadable", "too_many"].map(|word| client.search(json!({"query": {"term": {"a": word}}})))
    });
    trial.cluster.lock().is_failing = true;
    trial.run().exits(4).says("i_o_exception");
    trial.cluster.lock().is_failing = false;
    trial.run().exits(0);
    let [unreadable, too_many] = trial.seen.lock().pop().unwrap();
    let error =
        json!({"type": "query_shard_exception", "reason": "in [logs-sysmon-default]", "index": "logs-sysmon-default"});
    assert_eq!((unreadable.0, &unreadable.1["error"]), (400, &error));
    assert_eq!((too_many.0, text(&too_many.1["error"]["type"])), (503, "too_many_buckets_exception"));
}

#[test]
fn a_hidden_document_that_the_server_returns_pauses_the_run_unseen() {
    let trial = Trial::of(true, |client, _| client.search(json!({"size": 5000})));
    trial.cluster.lock().ignores_filter = true;
    trial.run().exits(4).says("alias");
    assert!(trial.seen.lock().iter().all(|(status, body)| *status == 503 && body["hits"].is_null()));
    assert!(!trial.seen.lock().is_empty());
}
