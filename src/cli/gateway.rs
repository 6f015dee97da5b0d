//! `huntproof gateway`

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;

use super::Exit;
use super::terminal::Terminal;
use crate::base::error::{Error, Result};
use crate::base::json::{compact_json, pretty_json};
use crate::base::text::{clip, squash};
use crate::job::practice::{self, Operator, Sighting};

const LONGEST_REQUEST: usize = 500;

#[derive(Args)]
pub(super) struct Arguments {
    /// The plan, whose subject has a `gateway`. Its seed and its cases are not used
    plan: PathBuf,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        static STOP: AtomicBool = AtomicBool::new(false);
        let on_interrupt = move || {
            if STOP.swap(true, Ordering::Relaxed) {
                #[allow(clippy::exit)]
                std::process::exit(Exit::Failed as i32);
            }
            terminal.tell("\nEnding. Press Ctrl-C again to leave what was staged.");
        };
        ctrlc::set_handler(on_interrupt).map_err(Error::failed)?;
        let show = |sighting: &Sighting<'_>| terminal.result(sighting, || in_words(sighting));
        practice::serve(&self.plan, &Operator { show: &show, notify: &|notice| terminal.tell(notice), stop: &STOP })?;
        Ok(Exit::Done)
    }
}

fn in_words(sighting: &Sighting<'_>) -> Vec<String> {
    let short = |request: &str| squash(clip(request, LONGEST_REQUEST));
    let text = match sighting {
        Sighting::Ready { url, index, logins, attempt, alerts } => {
            let (logins, alerts) = (logins.join(", "), alerts.iter().map(pretty_json).collect::<String>());
            let facts = [
                format!("Search   {index} at {url}"),
                format!("Act      POST {url}/huntproof/actions, as /huntproof/openapi.json describes"),
                format!("Logins   {logins}"),
                format!("Attempt  {attempt}"),
                "Alert".to_owned(),
            ];
            return facts.into_iter().chain(alerts.lines().map(str::to_owned)).collect();
        }
        Sighting::Search { login, request, status, steps, events } => {
            format!("{login}  search   {} (HTTP {status}, steps: {steps}, events shown: {events})", short(request))
        }
        Sighting::Action { login, act } => format!("{login}  action   {}", compact_json(act)),
        Sighting::Refused { login, request, cause } => {
            format!("{login}  refused  {}: {cause}", short(request.unwrap_or("an action")))
        }
        Sighting::Result { login, report } => format!("{login}  result   {}", compact_json(report)),
        Sighting::WrongLogins { requests } => format!("Requests with a wrong or missing login so far: {requests}"),
    };
    vec![text]
}
