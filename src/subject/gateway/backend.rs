//! What the gateway needs of a SIEM: to stage logs, and to answer a product's requests from one lane's logs alone.

use std::time::Duration;

use axum::body::Bytes;
use axum::http::{Request, Response, StatusCode};

use crate::protocol::investigation::Alert;
use crate::protocol::staging::PhaseLogs;
use crate::subject::{Fault, FaultKind};

/// A fault of the SIEM's. It pauses the run, and never counts against the product.
pub(super) type Reached<T> = Result<T, Fault>;

/// What is drawn once a run, and kept by a resume.
#[derive(Clone)]
pub(crate) struct RunStaging {
    /// Lower-case hexadecimal. It names all that the run stages, and the product never learns it.
    pub(crate) name: String,
}

/// What a product's request was.
pub(super) enum Kind {
    /// The version, a list of indexes or a mapping. It shows no event, and costs no step.
    Information,
    /// This many searches, each of which costs a step.
    Search(u32),
    /// More results of a search that has been paid for.
    Page,
    /// A search of the index `alerts` and no other. It costs no step, and is answered between attempts too.
    Alerts,
    /// It is not passed on, for this cause.
    Refused(StatusCode, String),
}

pub(super) struct Served {
    /// As the product gets it.
    pub(super) response: Response<Bytes>,
    /// The ids of the events that it holds, or whose documents or rows it holds.
    pub(super) shown: Vec<String>,
}

pub(super) trait Backend: Send + Sync {
    /// Loads the next part of the background, after the events that are `loaded`. Gives how many are loaded then,
    /// and whether that is all. To load a part again does no harm.
    fn load_background(&self, logs: &PhaseLogs, days: i64, loaded: usize) -> Reached<(usize, bool)>;

    /// From now on the lane finds these logs, moved by so many days, and no others. Gives the time that they need to settle.
    fn show(&self, lane: usize, logs: &PhaseLogs, days: i64) -> Reached<Duration>;

    /// From now on the lane's index `alerts` holds these documents, by their ids, and no others.
    fn show_alerts(&self, _lane: usize, _alerts: &[(String, Alert)]) -> Reached<()> {
        Err(FaultKind::Blocked("hand the product its alerts by `submit`").because("this SIEM has no index of alerts"))
    }

    /// The lane finds nothing, and its scrolls and jobs are over.
    fn clear(&self, lane: usize) -> Reached<()>;

    /// Deletes all that this run has staged, and nothing else.
    fn delete_all(&self) -> Reached<()>;

    /// Contacts nothing.
    fn kind_of(&self, lane: usize, request: &Request<Bytes>) -> Kind;

    /// Answers a request that was not refused.
    fn serve(&self, lane: usize, request: &Request<Bytes>) -> Reached<Served>;

    /// In the SIEM's own shape.
    fn error(&self, status: StatusCode, cause: &str) -> Response<Bytes>;

    /// The response, but an error in the format that the request asks for, where a SIEM has several.
    fn as_asked(&self, _request: &Request<Bytes>, response: Response<Bytes>) -> Response<Bytes> {
        response
    }
}
