//! Keeps cases from a subject where their TLP marking forbids it.

use crate::base::flaw::Flaw;
use crate::model::case::read::Case;
use crate::model::plan::file::PlanFile;
use crate::protocol::settings::SubjectKind;

/// For the cases of the suite at `position`. The built-in analyst is part of this program, so nothing is sent to it.
pub(super) fn flaw(plan: &PlanFile, position: usize, cases: &[Case]) -> Option<Flaw> {
    let marking = |case: &Case| {
        let source = match case {
            Case::Hunt(hunt) => &hunt.file.source,
            Case::Investigation(investigation) => &investigation.file.source,
        };
        source.as_ref()?.marking_over(plan.suites[position].allow_tlp)
    };
    let marked: Vec<_> = cases.iter().filter_map(|case| Some((marking(case)?, case.id()))).collect();
    let (strictest, id) = marked.iter().max().filter(|_| plan.subject.kind != SubjectKind::Baseline)?;
    let others = match marked.len() - 1 {
        0 => String::new(),
        count => format!(", and {count} more of this suite may not be shared either"),
    };
    Some(Flaw::new(
        &["suites", &position.to_string()],
        format!("the case `{id}` is marked {}{others}", strictest.label()),
        format!(
            "import the suite again, which leaves them out, or give it `allow_tlp: {strictest}` if the subject and all \
             who get the package may read them"
        ),
    ))
}
