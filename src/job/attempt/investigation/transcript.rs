//! The built-in analyst's investigation, kept as one entry beside the subject's.

use serde_json::Value;

use crate::base::error::Result;
use crate::job::attempt::exchange::{Exchange, Received};
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::protocol::ask::Request;
use crate::protocol::wire::built_in::decode;
use crate::rules::play::scenario::Scenario;
use crate::subject::baseline::Baseline;

/// Its replies and moves, without the prompts and the rows, which its SQL gives again.
pub(crate) fn baseline_record(mut scenario: Scenario<'_>, analyst: &Baseline) -> Result<Record> {
    (scenario.abilities.is_watched, scenario.abilities.recommends) = (false, false);
    let mut transcript = Transcript { analyst, records: Vec::new() };
    super::play(scenario, &mut transcript)?;
    Ok(Record::BaselineRun { moves: transcript.records })
}

struct Transcript<'a> {
    analyst: &'a Baseline,
    records: Vec<Record>,
}

impl Exchange for Transcript<'_> {
    fn begin(&mut self, _attempt: &str) {}

    fn ask(&mut self, request: &Request<'_>, _parents: &[Seq]) -> Result<Received> {
        let reply = self.analyst.reply(request.ask);
        let said = decode(&reply);
        Ok(Received { seq: self.record(Record::Reply(reply), &[])?, said })
    }

    fn record(&mut self, record: Record, _parents: &[Seq]) -> Result<Seq> {
        self.records.push(record);
        Ok(self.records.len() as Seq - 1)
    }

    fn observe(&mut self, run: &mut dyn FnMut() -> Result<Record>, parents: &[Seq]) -> Result<(Seq, Record)> {
        let record = run()?;
        let mut kept = record.clone();
        if let Record::Query { result, .. } = &mut kept {
            *result = Value::Null;
        }
        Ok((self.record(kept, parents)?, record))
    }
}
