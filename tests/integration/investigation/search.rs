//! A search of a path, as `suite lint --json` gives it.

use serde_json::Value;

use crate::support::text;

#[derive(Clone, Copy)]
pub struct Search<'a>(pub &'a Value);

impl<'a> Search<'a> {
    pub fn phase(self) -> u64 {
        self.0["phase"].as_u64().unwrap()
    }

    pub fn value(self) -> Option<&'a str> {
        self.0["value"].as_str()
    }

    pub fn window(self) -> Option<[&'a str; 2]> {
        self.0["window"].as_array().map(|window| [0, 1].map(|end| text(&window[end])))
    }

    /// For `all_events`.
    pub fn condition(self) -> String {
        // LIKE uses the index, and takes `_` and `%` for wildcards.
        let holds = |value: &str| format!("text LIKE '%{0}%' AND instr(lower(text), '{0}')", value.replace('\'', "''"));
        let conditions = [
            self.value().map(holds),
            self.0["table"].as_str().map(|table| format!("source = '{table}'")),
            self.window().map(|[from, to]| format!("timestamp BETWEEN '{from}' AND '{to}'")),
        ];
        Vec::from_iter(conditions.into_iter().flatten()).join(" AND ")
    }

    /// Whether a row with this text meets the condition.
    pub fn shows(self, table: &str, text: &str) -> bool {
        self.0["table"].as_str().is_none_or(|own| own == table)
            && self.window().is_none_or(|[from, to]| (from..=to).contains(&time_in(text)))
            && self.value().is_none_or(|value| text.to_ascii_lowercase().contains(value))
    }
}

pub fn time_in(text: &str) -> &str {
    text.strip_prefix("timestamp=").unwrap().split(' ').next().unwrap()
}
