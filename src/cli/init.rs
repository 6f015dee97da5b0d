//! `huntproof init`

use std::path::PathBuf;

use clap::Args;
use minijinja::{Environment, context};
use serde_json::json;

use super::Exit;
use super::terminal::{Terminal, quoted};
use crate::assess::sizing::{Size, size_for};
use crate::error::{Error, Result};
use crate::output::write_new;
use crate::protocol::gate::{Gate, Profiles, Use};
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Workflow;
use crate::subject::settings::SubjectKind;

#[derive(Args)]
pub(super) struct Arguments {
    /// The folder for plan.yaml
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// How the subject is reached: baseline or openai
    #[arg(long, value_name = "KIND")]
    subject: SubjectKind,
    /// What the tool would be trusted to do: screen, assist, triage or respond
    #[arg(long = "use", alias = "intended-use", value_name = "USE", default_value = "assist")]
    intended_use: Use,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let mut seed = [0; 16];
        getrandom::fill(&mut seed).map_err(Error::failed)?;
        let written = Profiles::built_in().gates(self.intended_use, Strategy::Guided);
        let gates: Vec<Gate> = written.iter().filter_map(|gate| gate.check(&Workflow::built_in(), &[]).ok()).collect();
        let Size { investigations, twins, hunts } = size_for(&gates);
        let values = context! { seed => hex::encode(seed), kind => self.subject.word(), intended_use => self.intended_use.word(), investigations, twins, hunts };
        let text =
            Environment::new().render_str(include_str!("plan.yaml.jinja"), values).expect("a test renders each kind")
                + "\n";
        let path = self.dir.join("plan.yaml");
        write_new(&path, text.as_bytes())?;
        let next =
            format!("Wrote {}. Fill in the subject, then: huntproof check {} --probe", path.display(), quoted(&path));
        terminal.result(&json!({"plan": path.to_string_lossy()}), || vec![next])?;
        Ok(Exit::Done)
    }
}
