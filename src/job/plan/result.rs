//! What is wrong with the way in which a plan reads a product's results.

use crate::base::flaw::Flaw;
use crate::protocol::settings::SubjectKind;
use crate::protocol::settings::file::SubjectFile;
use crate::protocol::settings::product::Pointers;
use crate::protocol::tools::ReportPart;

impl SubjectFile {
    pub(super) fn result_flaws(&self) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        if let Some(word) = self.action_map.clash() {
            let cause = format!("`{word}` has two meanings");
            flaws.push(Flaw::new(&["subject", "action_map"], cause, "keep one spelling of it"));
        }
        if !self.action_map.is_empty() && !self.abilities().recommends {
            let remedy = "add `result.actions`, or remove the map";
            flaws.push(Flaw::new(&["subject", "action_map"], "nothing points at the recommendations", remedy));
        }
        let Some(result) = &self.result else { return flaws };
        let flaw = |key: &str, cause: String, remedy: &str| Flaw::new(&["subject", "result", key], cause, remedy);
        flaws.extend(misplaced_field(result).map(|(key, field)| {
            let remedy = "`findings` has `technique`, `entity` and `evidence`, and `actions` has `action`, `target` and `evidence`";
            flaw(key, format!("`{field}` has no place in `{key}`"), remedy)
        }));
        if self.kind == SubjectKind::Offline {
            let typed = [
                ("text", &result.text),
                ("input_tokens", &result.input_tokens),
                ("output_tokens", &result.output_tokens),
            ];
            for (key, _) in typed.into_iter().filter(|(_, pointer)| pointer.is_some()) {
                flaws.push(flaw(
                    key,
                    format!("an `offline` subject has no `result.{key}`"),
                    "remove it: the worksheet has a column for it",
                ));
            }
            for part in self.reports.iter().filter(|part| result.has(**part)) {
                flaws.push(flaw(part.word(), format!("`{part}` is in `reports` too"), "keep it in one of the two"));
            }
        } else if result.verdict.is_none() && result.text.is_none() {
            let remedy = "add `verdict: /its/place` or `text`";
            flaws.push(Flaw::new(&["subject", "result"], "nothing points at the verdict", remedy));
        } else if result.verdict.is_none() && result.actions.is_some() {
            flaws.push(flaw("actions", "recommendations are read only beside a verdict".to_owned(), "add `verdict`"));
        }
        flaws
    }
}

fn misplaced_field(result: &Pointers) -> Option<(&'static str, &'static str)> {
    let of_parts = result.of_parts().map(|(part, selector)| (part.word(), fields_of(part), selector));
    of_parts.chain(result.notes.iter().map(|notes| ("notes", &[][..], notes))).find_map(|(key, known, selector)| {
        let misplaced = selector.fields().find_map(|(name, field)| match known.contains(&name) {
            true => field.fields().next().map(|(inner, _)| inner),
            false => Some(name),
        });
        Some((key, misplaced?))
    })
}

fn fields_of(part: ReportPart) -> &'static [&'static str] {
    match part {
        ReportPart::Findings => &["technique", "entity", "evidence"],
        ReportPart::Actions => &["action", "target", "evidence"],
        ReportPart::Verdict
        | ReportPart::Priority
        | ReportPart::Evidence
        | ReportPart::Affected
        | ReportPart::Unknown
        | ReportPart::Answers => &[],
    }
}
