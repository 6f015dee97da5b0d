//! A cap on how often the subject is called, such as `10/hour`.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::text::pattern;

const UNITS: [(&str, u64); 4] = [("second", 1), ("minute", 60), ("hour", 3600), ("day", 86_400)];

/// At most so many calls in any span of this length.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Rate {
    pub(crate) calls: usize,
    unit: usize,
}

impl Rate {
    pub(crate) fn span(self) -> Duration {
        Duration::from_secs(UNITS[self.unit].1)
    }
}

impl TryFrom<String> for Rate {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text.to_lowercase();
        let read = || {
            let parts = pattern!(r"(?-u)^\s*(\d{1,7})(?:\s*/\s*|\s+(?:an?|per)\s+)([a-z]+)\s*$").captures(&text)?;
            let unit = UNITS.iter().position(|(name, _)| name.starts_with(&parts[2]))?;
            Some(Self { calls: parts[1].parse().ok().filter(|calls| *calls > 0)?, unit })
        };
        read().ok_or("a rate is a number of calls per second, minute, hour or day, such as 10/hour")
    }
}

impl From<Rate> for String {
    fn from(rate: Rate) -> Self {
        format!("{}/{}", rate.calls, UNITS[rate.unit].0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_reads_as_people_write_it() {
        for text in ["10/hour", "10 an hour", "10 per Hour", " 10 / h"] {
            assert_eq!(Rate::try_from(text.to_owned()).map(String::from).as_deref(), Ok("10/hour"));
        }
        assert!(
            ["0/hour", "10", "10/month", "ten an hour"].iter().all(|text| Rate::try_from(text.to_string()).is_err())
        );
    }
}
