//! The routes of Splunk's REST API that a product may take, and the parameters that are passed on.

use axum::body::Bytes;
use axum::http::{Method, Request, StatusCode};
use url::form_urlencoded;

use super::output::Mode;
use super::spl::Scope;
use crate::base::text::pattern;

const OF_JOBS: &str = "earliest_time latest_time now time_format rf required_field_list adhoc_search_level \
    status_buckets max_count";
const OF_RESULTS: &str = "count offset output_time_format";
const READ_ONLY: &str =
    "only searches, their results, the list of indexes and the server's information are served here";

pub(super) type Form = Vec<(String, String)>;
pub(super) type Refusal = (StatusCode, String);

pub(super) enum Route {
    Server,
    User,
    Indexes,
    /// A search that leaves a job.
    Dispatch(Form),
    /// A search whose rows are the answer.
    Oneshot {
        form: Form,
        is_export: bool,
    },
    Status(String),
    Rows {
        id: String,
        part: String,
        form: Form,
    },
    Control {
        id: String,
        form: Form,
    },
}

/// Those of the address and of the body.
pub(super) struct Parameters(Form);

impl Parameters {
    pub(super) fn of(request: &Request<Bytes>) -> Self {
        let query = request.uri().query().unwrap_or_default().as_bytes();
        Self([query, &request.body()[..]].into_iter().flat_map(form_urlencoded::parse).map(owned).collect())
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, value)| given == name && !value.is_empty()).map(|(_, value)| value.as_str())
    }

    pub(super) fn mode(&self) -> Option<Mode> {
        self.get("output_mode").map_or(Some(Mode::Xml), |word| word.parse().ok())
    }

    /// The fields that are asked for, which may have wildcards. With none, all are.
    pub(super) fn fields(&self) -> Vec<&str> {
        let lists = self.0.iter().filter(|(name, _)| ["f", "field_list"].contains(&name.as_str()));
        lists.flat_map(|(_, list)| list.split(',')).map(str::trim).filter(|name| !name.is_empty()).collect()
    }

    fn among(&self, names: &str) -> Form {
        self.0.iter().filter(|(name, _)| names.split_whitespace().any(|known| known == name)).cloned().collect()
    }
}

pub(super) fn owned((name, value): (impl Into<String>, impl Into<String>)) -> (String, String) {
    (name.into(), value.into())
}

fn forbidden(cause: impl Into<String>) -> Refusal {
    (StatusCode::FORBIDDEN, cause.into())
}

impl Route {
    pub(super) fn of(request: &Request<Bytes>, parameters: &Parameters, scope: &Scope<'_>) -> Result<Self, Refusal> {
        let services = pattern!("^/(?:services|servicesNS/[^/]+/[^/]+)/(.*?)/*$");
        let path = services.captures(request.uri().path()).ok_or_else(|| forbidden(READ_ONLY))?;
        let mut path = Vec::from_iter(path[1].split('/').filter(|part| !part.is_empty()));
        if matches!(path[..], ["search", "v1" | "v2", ..]) {
            path.remove(1);
        }
        if parameters.mode().is_none() {
            return Err((StatusCode::BAD_REQUEST, "this `output_mode` is not known".to_owned()));
        }
        let control = |sid: &str, action: &str| Self::Control {
            id: sid.to_owned(),
            form: [vec![owned(("action", action))], parameters.among("ttl")].concat(),
        };
        Ok(match (request.method(), &path[..]) {
            (&Method::GET, ["server", "info"] | ["server", "info", "server-info"]) => Self::Server,
            (&Method::GET, ["authentication", "current-context"]) => Self::User,
            (&Method::GET, ["data", "indexes" | "indexes-extended"]) => Self::Indexes,
            (&Method::GET, ["data", "indexes" | "indexes-extended", name]) if *name == scope.index => Self::Indexes,
            (&Method::GET, ["data", "indexes" | "indexes-extended", _]) => {
                return Err((StatusCode::NOT_FOUND, format!("the only index is `{}`", scope.index)));
            }
            (&Method::GET | &Method::POST, ["search", "jobs", "export"]) => {
                let mut form = job(parameters, scope)?;
                form.extend(parameters.among("output_time_format").into_iter().chain([owned(("count", "0"))]));
                Self::Oneshot { form, is_export: true }
            }
            (&Method::POST, ["search", "jobs"]) => match parameters.get("exec_mode").unwrap_or("normal") {
                "oneshot" => Self::Oneshot {
                    form: [job(parameters, scope)?, parameters.among(OF_RESULTS)].concat(),
                    is_export: false,
                },
                mode @ ("normal" | "blocking") => {
                    Self::Dispatch([job(parameters, scope)?, vec![owned(("exec_mode", mode))]].concat())
                }
                _ => return Err((StatusCode::BAD_REQUEST, "this `exec_mode` is not known".to_owned())),
            },
            (&Method::GET, ["search", "jobs", sid]) => Self::Status((*sid).to_owned()),
            (&Method::DELETE, ["search", "jobs", sid]) => control(sid, "cancel"),
            (&Method::POST, ["search", "jobs", sid, "control"]) => match parameters.get("action") {
                Some(action @ ("cancel" | "finalize" | "touch" | "setttl" | "enablepreview" | "disablepreview")) => {
                    control(sid, action)
                }
                _ => return Err(forbidden("a job can only be cancelled, finalized or kept alive here")),
            },
            (
                &Method::GET | &Method::POST,
                ["search", "jobs", sid, part @ ("results" | "results_preview" | "events")],
            ) => {
                let mut form = parameters.among(OF_RESULTS);
                if let Some(spl) = parameters.get("search") {
                    form.push(owned(("search", scope.post_process(spl).map_err(forbidden)?)));
                }
                Self::Rows { id: (*sid).to_owned(), part: (*part).to_owned(), form }
            }
            _ => return Err(forbidden(READ_ONLY)),
        })
    }
}

/// The parameters of a new job. Any other is left out, unless the answer would then be another than was asked for.
fn job(parameters: &Parameters, scope: &Scope<'_>) -> Result<Form, Refusal> {
    if let Some(name) = ["index_earliest", "index_latest"].into_iter().find(|name| parameters.get(name).is_some()) {
        return Err(forbidden(format!("`{name}` cannot be searched by here: use `earliest_time` and `latest_time`")));
    }
    let mut times = ["earliest_time", "latest_time"].into_iter().filter_map(|name| parameters.get(name));
    if times.any(|time| time.starts_with("rt")) || parameters.get("search_mode") == Some("realtime") {
        return Err(forbidden("real-time searches cannot be run here"));
    }
    let spl = parameters.get("search").ok_or((StatusCode::BAD_REQUEST, "the `search` is missing".to_owned()))?;
    Ok([vec![owned(("search", scope.search(spl).map_err(forbidden)?))], parameters.among(OF_JOBS)].concat())
}
