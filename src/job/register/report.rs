//! The trend report: what its template shows, and the files that go with it.

use chrono::{DateTime, NaiveDate, Utc};
use serde::Serialize;
use serde_json::{Value, json};

use super::baseline::watched;
use super::entry::Sealed;
use super::status::{Concern, RunStatus, Status};
use super::{Register, file_name};
use crate::base::json::pretty_json;
use crate::model::plan::style::Style;
use crate::report::conclusions;
use crate::report::derived::{Kind, POAM_FILE, REGISTER_FOLDER, Report};
use crate::report::items::Item;
use crate::report::oscal::Heading;
use crate::report::oscal::actions::poam;
use crate::report::wording::drawn;
use crate::rules::series::scorecard::Metric;
use crate::rules::statistics::MeanScore;

/// What the first page has room for.
const FIRST_NOTICES: usize = 5;
/// In half-ems. trend.json has every text in full.
const LONGEST_PROSE: usize = 1000;

/// `trend.json`
#[derive(Serialize)]
pub(crate) struct Trend<'a> {
    #[serde(flatten)]
    status: &'a Status<'a>,
    /// Whether every entry's signer was checked against a trusted certificate.
    trusted: bool,
    figures: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    figure: Metric,
    points: Vec<Point>,
}

/// A figure in one run, on all of that run's cases.
#[derive(Serialize)]
struct Point {
    run: usize,
    #[serde(flatten)]
    standing: MeanScore,
}

impl Register {
    pub(crate) fn report(&self, status: &Status<'_>, at: DateTime<Utc>, trusted: bool, style: Style) -> Report {
        let trend = Trend::of(status, trusted);
        let entries = (1..)
            .zip(&self.entries)
            .map(|(seq, filed)| (format!("{REGISTER_FOLDER}/{}", file_name(seq)), filed.text.clone()));
        let files = entries.chain(plan_of_action(status, at).map(|text| (POAM_FILE.to_owned(), text))).collect();
        Report { kind: Kind::Trend, data: pretty_json(&trend), model: trend.model(&style), style, files }
    }
}

impl Status<'_> {
    /// The paper of the latest plan, and the latest marking that any had. A register holds no logo or font.
    pub(crate) fn style(&self) -> Style {
        let paper = self.sealed().next_back().and_then(|(_, sealed)| sealed.paper);
        Style::plain(paper, self.sealed().rev().find_map(|(_, sealed)| sealed.marking.clone()))
    }
}

pub(crate) fn plan_of_action(status: &Status<'_>, at: DateTime<Utc>) -> Option<String> {
    let (run, sealed) = status.sealed().next_back()?;
    let heading = Heading {
        title: sealed.title.clone().unwrap_or_else(|| "Periodic validation".to_owned()),
        key: format!("{}-{}", status.head, status.as_of),
        at,
        organization: sealed.organization.clone(),
        subject: run.subject.name.clone(),
        subject_version: run.subject.version.clone(),
        ssp: sealed.ssp.clone(),
    };
    Some(poam(&heading, &status.items.iter().map(|each| each.item.clone()).collect::<Vec<Item>>()))
}

impl<'a> Trend<'a> {
    pub(crate) fn of(status: &'a Status<'a>, trusted: bool) -> Self {
        let line = |figure: Metric| {
            let point =
                |(_, sealed): (_, &Sealed)| Some(Point { run: sealed.run, standing: sealed.scorecard.mean(&figure)? });
            Line { points: status.sealed().filter_map(point).collect(), figure }
        };
        let figures = watched(status.sealed().map(|(_, sealed)| sealed)).into_iter().map(line).collect();
        Self { status, trusted, figures }
    }

    fn model(&self, style: &Style) -> Value {
        let status = self.status;
        let run = |run: &RunStatus<'_>| json!({"day": run.started.date_naive(), "at": self.place(run.started.date_naive()), "name": style.shorten(&run.subject.full_name(), 100), "is": run});
        // The name opens the headline, so it is shortened and the finding is not.
        let name = status.sealed().next_back().map(|(run, _)| run.subject.full_name()).unwrap_or_default();
        let organization = status.sealed().next_back().and_then(|(_, sealed)| sealed.organization.as_deref());
        let first_notices = status.notices.iter().take(FIRST_NOTICES).map(|notice| style.shorten(&notice.text, 260));
        let model = json!({
            "first_notices": first_notices.collect::<Value>(),
            "status": status,
            "organization": organization.map(|name| style.shorten(name, 100)),
            "verdict": status.verdict_in_words(),
            "headline": status.headline().replacen(&name, &style.shorten(&name, 100), 1),
            "tone": if status.has(Concern::Regressed) { "not-ready" } else if status.is_well() { "ready" } else { "inconclusive" },
            "conclusion": conclusions::of_series(&status.controls),
            "cadence": status.cadence_in_words(),
            "baseline": status.baseline_in_words(),
            "trusted": self.trusted,
            "runs": status.runs.iter().map(run).collect::<Vec<_>>(),
            "missed": status.missed.iter().map(|day| self.place(*day)).collect::<Vec<_>>(),
            "charts": self.figures.iter().map(|line| self.chart(line, style)).collect::<Vec<_>>(),
            "shifts": status.latest.iter().flat_map(|against| &against.figures).map(|shift| shift.figure.meaning()).collect::<Vec<_>>(),
        });
        style.shorten_all(model, LONGEST_PROSE)
    }

    /// Where a day lies on a chart, from 0 to 1.
    fn place(&self, day: NaiveDate) -> f64 {
        let first = self.status.runs[0].started.date_naive();
        (day - first).num_days() as f64 / (self.status.as_of - first).num_days().max(1) as f64
    }

    fn chart(&self, Line { figure, points }: &Line, style: &Style) -> Value {
        let point = |point: &Point| {
            let run = &self.status.runs[point.run - 1];
            let gates = run.sealed.iter().flat_map(|sealed| &sealed.gates).filter(|gate| gate.figure == *figure.like());
            let mut shifts = run.against.iter().flat_map(|against| &against.figures);
            json!({
                "run": point.run,
                "shown": drawn(figure.like(), point.standing.value, point.standing.interval),
                "limits": gates.map(|gate| gate.limit.value()).collect::<Vec<_>>(),
                "movement": shifts.find(|shift| shift.figure == *figure).map(|shift| shift.movement),
            })
        };
        json!({
            "figure": style.shorten(&figure.to_string(), 60),
            "meaning": style.shorten(&figure.meaning(), 110),
            "lower_is_better": figure.like().lower_is_better(),
            "points": points.iter().map(point).collect::<Vec<_>>(),
        })
    }
}
