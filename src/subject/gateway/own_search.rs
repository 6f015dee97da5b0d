//! A search of our own, which tells logs that cannot be found from a product that does not find them.

use axum::body::Bytes;
use axum::http::Request;
use url::form_urlencoded;

use super::backend::Reached;
use super::{Gateway, outage};

impl Gateway {
    /// Whether a search for everything shows this event. It is for a lane that holds only a few.
    pub(crate) fn finds(&self, lane: usize, id: &str) -> Reached<bool> {
        let server = self.server()?;
        let request = if server.is_splunk {
            let fields = [("search", &*format!("search index={}", self.index())), ("output_mode", "json")];
            let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
            Request::post("/services/search/jobs/export").body(Bytes::from(form))
        } else {
            Request::get(format!("/{}/_search", self.index())).body(Bytes::new())
        };
        let served = server.backend.serve(lane, &request.expect("the address is valid")).map_err(outage)?;
        Ok(served.shown.iter().any(|shown| shown == id))
    }
}
