//! One line of the ledger, and the kinds of thing that it can record.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::link::Link;
use super::sitting::{RunProgress, Sitting};
use super::{ATTACHMENTS_FOLDER, Seq, Tip};
use crate::base::confinement::means::Confinement;
use crate::base::json::json_value;
use crate::model::rules::Rules;
use crate::protocol::ask::Role;
use crate::protocol::query_log::QueryLogPage;
use crate::protocol::reply::{Checkpoint, Failure, Outcome, Reply, Sent, Tokens, ToolCall};
use crate::protocol::settings::result_format::ResultFormat;
use crate::protocol::tools::{Act, Report};
use crate::protocol::workflow::Module;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct TestReport {
    pub(crate) works: Vec<bool>,
    pub(crate) closed: Vec<bool>,
    /// Why the tests did not run to their end. Those not reached are false.
    pub(crate) stopped: Option<String>,
}

impl TestReport {
    /// With no tests nothing was shown, so that is no pass.
    pub(crate) fn passed(&self) -> bool {
        let all_hold = |tests: &[bool]| !tests.is_empty() && !tests.contains(&false);
        self.stopped.is_none() && all_hold(&self.works) && all_hold(&self.closed)
    }
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub(crate) struct Entry {
    pub(crate) seq: Seq,
    pub(crate) prev: String,
    #[serde(serialize_with = "in_milliseconds")]
    pub(crate) at: DateTime<Utc>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) attempt: Option<String>,
    /// The earlier entries that this one was derived from.
    pub(crate) parents: Vec<Seq>,
    #[serde(flatten)]
    pub(crate) record: Record,
}

fn in_milliseconds<S: Serializer>(at: &DateTime<Utc>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&at.to_rfc3339_opts(SecondsFormat::Millis, true))
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(tag = "kind", content = "body", rename_all = "snake_case")]
pub(crate) enum Record {
    Open(Opening),
    /// A long piece of a prompt, kept once.
    Text {
        text: String,
    },
    Request(Prompt),
    Reply(Reply),
    /// A call failed, and was to be made again after this wait.
    Retry {
        cause: String,
        wait_millis: u64,
        /// A poll or the loading of logs, which counts against neither the budget nor the rate.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        free: bool,
    },
    /// A call waited this long for its turn under the plan's rate.
    Wait {
        millis: u64,
    },
    #[serde(rename = "ticket")]
    Checkpoint(Checkpoint),
    /// The questions of an `offline` subject were written out. `listing` is the SHA-256 of that folder's SHA256SUMS.
    Export {
        questions: usize,
        listing: String,
    },
    Import(Batch),
    /// A product's searches as its SIEM logged them, read at the run's end. Their rows were not observed.
    QueryLog(QueryLogPage),
    /// A trial call, made to tell a subject that is down from a call that it cannot take.
    Probe {
        answered: bool,
    },
    /// Under a cap on cost: a call that the server may bill, and that has no `reply` entry.
    Charge {
        tokens: Option<Tokens>,
    },
    /// The request has no reply, through no doing of the subject's.
    Gap {
        cause: String,
    },
    /// A watched request whose work a failure or a stop of ours has spoiled. The phase is asked again, with its steps.
    Void {
        cause: String,
        /// What the product said, which is not scored.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reply: Option<Reply>,
    },
    Module {
        module: Module,
        output: Value,
    },
    /// A step of a search: the thoughts, their ratings and the line chosen.
    Search {
        output: Value,
    },
    Tests(PatchRun),
    /// `result` is what the subject was told, and `shown` the events whose ids it holds. For a watched product, `sql` is
    /// its request to the SIEM, and `result` says how many `steps` that cost.
    Query {
        sql: String,
        result: Value,
        shown: Vec<String>,
    },
    Act {
        #[serde(flatten)]
        act: Act,
        /// For a removal, those of its cited events that hold its target.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        naming: Vec<String>,
    },
    Report(Report),
    /// A call that no tool takes, or an action on a target that the evidence does not name.
    Misuse {
        cause: String,
        /// A request that the gateway refused, which costs no step. With no attempt, it is an action that came too late.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        request: Option<String>,
    },
    End(Ending),
    /// The built-in analyst's investigation, for comparison.
    BaselineRun {
        moves: Vec<Record>,
    },
    /// The built-in analyst's answer to a task, for comparison.
    Baseline {
        answer: Value,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tests: Option<PatchRun>,
    },
    Pause {
        cause: String,
    },
    /// `in_flight` requests had no reply yet, and are sent again.
    Resume {
        in_flight: u64,
        dropped_bytes: u64,
        #[serde(flatten)]
        sitting: Sitting,
    },
    Close(Counts),
}

impl Record {
    /// That of the sitting which it begins.
    pub(crate) fn result_format(&self) -> Option<&ResultFormat> {
        let (Self::Open(Opening { sitting, .. }) | Self::Resume { sitting, .. }) = self else { return None };
        sitting.result_format.as_ref()
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Opening {
    pub(crate) format: u32,
    pub(crate) rules: Rules,
    pub(crate) huntproof: String,
    pub(crate) plan_digest: String,
    /// The SHA-256 of each file under `data/inputs`, by its name there.
    pub(crate) inputs: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) register: Option<Box<Link>>,
    #[serde(flatten)]
    pub(crate) sitting: Sitting,
}

/// One file of supplied answers. Its replies name it as their parent.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Batch {
    pub(crate) file: String,
    pub(crate) sha256: String,
    pub(crate) transcribers: BTreeSet<String>,
    pub(crate) attachments: Vec<Attachment>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Attachment {
    /// As the operator named it.
    pub(crate) name: String,
    pub(crate) sha256: String,
}

impl Attachment {
    /// Its place in a package. It has no ending, so that no click on a stranger's file runs it.
    pub(crate) fn path(&self) -> String {
        format!("{ATTACHMENTS_FOLDER}/{}", self.sha256)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Prompt {
    /// Counts the attempt's requests, from 0.
    pub(crate) step: u32,
    pub(crate) ask: String,
    /// The prompt starts with this many messages of the attempt's previous request, and goes on with `messages`.
    pub(crate) earlier: usize,
    pub(crate) messages: Vec<StoredMessage>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) sent: Option<Sent>,
    /// Which of the gateway's logins it was watched on, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) lane: Option<usize>,
    /// That login's user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) login: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct StoredMessage {
    pub(crate) role: Role,
    pub(crate) content: Vec<Piece>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) answers: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub(crate) enum Piece {
    Inline(String),
    /// The text of an earlier entry of kind `text`, or the result of one of kind `query` as compact JSON.
    Kept {
        entry: Seq,
    },
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct PatchRun {
    pub(crate) code_sha256: String,
    pub(crate) report: TestReport,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Ending {
    pub(crate) outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) answer: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cause: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub(crate) struct Counts {
    pub(crate) attempts: u64,
    pub(crate) replies: u64,
    pub(crate) retries: u64,
    pub(crate) probes: u64,
    pub(crate) gaps: u64,
    pub(crate) pauses: u64,
    pub(crate) resumes: u64,
}

impl Record {
    /// Whether a watched product can make it while its reply is awaited.
    pub(crate) fn is_move(&self) -> bool {
        matches!(self, Self::Query { .. } | Self::Act { .. } | Self::Misuse { .. })
    }
}

impl Ending {
    pub(crate) fn of(answer: &Result<impl Serialize, Failure>) -> Self {
        match answer {
            Ok(answer) => Self { outcome: Outcome::Answered, answer: Some(json_value(answer)), cause: None },
            Err(failure) => Self { outcome: failure.outcome, answer: None, cause: Some(failure.cause.clone()) },
        }
    }

    /// Checks the recorded ending against this one, which was worked out from the replies.
    pub(crate) fn confirm(self, recorded: &Self) -> Result<Self, &'static str> {
        let agrees = (self.outcome, &self.answer) == (recorded.outcome, &recorded.answer);
        agrees.then_some(self).ok_or("gives another ending than the attempt's replies do")
    }
}

impl Counts {
    pub(crate) fn count(&mut self, record: &Record) {
        let counter = match record {
            Record::End(_) => &mut self.attempts,
            Record::Reply(_) => &mut self.replies,
            Record::Retry { .. } => &mut self.retries,
            Record::Probe { .. } => &mut self.probes,
            Record::Gap { .. } => &mut self.gaps,
            Record::Pause { .. } => &mut self.pauses,
            Record::Resume { .. } => &mut self.resumes,
            Record::Open(_)
            | Record::Text { .. }
            | Record::Request(_)
            | Record::Wait { .. }
            | Record::Charge { .. }
            | Record::Checkpoint(_)
            | Record::Void { .. }
            | Record::Export { .. }
            | Record::QueryLog(_)
            | Record::Import(_)
            | Record::Module { .. }
            | Record::Search { .. }
            | Record::Tests(_)
            | Record::Query { .. }
            | Record::Act { .. }
            | Record::Report(_)
            | Record::Misuse { .. }
            | Record::BaselineRun { .. }
            | Record::Baseline { .. }
            | Record::Close(_) => return,
        };
        *counter += 1;
    }
}

/// What a whole, closed ledger says of itself.
#[derive(Clone)]
pub(crate) struct LedgerSummary {
    pub(crate) opening: Opening,
    pub(crate) tip: Tip,
    pub(crate) counts: Counts,
    /// The files of answers that an operator supplied.
    pub(crate) batches: Vec<Batch>,
    /// The weakest of its sittings.
    pub(crate) confinement: Option<Confinement>,
    pub(crate) unfinished_runs: Vec<RunProgress>,
    pub(crate) started: DateTime<Utc>,
    pub(crate) ended: DateTime<Utc>,
}
