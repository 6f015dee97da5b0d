//! `huntproof init`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use minijinja::{Environment, context};
use serde_json::json;

use super::Exit;
use super::terminal::{Terminal, quoted};
use crate::base::error::{Error, Result};
use crate::base::output::write_new;
use crate::model::gate::{Gate, Profiles, Use};
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Workflow;
use crate::rules::sizing::{Size, Variety, size_for};
use crate::simulate::incident::library::Storylines;

#[derive(Args)]
pub(super) struct Arguments {
    /// The folder for plan.yaml
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// How the subject is reached
    #[arg(long, value_name = "KIND", ignore_case = true)]
    subject: Template,
    /// What the tool would be trusted to do: screen, assist, triage or respond [default: assist, or screen for a product that takes no turns]
    #[arg(long = "use", alias = "intended-use", value_name = "USE")]
    intended_use: Option<Use>,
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
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let mut seed = [0; 16];
        getrandom::fill(&mut seed).map_err(Error::failed)?;
        let takes_turns = ![Template::Http, Template::Offline].contains(&self.subject);
        let intended_use = self.intended_use.unwrap_or(if takes_turns { Use::Assist } else { Use::Screen });
        let written = Profiles::built_in().gates(intended_use, Strategy::Guided);
        let gates: Vec<Gate> = written.iter().filter_map(|gate| gate.check(&Workflow::built_in(), &[]).ok()).collect();
        let library = Storylines::load(&[])?;
        let (storylines, for_hunts) = (library.count(), library.count_for_hunts());
        let size_with = |investigations| size_for(&gates, Variety { investigations, hunts: for_hunts });
        let size = size_with(storylines);
        let Size { investigations, twins, hunts } =
            size.or_else(|| size_with(usize::MAX)).expect("a test sizes each use");
        let values = context! { seed => hex::encode(seed), subject => self.subject.subject(), takes_turns, intended_use => intended_use.word(), storylines, has_enough => size.is_some(), investigations, twins, hunts => if takes_turns { hunts } else { 0 } };
        let text = Environment::new()
            .render_str(include_str!("../../plan_templates/plan.yaml.jinja"), values)
            .expect("a test renders each kind")
            + "\n";
        let path = self.dir.join("plan.yaml");
        write_new(&path, text.as_bytes())?;
        let agent = self.dir.join("agent.py");
        if self.subject == Template::Command && !agent.exists() {
            write_new(&agent, include_bytes!("../../examples/agents/command_agent.py"))?;
        }
        let next =
            format!("Wrote {}. Fill in the subject, then: huntproof check {} --probe", path.display(), quoted(&path));
        terminal.result(&json!({"plan": path.to_string_lossy()}), || vec![next])?;
        Ok(Exit::Done)
    }
}
