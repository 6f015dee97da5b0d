//! Rules on what a watched product does at the gateway. Each move is in the ledger before the product gets its answer.

use serde_json::{Value, json};

use super::{refusal, sources};
use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::base::json::plain_text;
use crate::base::text::clip;
use crate::job::attempt::exchange::diverged;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::protocol::staging::{Event, PhaseLogs};
use crate::protocol::tools::{Act, Move, ResponseAction};
use crate::rules::play::exercise::Exercise;
use crate::rules::play::target::last_part;
use crate::subject::gateway::Seen;

/// The ledger keeps so much of a response, and the digest of all of it.
const LONGEST_RESPONSE: usize = 32 << 10;
const LONGEST_REQUEST: usize = 16 << 10;
const LONGEST_REFUSED: usize = 1000;
const NO_STEPS: &str = "too few steps are left for this: give your result";

/// Adds an entry to the attempt. It gets the parents that it has beside the request.
pub(crate) type Append<'r> = &'r mut dyn FnMut(Record, &[Seq]) -> Result<Seq>;

pub(crate) struct Referee<'r, 'a> {
    exercise: &'r mut Exercise<'a>,
    logs: &'r PhaseLogs,
}

impl<'r, 'a> Referee<'r, 'a> {
    pub(super) fn new(exercise: &'r mut Exercise<'a>, logs: &'r PhaseLogs) -> Self {
        Self { exercise, logs }
    }

    /// Takes an entry that is in the ledger.
    pub(crate) fn take(&mut self, seq: Seq, record: &Record) -> Result<()> {
        self.exercise.see(seq, record).map_err(|_| diverged(seq))
    }

    /// The searches of all phases so far.
    pub(crate) fn searches(&self) -> u32 {
        self.exercise.log.queries
    }

    pub(crate) fn see(&mut self, seen: Seen, append: Append<'_>) -> Result<()> {
        // A product that has hung up gets no answer, and its move stands.
        match seen {
            Seen::Search { request, steps, verdict, .. } if steps > self.exercise.steps_left() => {
                self.refuse(&request, NO_STEPS, append)?;
                _ = verdict.send(Err(NO_STEPS.to_owned()));
            }
            Seen::Search { request, response, status, steps, shown, verdict } => {
                let result = json!({
                    "status": status, "steps": steps, "bytes": response.len(), "sha256": sha256_hex(&response),
                    "response": clip(&response, LONGEST_RESPONSE),
                });
                self.record(Record::Query { sql: clip(&request, LONGEST_REQUEST).into(), result, shown }, &[], append)?;
                _ = verdict.send(Ok(()));
            }
            Seen::Action { arguments, result } => _ = result.send(self.act(&arguments, append)?),
            Seen::Refused { request, cause } => self.refuse(&request, &cause, append)?,
            Seen::Result { .. } | Seen::Failed(_) => {}
        }
        Ok(())
    }

    /// The result never says whether the action was right.
    fn act(&mut self, arguments: &Value, append: Append<'_>) -> Result<Value> {
        let Some(steps_left) = self.exercise.steps_left().checked_sub(1) else {
            self.refuse(&format!("POST /huntproof/actions\n{arguments}"), NO_STEPS, append)?;
            return Ok(json!({"error": NO_STEPS, "steps_left": 0}));
        };
        let (taken, record, parents) = self.rule_on(Move::read("act", arguments))?;
        self.record(record, &parents, append)?;
        Ok(if let Move::Misuse(cause) = taken {
            json!({"error": cause, "steps_left": steps_left})
        } else {
            json!({"done": true, "steps_left": steps_left})
        })
    }

    /// Records a move that the product's result makes, and takes it.
    pub(super) fn conclude(&mut self, asked: Move, append: Append<'_>) -> Result<Seq> {
        let (taken, record, parents) = self.rule_on(asked)?;
        let naming = if let Record::Act { naming, .. } = &record { naming.clone() } else { Vec::new() };
        let seq = append(record, &parents)?;
        self.exercise.take(&taken, seq, &naming);
        Ok(seq)
    }

    /// The move that stands, its entry, and the searches that showed what it cites.
    fn rule_on(&self, asked: Move) -> Result<(Move, Record, Vec<Seq>)> {
        let taken = refusal(&asked, self.exercise)?.unwrap_or(asked);
        let (record, parents) = match &taken {
            Move::Act(act) => (
                Record::Act { act: act.clone(), naming: self.naming(act) },
                sources(self.exercise, act.evidence.iter()),
            ),
            Move::Report(report) => {
                let cited = report.evidence.iter().flatten().chain(report.cited_by_findings());
                (Record::Report(report.clone()), sources(self.exercise, cited))
            }
            Move::Misuse(cause) | Move::Query(cause) => {
                (Record::Misuse { cause: cause.clone(), request: None }, vec![])
            }
        };
        Ok((taken, record, parents))
    }

    /// For a removal, those of the cited events that hold the target, or the last part of its path.
    fn naming(&self, act: &Act) -> Vec<String> {
        let name = last_part(&act.target).to_ascii_lowercase();
        let holds_it = |event: Event| event.values().any(|it| plain_text(it).to_ascii_lowercase().contains(&name));
        let cited = act.evidence.iter().filter(|_| act.action == ResponseAction::RemovePersistence);
        cited.filter(|id| self.event(id).is_some_and(holds_it)).cloned().collect()
    }

    fn event(&self, id: &str) -> Option<Event> {
        let own = self.logs.own.values().flatten().find(|event| event.get("event_id").is_some_and(|own| own == id));
        own.cloned().or_else(|| {
            let (background, shown) = self.logs.background.as_ref()?;
            let (table, row) = background.find(id)?;
            shown[table].has(row).then(|| background.event(table, row))
        })
    }

    fn refuse(&mut self, request: &str, cause: &str, append: Append<'_>) -> Result<()> {
        let (cause, request) = (clip(cause, LONGEST_REFUSED).into(), Some(clip(request, LONGEST_REFUSED).into()));
        self.record(Record::Misuse { cause, request }, &[], append)
    }

    fn record(&mut self, record: Record, parents: &[Seq], append: Append<'_>) -> Result<()> {
        let seq = append(record.clone(), parents)?;
        self.take(seq, &record)
    }
}
