//! Each route's response.

use axum::http::StatusCode;
use chrono::Utc;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::lane::{Lane, Open};
use super::listing::about;
use super::query::each;
use super::refusal::error_body;
use super::route::{Dialect, Documents, Route};
use super::search::{Found, Search, one_shard};
use super::store::{Store, random};
use crate::subject::gateway::backend::Reached;
use crate::subject::{LARGEST_REPLY, too_large};

const DAY_IN_MILLISECONDS: i64 = 86_400_000;

pub(super) struct Answerer<'a> {
    pub(super) store: &'a Store,
    pub(super) lane: &'a Mutex<Lane>,
    /// The lane's count of changes before the request was read.
    pub(super) changes: u64,
}

impl Answerer<'_> {
    pub(super) fn answer(&self, route: Route) -> Reached<Found> {
        Ok(match route {
            Route::About => Ok(about(&self.store.cluster.about()?)),
            Route::Known(body) => Ok(body),
            Route::Search(search, point_in_time) => self.search(&search, point_in_time)?,
            Route::Multi(searches) => self.multi_search(searches)?,
            Route::Count(search) => search.run(self.store)?.map(|found| {
                let total = &found["hits"]["total"];
                json!({"count": total.get("value").unwrap_or(total), "_shards": one_shard()})
            }),
            Route::Documents(search, wanted, shape) => {
                search.run(self.store)?.and_then(|found| documents(&found, &wanted, shape))
            }
            Route::OpenPointInTime(target, dialect) => {
                let id = self.keep(None, Open::PointInTime(target))?;
                Ok(match dialect {
                    Dialect::Elasticsearch => json!({"id": id, "_shards": one_shard()}),
                    Dialect::OpenSearch => {
                        json!({"pit_id": id, "_shards": one_shard(), "creation_time": Utc::now().timestamp_millis()})
                    }
                })
            }
            Route::Scroll(search, open) => self.scroll(search, open)?,
            Route::Async(search, id, dialect) => match search.run(self.store)? {
                Ok(found) => Ok(finished(found, self.keep(id, Open::Async(search))?, dialect)),
                failed => failed,
            },
            Route::End(ids) => {
                let ended = self.lane.lock().end(&ids);
                let pits: Value = ended.iter().map(|id| json!({"successful": true, "pit_id": id})).collect();
                Ok(json!({"succeeded": true, "acknowledged": true, "num_freed": ended.len(), "pits": pits}))
            }
        })
    }

    /// Gives its id. What was opened in a phase that has since ended is not kept.
    fn keep(&self, id: Option<String>, open: Open) -> Reached<String> {
        let id = match id {
            Some(id) => id,
            None => format!("{:016x}{:016x}", random()?, random()?),
        };
        let mut lane = self.lane.lock();
        if lane.changes == self.changes {
            lane.keep(id.clone(), open);
        }
        Ok(id)
    }

    fn search(&self, search: &Search, point_in_time: Option<String>) -> Reached<Found> {
        Ok(search.run(self.store)?.map(|mut found| {
            point_in_time.into_iter().for_each(|id| found["pit_id"] = id.into());
            found
        }))
    }

    fn multi_search(&self, searches: Vec<(Search, Option<String>)>) -> Reached<Found> {
        let (mut responses, mut bytes) = (Vec::new(), 0);
        for (search, point_in_time) in searches {
            let (status, mut response) =
                self.search(&search, point_in_time)?.map_or_else(|it| it, |it| (StatusCode::OK, it));
            response["status"] = status.as_u16().into();
            bytes += response.to_string().len() as u64;
            if bytes > LARGEST_REPLY {
                let cause = format!("{}: ask for fewer searches or hits", too_large());
                return Ok(Err((StatusCode::BAD_REQUEST, error_body(StatusCode::BAD_REQUEST, &cause))));
            }
            responses.push(response);
        }
        let took: u64 = responses.iter().filter_map(|response| response["took"].as_u64()).sum();
        Ok(Ok(json!({"took": took, "responses": responses})))
    }

    fn scroll(&self, mut search: Search, open: Option<(String, usize)>) -> Reached<Found> {
        search.body.insert("track_total_hits".to_owned(), true.into());
        let mut found = match search.run(self.store)? {
            Ok(found) => found,
            failed => return Ok(failed),
        };
        let (id, given) = open.unzip();
        let given = given.filter(|hits| !Open::is_due_a_step(*hits)).unwrap_or(0) + each(&found["hits"]["hits"]).len();
        search.body.retain(|key, _| !["aggs", "aggregations", "from"].contains(&&**key));
        let last = each(&found["hits"]["hits"]).next_back();
        search.body.extend(last.map(|hit| ("search_after".to_owned(), hit["sort"].clone())));
        found["_scroll_id"] = self.keep(id, Open::Scroll(search, given))?.into();
        Ok(Ok(found))
    }
}

/// An asynchronous search is answered at once.
fn finished(found: Value, id: String, dialect: Dialect) -> Value {
    let now = Utc::now().timestamp_millis();
    let mut body = match dialect {
        Dialect::Elasticsearch => json!({"id": id, "is_partial": false, "is_running": false, "completion_status": 200}),
        Dialect::OpenSearch => json!({"id": id, "state": "STORE_RESIDENT"}),
    };
    body["start_time_in_millis"] = now.into();
    body["expiration_time_in_millis"] = (now + DAY_IN_MILLISECONDS).into();
    body["response"] = found;
    body
}

fn documents(found: &Value, wanted: &[(Vec<String>, String)], shape: Documents) -> Found {
    let document = |(indexes, id): &(Vec<String>, String)| {
        let is_it = |hit: &&Value| hit["_id"] == *id && indexes.iter().any(|index| hit["_index"] == *index);
        let Some(hit) = each(&found["hits"]["hits"]).find(is_it) else {
            return json!({"_index": if let [one] = &indexes[..] { one.as_str() } else { "logs-*" }, "_id": id, "found": false});
        };
        let mut document =
            json!({"_index": hit["_index"], "_id": id, "_version": 1, "_seq_no": 0, "_primary_term": 1, "found": true});
        hit.get("_source").into_iter().for_each(|source| document["_source"] = source.clone());
        document
    };
    let mut documents = wanted.iter().map(document);
    match shape {
        Documents::Many => Ok(json!({"docs": Value::from_iter(documents)})),
        Documents::One | Documents::Source => {
            let document = documents.next().unwrap_or_default();
            if document["found"] == true { Ok(document) } else { Err((StatusCode::NOT_FOUND, document)) }
        }
    }
}
