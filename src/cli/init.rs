//! `huntproof init`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::json;

use super::Exit;
use super::terminal::{Terminal, quoted};
use crate::base::error::{Error, Result};
use crate::base::output::write_new;
use crate::model::gate::{Gate, Profiles, Use, Waivers};
use crate::protocol::settings::product::Preset;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Workflow;
use crate::rules::sizing::{Size, Variety, size_for};
use crate::simulate::incident::library::Storylines;

const PLAN: &str = include_str!("../../plan_templates/plan.yaml.jinja");
const STAGE: &str = include_str!("../../plan_templates/stage.yaml.jinja");

#[derive(Args)]
pub(super) struct Arguments {
    /// The folder for plan.yaml
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// How the subject is reached
    #[arg(long, value_name = "KIND", ignore_case = true)]
    subject: Template,
    /// What the tool would be trusted to do: screen, assist, triage or respond [default: assist, or screen for a product that is not watched]
    #[arg(long = "use", alias = "intended-use", value_name = "USE")]
    intended_use: Option<Use>,
    /// How a product of kind http or offline gets its logs [default: the first that the use and the SIEM allow]
    #[arg(long, value_name = "ROUTE", ignore_case = true)]
    route: Option<Route>,
    /// Where its logs are staged: opensearch, elasticsearch, splunk, sentinel or http [default: opensearch]
    #[arg(long, value_name = "SIEM")]
    siem: Option<Preset>,
}

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
enum Route {
    /// With the alert
    Sent,
    /// It searches the SIEM through the gateway, which records each search and action
    Gateway,
    /// It searches the SIEM itself
    Staged,
    /// As gateway, and it polls an index there for alerts and calls back with its result
    AlertsIndex,
}

impl Route {
    fn is_watched(self) -> bool {
        matches!(self, Self::Gateway | Self::AlertsIndex)
    }
}

fn stage(siem: Preset) -> &'static str {
    match siem {
        Preset::Opensearch => include_str!("../../plan_templates/stages/opensearch.yaml"),
        Preset::Elasticsearch => include_str!("../../plan_templates/stages/elasticsearch.yaml"),
        Preset::Splunk => include_str!("../../plan_templates/stages/splunk.yaml"),
        Preset::Sentinel => include_str!("../../plan_templates/stages/sentinel.yaml"),
        Preset::Http => include_str!("../../plan_templates/stages/http.yaml"),
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Template {
    Baseline,
    Openai,
    Azure,
    Anthropic,
    Command,
    Http,
    Mcp,
    Offline,
}

impl Template {
    fn subject(self) -> &'static str {
        match self {
            Self::Baseline => include_str!("../../plan_templates/subjects/baseline.yaml"),
            Self::Openai => include_str!("../../plan_templates/subjects/openai.yaml"),
            Self::Azure => include_str!("../../plan_templates/subjects/azure.yaml"),
            Self::Anthropic => include_str!("../../plan_templates/subjects/anthropic.yaml"),
            Self::Command => include_str!("../../plan_templates/subjects/command.yaml"),
            Self::Http => include_str!("../../plan_templates/subjects/http.yaml"),
            Self::Mcp => include_str!("../../plan_templates/subjects/mcp.yaml"),
            Self::Offline => include_str!("../../plan_templates/subjects/offline.yaml"),
        }
    }
}

impl Arguments {
    /// Why a route cannot serve the other arguments, and what to do.
    fn unfit(&self, route: Route) -> Option<(&'static str, &'static str)> {
        let has_no_gateway = matches!(self.siem, Some(Preset::Sentinel | Preset::Http));
        let faults = [
            (
                self.subject == Template::Offline && matches!(route, Route::Staged | Route::AlertsIndex),
                "an `offline` product gets its logs as files, or through the gateway",
                "give --route sent or --route gateway",
            ),
            (route == Route::Sent && self.siem.is_some(), "this route has no SIEM", "leave out --siem"),
            (
                route.is_watched() && has_no_gateway,
                "a gateway cannot stand before this SIEM, and only a watched product can earn more than `screen`",
                "give --subject http --route staged --use screen, or --siem opensearch, elasticsearch or splunk",
            ),
            (
                route == Route::AlertsIndex && self.siem == Some(Preset::Splunk),
                "Splunk's gateway has no index of alerts",
                "give --route gateway",
            ),
            (
                !route.is_watched() && self.intended_use > Some(Use::Screen),
                "this route cannot observe what the use gates",
                "give --route gateway, or --use screen",
            ),
        ];
        faults.into_iter().find(|(applies, ..)| *applies).map(|(_, cause, remedy)| (cause, remedy))
    }

    /// None for a subject that is no product.
    fn route(&self) -> Result<Option<Route>> {
        if ![Template::Http, Template::Offline].contains(&self.subject) {
            let unfit =
                || Error::input("only a product has a route or a SIEM").remedy("give --subject http or offline");
            return if self.route.is_some() || self.siem.is_some() { Err(unfit()) } else { Ok(None) };
        }
        let first_fit = Route::value_variants().iter().copied().find(|route| self.unfit(*route).is_none());
        let route = self.route.or(first_fit).unwrap_or(Route::Gateway);
        self.unfit(route).map_or(Ok(Some(route)), |(cause, remedy)| Err(Error::input(cause).remedy(remedy)))
    }

    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let mut seed = [0; 16];
        getrandom::fill(&mut seed).map_err(Error::failed)?;
        let route = self.route()?;
        let (takes_turns, is_watched) = (route.is_none(), route.is_some_and(Route::is_watched));
        let siem = route.filter(|route| *route != Route::Sent).map(|_| self.siem.unwrap_or(Preset::Opensearch));
        let usual_use = if takes_turns || is_watched { Use::Assist } else { Use::Screen };
        let intended_use = self.intended_use.unwrap_or(usual_use);
        let written = Profiles::built_in().gates(intended_use, Strategy::Guided);
        let gates = written.iter().filter_map(|gate| gate.check(&Workflow::built_in(), &[]).ok());
        let waivers = Waivers { grounding: false, hunts: !takes_turns };
        let gates: Vec<Gate> = gates.filter(|gate| !waivers.cover(&gate.figure)).collect();
        let library = Storylines::load(&[])?;
        let (storylines, for_hunts) = (library.count(), library.count_for_hunts());
        let size_with = |investigations| size_for(&gates, Variety { investigations, hunts: for_hunts });
        let size = size_with(storylines);
        let Size { investigations, twins, hunts } =
            size.or_else(|| size_with(usize::MAX)).expect("a test sizes each use");
        let values = json!({
            "seed": hex::encode(seed), "intended_use": intended_use, "takes_turns": takes_turns, "route": route,
            "is_watched": is_watched, "siem": siem, "storylines": storylines, "has_enough": size.is_some(),
            "investigations": investigations, "twins": twins, "hunts": hunts,
        });
        let mut templates = Environment::new();
        let parts = [("subject", self.subject.subject()), ("stage", STAGE), ("siem", siem.map_or("", stage))];
        let text = (parts.into_iter().try_for_each(|(name, text)| templates.add_template(name, text)))
            .and_then(|()| templates.render_str(PLAN, Serde(values)))
            .expect("a test renders each kind")
            + "\n";
        let path = self.dir.join("plan.yaml");
        write_new(&path, text.as_bytes())?;
        let agent = self.dir.join("agent.py");
        if self.subject == Template::Command && !agent.exists() {
            write_new(&agent, include_bytes!("../../examples/agents/command_agent.py"))?;
        }
        let product = self.dir.join("example_product.py");
        if self.subject == Template::Http && is_watched && siem == Some(Preset::Opensearch) && !product.exists() {
            write_new(&product, include_bytes!("../../examples/agents/gateway_product.py"))?;
        }
        let next =
            format!("Wrote {}. Fill in the subject, then: huntproof check {} --probe", path.display(), quoted(&path));
        terminal.result(&json!({"plan": path.to_string_lossy()}), || vec![next])?;
        Ok(Exit::Done)
    }
}
