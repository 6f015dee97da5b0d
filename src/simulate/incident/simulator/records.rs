//! Rows that a step adds to the tables that analysts look things up in.

use serde_json::Value;

use super::Simulator;
use super::activity::Part;
use crate::simulate::incident::Played;
use crate::simulate::incident::library::action::Action;
use crate::simulate::incident::row::Fields;
use crate::simulate::incident::truth::{Event, Table};

/// These are exported each night, so a row's time says nothing of when it was written.
const EXPORTED: [Table; 4] = [Table::Assets, Table::Directory, Table::Schedules, Table::Reputation];
/// The columns that hold numbers or truth values.
const UNQUOTED: [&str; 4] = ["score", "utc_offset", "enabled", "privileged"];

impl Simulator<'_> {
    pub(super) fn add_record(&mut self, action: &Action) -> Played<()> {
        let Some(table) = action.recorded_table() else { return Ok(()) };
        self.advance(Part::Own);
        let mut fields = Fields::default();
        for column in &table.columns()[1..] {
            let value = self.option(action, column)?.map_or(Value::Null, |text| {
                let parsed = UNQUOTED.contains(&column.as_str()).then(|| serde_json::from_str(&text).ok()).flatten();
                parsed.filter(|it: &Value| it.is_number() || it.is_boolean()).unwrap_or(Value::String(text))
            });
            fields.add(&format!(",\"{column}\":"), &value);
        }
        let time = if EXPORTED.contains(&table) { self.world.exported() } else { self.now };
        self.output.events.extend(self.world.collects(table).then(|| Event::new(table, time, &fields.into_text())));
        Ok(())
    }
}
