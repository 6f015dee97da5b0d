//! Serves one practice incident on every lane of a plan's gateway, until it is told to stop.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use chrono::Utc;
use serde::Serialize;

use super::attempt::investigation::practice::Incident;
use super::attempt::investigation::staged::Stage;
use super::plan;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::model::ledger::entry::Record;
use crate::model::plan::Plan;
use crate::protocol::investigation::Alert;
use crate::protocol::reply::{Reply, Wire};
use crate::protocol::tools::{Act, Move, Report, read_moves};
use crate::rules::play::schedule::Schedule;
use crate::subject::gateway::{Gateway, Lane, RunStaging, Seen};
use crate::subject::product::practice;
use crate::subject::{Fault, FaultKind};

const TICK: Duration = Duration::from_millis(100);

/// What the operator is shown. None of it says what is right.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Sighting<'a> {
    Ready {
        url: String,
        index: &'a str,
        logins: Vec<&'a str>,
        attempt: &'a str,
        alerts: &'a [Alert],
    },
    Search {
        login: &'a str,
        request: &'a str,
        status: u64,
        steps: u64,
        events: usize,
    },
    Action {
        login: &'a str,
        act: &'a Act,
    },
    Refused {
        login: &'a str,
        request: Option<&'a str>,
        cause: &'a str,
    },
    /// As the plan reads it.
    Result {
        login: &'a str,
        report: &'a Report,
    },
    WrongLogins {
        requests: usize,
    },
}

pub(crate) struct Operator<'a> {
    pub(crate) show: &'a (dyn Fn(&Sighting<'_>) -> Result<()> + Sync),
    pub(crate) notify: &'a (dyn Fn(&str) + Sync),
    pub(crate) stop: &'a AtomicBool,
}

struct Practice<'a> {
    plan: &'a Plan,
    gateway: &'a Gateway,
    incident: Incident<'a>,
    operator: &'a Operator<'a>,
}

pub(crate) fn serve(path: &Path, operator: &Operator<'_>) -> Result<()> {
    let plan = plan::practice::open(path)?;
    let (gateway, subject) = (practice::gateway(&plan.subject)?, &plan.subject);
    let is_fresh = subject.http().is_some_and(|it| it.fresh_logs) || subject.offline().is_some_and(|it| it.fresh_logs);
    let drawn = sha256_hex(plan.file.seed.as_deref().unwrap_or_default());
    let stage = Stage::new(&plan.investigations, drawn.clone(), is_fresh.then(Utc::now));
    let incident = Incident::new(Schedule::of(&plan).investigations[0], &stage)?;
    gateway.prepare(&RunStaging { name: sha256_hex(&drawn)[..16].to_owned() })?;
    let served =
        Practice { plan: &plan, gateway: &gateway, incident, operator }.run(&format!("practice-{:.12}", drawn));
    gateway.close(true);
    served
}

impl Practice<'_> {
    fn is_stopped(&self) -> bool {
        self.operator.stop.load(Ordering::Relaxed)
    }

    /// It listens only once all is staged, so that whoever can connect can search.
    fn run(&self, attempt: &str) -> Result<()> {
        let (gateway, Incident { logs, days, briefing, .. }) = (self.gateway, &self.incident);
        (self.operator.notify)("Staging a practice incident. It is from another seed than the test's.");
        let (mut loaded, mut is_whole) = (0, false);
        while !is_whole {
            if self.is_stopped() {
                return Ok(());
            }
            (loaded, is_whole) = gateway.load_background(logs, *days, loaded).map_err(failed)?;
        }
        let begin = |lane: usize| {
            let opened = gateway.begin(lane, logs, *days, attempt)?;
            if self.plan.subject.http().is_some_and(|http| http.submit.is_none()) {
                gateway.offer(lane, &practice::raised(briefing, attempt), attempt)?;
            }
            Ok(opened)
        };
        let lanes: Vec<Lane> = (0..gateway.lanes()).map(|lane| begin(lane).map_err(failed)).collect::<Result<_>>()?;
        (self.operator.notify)(&format!("{} Ctrl-C ends it.", gateway.listen()?));
        let (url, index, alerts) = (gateway.url(), gateway.index(), &briefing.alerts);
        let logins: Vec<&str> = (0..lanes.len()).map(|lane| gateway.login_of(lane)).collect();
        (self.operator.show)(&Sighting::Ready { url, index, logins: logins.clone(), attempt, alerts })?;
        let stop_all = |_: &Error| self.operator.stop.store(true, Ordering::Relaxed);
        std::thread::scope(|scope| {
            let start = |(lane, login)| scope.spawn(move || self.follow(lane, login).inspect_err(stop_all));
            let followers: Vec<_> = lanes.iter().zip(logins).map(start).collect();
            self.count_wrong_logins().inspect_err(stop_all)?;
            followers.into_iter().try_for_each(|each| each.join().map_err(|_| Error::failed("a lane failed"))?)
        })
    }

    fn count_wrong_logins(&self) -> Result<()> {
        let mut shown = 0;
        while !self.is_stopped() {
            std::thread::sleep(TICK);
            let requests = self.gateway.wrong_logins();
            if std::mem::replace(&mut shown, requests) < requests {
                (self.operator.show)(&Sighting::WrongLogins { requests })?;
            }
        }
        Ok(())
    }

    fn follow(&self, lane: &Lane, login: &str) -> Result<()> {
        while !self.is_stopped() {
            lane.renew();
            match lane.next(TICK) {
                None => {}
                Some(Seen::Failed(fault)) => return Err(failed(fault)),
                Some(Seen::Result { body }) => self.show_result(login, &body)?,
                Some(seen) => self.incident.see(seen, |record| self.show_move(login, record))?,
            }
        }
        Ok(())
    }

    fn show_move(&self, login: &str, record: &Record) -> Result<()> {
        (self.operator.show)(&match record {
            Record::Query { sql, result, shown } => {
                let [status, steps] = ["status", "steps"].map(|field| result[field].as_u64().unwrap_or_default());
                Sighting::Search { login, request: sql, status, steps, events: shown.len() }
            }
            Record::Act { act, .. } => Sighting::Action { login, act },
            Record::Misuse { cause, request } => Sighting::Refused { login, request: request.as_deref(), cause },
            _ => return Ok(()),
        })
    }

    fn show_result(&self, login: &str, body: &str) -> Result<()> {
        let unread = |cause: &str| {
            let cause = &format!("the plan cannot read this result: {cause}");
            (self.operator.show)(&Sighting::Refused { login, request: Some(body), cause })
        };
        match read_moves(&self.plan.subject.decode(&Reply::new(Wire::Http, body, None))) {
            Err(failure) => unread(&failure.cause),
            Ok(moves) => moves.iter().try_for_each(|each| match each {
                Move::Report(report) => (self.operator.show)(&Sighting::Result { login, report }),
                Move::Act(act) => (self.operator.show)(&Sighting::Action { login, act }),
                Move::Misuse(cause) | Move::Query(cause) => unread(cause),
            }),
        }
    }
}

fn failed(Fault { cause, kind, .. }: Fault) -> Error {
    let remedy =
        if let FaultKind::Blocked(remedy) = kind { remedy } else { "check that the SIEM at `stage.url` is up" };
    Error::failed(format!("the SIEM failed: {cause}")).remedy(remedy)
}
