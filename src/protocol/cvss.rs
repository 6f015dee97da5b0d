//! CVSS 3 base vectors and their scores.

use std::fmt;
use std::str::FromStr;

/// The base metrics in vector order: abbreviation, our name, and labels. A label's first letter is its value.
pub(crate) const METRICS: [(&str, &str, &[&str]); 8] = [
    ("AV", "attack_vector", &["network", "adjacent", "local", "physical"]),
    ("AC", "attack_complexity", &["low", "high"]),
    ("PR", "privileges", &["none", "low", "high"]),
    ("UI", "interaction", &["none", "required"]),
    ("S", "scope", &["unchanged", "changed"]),
    ("C", "confidentiality", &["none", "low", "high"]),
    ("I", "integrity", &["none", "low", "high"]),
    ("A", "availability", &["none", "low", "high"]),
];
/// Temporal and environmental metrics, which a vector may carry and the base score ignores.
const OTHER_METRICS: [&str; 14] =
    ["E", "RL", "RC", "CR", "IR", "AR", "MAV", "MAC", "MPR", "MUI", "MS", "MC", "MI", "MA"];

/// The word for a score's band.
pub(super) fn rating(score: f64) -> &'static str {
    let bands = [(9.0, "critical"), (7.0, "high"), (4.0, "medium"), (0.1, "low")];
    bands.iter().find(|(least, _)| score >= *least).map_or("none", |(_, word)| word)
}

/// One label for each of [`METRICS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BaseVector([&'static str; 8]);

impl BaseVector {
    /// Builds a vector from a label, or its first letter, for each metric's name.
    pub(crate) fn from_labels<'a>(label_of: impl Fn(&str) -> Option<&'a str>) -> Result<Self, String> {
        let mut chosen = [""; 8];
        for (slot, (abbreviation, name, labels)) in chosen.iter_mut().zip(METRICS) {
            let given = label_of(name).ok_or_else(|| format!("{name} ({abbreviation}) is missing"))?.trim();
            let fits = |label: &&&str| label.eq_ignore_ascii_case(given) || label[..1].eq_ignore_ascii_case(given);
            *slot = labels
                .iter()
                .find(fits)
                .ok_or_else(|| format!("{name} ({abbreviation}) must be one of {}", labels.join(", ")))?;
        }
        Ok(Self(chosen))
    }

    /// Each metric's name with its label.
    pub(crate) fn labels(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        METRICS.iter().map(|(_, name, _)| *name).zip(self.0)
    }

    /// The keys of the seven prioritization tasks, by task id.
    pub(crate) fn task_keys(self) -> impl Iterator<Item = (String, serde_json::Value)> {
        let impact = self.labels().skip(5).collect();
        let exploitability = self.labels().take(5).map(|(name, label)| (name.to_owned(), label.into()));
        exploitability.chain([("impact".to_owned(), impact), ("severity".to_owned(), self.score().into())])
    }

    pub(crate) fn score(self) -> f64 {
        let vector: cvss::v3::Vector = self.to_string().parse().expect("every metric has a valid value");
        vector.base_score().value()
    }
}

impl fmt::Display for BaseVector {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("CVSS:3.1")?;
        METRICS
            .iter()
            .zip(self.0)
            .try_for_each(|((metric, ..), label)| write!(out, "/{metric}:{}", label[..1].to_uppercase()))
    }
}

impl FromStr for BaseVector {
    type Err = String;

    /// Reads a 3.0 or 3.1 vector, with or without its prefix, in any letter case and order.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().trim_matches(['(', ')']).to_uppercase();
        let mut parts: Vec<(&str, &str)> = Vec::new();
        for part in text.split('/').filter(|part| !part.trim().is_empty()) {
            let (metric, value) = part.split_once(':').ok_or("a vector's parts are METRIC:VALUE, joined by /")?;
            let (metric, value) = (metric.trim(), value.trim());
            if metric == "CVSS" && !["3.0", "3.1"].contains(&value) {
                return Err(format!("it is a vector of CVSS {value}, not 3.0 or 3.1"));
            }
            if metric != "CVSS" && !OTHER_METRICS.contains(&metric) && !METRICS.iter().any(|known| known.0 == metric) {
                return Err(format!("{metric} is not a CVSS 3 metric"));
            }
            if parts.iter().any(|(seen, _)| *seen == metric) {
                return Err(format!("{metric} is given twice"));
            }
            parts.push((metric, value));
        }
        Self::from_labels(|name| {
            let (abbreviation, ..) = METRICS.iter().find(|metric| metric.1 == name)?;
            parts.iter().find(|(metric, _)| metric == abbreviation).map(|(_, value)| *value)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_reads_with_or_without_its_prefix_and_temporal_parts() {
        for text in ["CVSS:3.0/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H/E:U/RL:O", "av:n/ac:l/pr:n/ui:n/s:u/c:h/i:h/a:h"] {
            assert_eq!(text.parse::<BaseVector>().unwrap().score(), 9.8);
        }
    }

    #[test]
    fn other_versions_and_partial_or_repeated_metrics_are_refused() {
        let whole = "AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H";
        for text in
            [&format!("CVSS:4.0/{whole}"), &format!("{whole}/AV:L"), "AV:N/AC:L/Au:N/C:P/I:P/A:P", "AV:N", "high"]
        {
            assert!(text.parse::<BaseVector>().is_err(), "{text}");
        }
    }
}
