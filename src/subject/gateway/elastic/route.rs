//! The list of routes. A request is read into one of these, and nothing else of it reaches the server.

use axum::body::Bytes;
use axum::http::{Method, Request};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::lane::{Lane, Open};
use super::listing::{Listed, table};
use super::parameters::Parameters;
use super::query::{Object, each};
use super::refusal::{Allowed, Refusal};
use super::search::Search;
use super::view::{Target, Views};
use crate::base::json::plain_text;
use crate::base::text::clip;
use crate::subject::gateway::backend::Kind;

const MOST_SEARCHES: usize = 50;
const MOST_FILTER_PARTS: usize = 200;

/// Elasticsearch and OpenSearch spell some routes and responses differently.
#[derive(Clone, Copy)]
pub(super) enum Dialect {
    Elasticsearch,
    OpenSearch,
}

pub(super) enum Route {
    About,
    /// JSON, or a text, that needs no call to the server.
    Known(Value),
    /// With the id of its point in time.
    Search(Search, Option<String>),
    Multi(Vec<(Search, Option<String>)>),
    Count(Search),
    /// With the indexes and the id of each.
    Documents(Search, Vec<(Vec<String>, String)>, Documents),
    OpenPointInTime(Target, Dialect),
    /// With its id, if it is open, and the hits that it has given since it last cost a step.
    Scroll(Search, Option<(String, usize)>),
    /// With its id, if it has been submitted.
    Async(Search, Option<String>, Dialect),
    End(Vec<String>),
}

#[derive(Clone, Copy)]
pub(super) enum Documents {
    One,
    Source,
    Many,
}

impl Route {
    pub(super) fn of(request: &Request<Bytes>, parameters: &Parameters, lane: &Mutex<Lane>) -> Allowed<Self> {
        let parts = request.uri().path().split('/').filter(|part| !part.is_empty());
        let parts = Vec::from_iter(parts.map(|part| percent_decode_str(part).decode_utf8_lossy()));
        let parts: Vec<&str> = parts.iter().map(|part| &**part).collect();
        let (names, path) = match &parts[..] {
            [names, path @ ..] if *names == "_all" || !names.starts_with('_') => (Some(*names), path),
            path => (None, path),
        };
        if parameters.get("filter_path").is_some_and(|filter| filter.split([',', '.']).count() > MOST_FILTER_PARTS) {
            return Err(Refusal::bad(format!("[filter_path] may have at most {MOST_FILTER_PARTS} parts")));
        }
        let views = lane.lock().views().clone();
        let reader = Reader { request, parameters, lane, views, names };
        let route = match *request.method() {
            Method::GET | Method::HEAD => match reader.information(path)? {
                None => reader.search(path)?,
                route => route,
            },
            Method::POST => reader.search(path)?,
            Method::DELETE => reader.ending(path)?,
            _ => None,
        };
        route.ok_or_else(|| {
            let languages = ["_sql", "_ppl", "_query", "_eql"];
            Refusal::forbidden(match parts.iter().any(|part| languages.contains(part)) {
                true => "SQL, PPL, ES|QL and EQL are not available to this login: use _search".to_owned(),
                false => {
                    let (method, path) = (request.method(), clip(request.uri().path(), 200));
                    format!("no permissions for [{method} {path}]: this login may only search its logs")
                }
            })
        })
    }

    pub(super) fn kind(&self) -> Kind {
        let unless_of_alerts =
            |search: &Search, kind| if search.target.view.schema.is_of_alerts { Kind::Alerts } else { kind };
        match self {
            Self::About | Self::Known(_) | Self::OpenPointInTime(..) | Self::End(_) => Kind::Information,
            Self::Scroll(search, Some((_, hits))) if !Open::is_due_a_step(*hits) => {
                unless_of_alerts(search, Kind::Page)
            }
            Self::Async(search, Some(_), _) => unless_of_alerts(search, Kind::Page),
            Self::Search(search, _)
            | Self::Count(search)
            | Self::Documents(search, ..)
            | Self::Scroll(search, _)
            | Self::Async(search, ..) => unless_of_alerts(search, Kind::Search(1)),
            Self::Multi(searches) => {
                match searches.iter().filter(|(search, _)| !search.target.view.schema.is_of_alerts).count() {
                    0 => Kind::Alerts,
                    of_logs => Kind::Search(of_logs as u32),
                }
            }
        }
    }
}

struct Reader<'r> {
    request: &'r Request<Bytes>,
    parameters: &'r Parameters,
    lane: &'r Mutex<Lane>,
    views: Views,
    /// The indexes that the path starts with.
    names: Option<&'r str>,
}

impl Reader<'_> {
    fn body(&self) -> Allowed<Object> {
        object_in(self.request.body())
    }

    fn is_lenient(&self) -> bool {
        self.parameters.is_on("ignore_unavailable")
    }

    fn listed(&self, names: Option<&str>) -> Allowed<Listed> {
        self.views.listed(names.or(self.parameters.get("index")).unwrap_or("*"), self.is_lenient()).map(Listed)
    }

    fn target(&self) -> Allowed<Target> {
        self.views.searched(self.names.or(self.parameters.get("index")).unwrap_or("*"), self.is_lenient())
    }

    fn information(&self, path: &[&str]) -> Allowed<Option<Route>> {
        let listed = || self.listed(self.names);
        Ok(Some(Route::Known(match (self.names, path) {
            (None, []) => return Ok(Some(Route::About)),
            (None, ["_cluster", "health", names @ ..]) => self.listed(names.first().copied())?.health(),
            (None, ["_resolve", "index", names]) => self.listed(Some(names))?.resolved(),
            (None, ["_data_stream", ..]) => json!({"data_streams": []}),
            (None, ["_cat", name, names @ ..]) => {
                let Some(rows) = self.listed(names.first().copied())?.rows(name) else { return Ok(None) };
                let accept = self.request.headers().get("accept").and_then(|it| it.to_str().ok()).unwrap_or_default();
                table(&rows, self.parameters, accept.contains("json") && !accept.contains("text"))
            }
            (Some(_), []) => listed()?.described(&["aliases", "mappings", "settings"]),
            (_, ["_mapping" | "_mappings"]) => listed()?.described(&["mappings"]),
            (_, ["_mapping", "field", patterns]) => listed()?.field_mappings(patterns),
            (_, ["_settings"]) => listed()?.described(&["settings"]),
            (_, ["_alias" | "_aliases"] | ["_alias", "*"]) => listed()?.described(&["aliases"]),
            (_, ["_alias", name]) => return Err(Refusal::no_index(name)),
            (Some(_), [part @ ("_doc" | "_source"), id]) => {
                let shape = if *part == "_doc" { Documents::One } else { Documents::Source };
                return self.documents(vec![(self.target()?, (*id).to_owned())], shape).map(Some);
            }
            _ => return Ok(None),
        })))
    }

    /// The routes that take GET and POST alike.
    fn search(&self, path: &[&str]) -> Allowed<Option<Route>> {
        Ok(Some(match (self.names, path) {
            (_, ["_search"]) => match self.one_search(self.body()?, || self.target())? {
                (search, None) if self.parameters.get("scroll").is_some() => {
                    Route::Scroll(Search { is_paged: true, ..search }, None)
                }
                (search, id) => Route::Search(search, id),
            },
            (_, ["_msearch"]) => self.multi_search()?,
            (_, ["_count"]) => {
                let mut search = Search::new(self.target()?, self.body()?, self.parameters)?;
                search.body.retain(|key, _| ["query", "min_score"].contains(&&**key));
                search.body.extend([("size".to_owned(), 0.into()), ("track_total_hits".to_owned(), true.into())]);
                Route::Count(search)
            }
            (_, ["_mget"]) => self.multi_get()?,
            (_, ["_field_caps"]) => {
                let in_body = self.body()?.get("fields").map(joined);
                let patterns = self.parameters.get("fields").or(in_body.as_deref()).unwrap_or("*");
                Route::Known(self.listed(self.names)?.capabilities(patterns))
            }
            (Some(_), ["_pit"]) if self.body()?.is_empty() => {
                Route::OpenPointInTime(self.target()?, Dialect::Elasticsearch)
            }
            (Some(_), ["_search", "point_in_time"]) => Route::OpenPointInTime(self.target()?, Dialect::OpenSearch),
            (None, ["_search", "scroll", id @ ..]) => {
                let id = self.ids(id, "scroll_id")?.concat();
                let Open::Scroll(search, hits) = self.lane.lock().find(&id)? else {
                    return Err(Refusal::no_context(&id));
                };
                Route::Scroll(search, Some((id, hits)))
            }
            (_, ["_async_search", id @ ..]) => self.async_search(id.last(), Dialect::Elasticsearch)?,
            (None, ["_plugins", "_asynchronous_search", id @ ..]) => {
                self.async_search(id.last(), Dialect::OpenSearch)?
            }
            _ => return Ok(None),
        }))
    }

    fn ending(&self, path: &[&str]) -> Allowed<Option<Route>> {
        Ok(Some(Route::End(match (self.names, path) {
            (None, ["_search", "scroll", id @ ..]) => self.ids(id, "scroll_id")?,
            (None, ["_search", "point_in_time", id @ ..]) => self.ids(id, "pit_id")?,
            (None, ["_pit"]) => self.ids(&[], "id")?,
            (None, ["_async_search", id] | ["_plugins", "_asynchronous_search", id]) => vec![(*id).to_owned()],
            _ => return Ok(None),
        })))
    }

    /// From the path, the parameters or the body.
    fn ids(&self, in_path: &[&str], name: &str) -> Allowed<Vec<String>> {
        let in_body = self.body()?.get(name).map(joined).unwrap_or_default();
        let ids = in_path.first().copied().or(self.parameters.get(name)).unwrap_or(&in_body);
        Ok(ids.split(',').map(str::to_owned).collect())
    }

    fn one_search(&self, mut body: Object, target: impl Fn() -> Allowed<Target>) -> Allowed<(Search, Option<String>)> {
        let Some(id) = body.shift_remove("pit").map(|pit| plain_text(&pit["id"])) else {
            return Ok((Search::new(target()?, body, self.parameters)?, None));
        };
        let Open::PointInTime(target) = self.lane.lock().find(&id)? else { return Err(Refusal::no_context(&id)) };
        Ok((Search { is_paged: true, ..Search::new(target, body, self.parameters)? }, Some(id)))
    }

    fn multi_search(&self) -> Allowed<Route> {
        let lines = Vec::from_iter(self.request.body().trim_ascii_end().split(|byte| *byte == b'\n'));
        let (pairs, []) = lines.as_chunks() else {
            return Err(Refusal::bad("a multi-search has a line of options and then a line of JSON for each search"));
        };
        if pairs.len() > MOST_SEARCHES {
            return Err(Refusal::bad(format!("a multi-search may hold at most {MOST_SEARCHES} searches")));
        }
        let search = |[options, body]: &[&[u8]; 2]| {
            let options = Value::from(object_in(options)?);
            let is_lenient = self.is_lenient() || options["ignore_unavailable"] == true;
            self.one_search(object_in(body)?, || match options.get("index").or(options.get("indices")) {
                Some(names) => self.views.searched(&joined(names), is_lenient),
                None => self.target(),
            })
        };
        pairs.iter().map(search).collect::<Allowed<_>>().map(Route::Multi)
    }

    fn multi_get(&self) -> Allowed<Route> {
        let body = Value::from(self.body()?);
        let of_document = |document: &Value| match document.get("_index") {
            Some(names) => Ok((self.views.searched(&joined(names), false)?, plain_text(&document["_id"]))),
            None => Ok((self.target()?, plain_text(document.get("_id").unwrap_or(document)))),
        };
        let wanted = each(&body["docs"]).chain(each(&body["ids"])).map(of_document).collect::<Allowed<_>>()?;
        self.documents(wanted, Documents::Many)
    }

    fn documents(&self, wanted: Vec<(Target, String)>, shape: Documents) -> Allowed<Route> {
        let view = wanted.first().ok_or_else(|| Refusal::bad("no documents to get"))?.0.view.clone();
        let ids = Vec::from_iter(wanted.iter().map(|(_, id)| id));
        let body = [("query", json!({"ids": {"values": ids}})), ("size", ids.len().into())];
        let target = Target { indexes: view.schema.indexes.keys().cloned().collect(), view };
        let search =
            Search::new(target, body.map(|(key, it)| (key.to_owned(), it)).into_iter().collect(), self.parameters)?;
        Ok(Route::Documents(search, wanted.into_iter().map(|(target, id)| (target.indexes, id)).collect(), shape))
    }

    fn async_search(&self, id: Option<&&str>, dialect: Dialect) -> Allowed<Route> {
        let Some(id) = id else {
            return Ok(Route::Async(self.one_search(self.body()?, || self.target())?.0, None, dialect));
        };
        let Open::Async(search) = self.lane.lock().find(id)? else { return Err(Refusal::no_context(id)) };
        Ok(Route::Async(search, Some((*id).to_owned()), dialect))
    }
}

fn object_in(body: &[u8]) -> Allowed<Object> {
    match body.trim_ascii() {
        [] => Ok(Object::new()),
        body => serde_json::from_slice(body)
            .map_err(|error| Refusal::bad(format!("the body is not a JSON object: {error}"))),
    }
}

fn joined(list: &Value) -> String {
    Vec::from_iter(each(list).map(plain_text)).join(",")
}
