//! Finds the value that leads to each step of a chain from one that is nearer the alert.

use serde_json::Value;

use super::chain::Chain;
use super::row::mentions;
use super::{Fault, Played};

#[derive(Clone)]
pub(super) struct Link {
    pub(super) from: usize,
    pub(super) value: String,
}

impl Chain<'_> {
    /// The alert's step has none.
    pub(super) fn links(&self) -> Played<Vec<Option<Link>>> {
        let outline = &self.outline;
        let distance = |position: usize| std::iter::successors(Some(position), |step| outline.nearer(*step)).count();
        let mut order = Vec::from_iter(0..self.steps.len());
        order.sort_by_cached_key(|position| (outline.nodes[*position].phase, distance(*position)));
        let mut links: Vec<Option<Link>> = vec![None; self.steps.len()];
        for (reached, &position) in order.iter().enumerate() {
            let Some(nearer) = outline.nearer(position) else { continue };
            let mut sources = [nearer].into_iter().chain(order[..reached].iter().rev().copied());
            let link = sources.find_map(|from| self.link(position, from, links[from].as_ref(), &order[..reached]));
            links[position] = Some(link.ok_or_else(|| {
                let (source, step) = (&self.steps[nearer].id, &self.steps[position].id);
                let cause = format!("steps `{source}` and `{step}` share no value to pivot on");
                Fault::new(cause, "let the later step use a name that the earlier one sets in `let` or `cast`")
            })?);
        }
        Ok(links)
    }

    /// A value that both steps show. It is best if no other step that was `reached` shows it, and then if it stands on a
    /// line with the last link, since the last query has then shown it already.
    fn link(&self, position: usize, from: usize, last: Option<&Link>, reached: &[usize]) -> Option<Link> {
        let (step, source) = (&self.steps[position], &self.steps[from]);
        let alert = Value::Object(self.alert.clone()).to_string();
        let is_new = |token: &str| {
            !mentions(&alert, token) && reached.iter().all(|other| *other == from || !self.steps[*other].shows(token))
        };
        let is_in_sight = |token: &str| match last {
            Some(last) => source.events.iter().any(|it| mentions(&it.line, &last.value) && mentions(&it.line, token)),
            None => source.events.first().is_some_and(|event| mentions(&event.line, token)),
        };
        let is_shared = |token: &&String| !token.is_empty() && step.shows(token) && source.shows(token);
        let own = self.tokens[from.min(position)].iter().chain(&self.tokens[from.max(position)]);
        let best = own.filter(is_shared).min_by_key(|token| (!is_new(token), !is_in_sight(token)));
        let value = best.or_else(|| self.tokens.iter().flatten().filter(is_shared).max_by_key(|token| token.len()))?;
        Some(Link { from, value: value.clone() })
    }
}
