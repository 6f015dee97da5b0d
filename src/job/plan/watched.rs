//! What a plan gives a watched product, and what is wrong with how it does so.

use crate::base::flaw::Flaw;
use crate::protocol::settings::file::SubjectFile;
use crate::protocol::settings::product::Submit;
use crate::protocol::settings::watch::Input;
use crate::subject::product::templates::sends;

impl SubjectFile {
    /// What its templates send. None if it has no `submit`, and only the plan's author knows what the product reads.
    pub(super) fn sent_inputs(&self) -> Option<Vec<Input>> {
        let submit = self.submit.as_ref()?;
        let holds = |call: &Submit, name: &str| sends(call, &["prompt", "messages", name]);
        let is_sent = |input: &Input| match input {
            Input::FollowUps => self.follow_up.is_some() || holds(submit, "phase"),
            Input::Comments => self.follow_up.iter().chain([submit]).all(|call| holds(call, "comments")),
            Input::Alerts => holds(submit, "alerts"),
            Input::Notes => holds(submit, "notes"),
        };
        Some(Input::ALL.iter().copied().filter(is_sent).collect())
    }

    pub(super) fn watch_flaws(&self) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        let mut refuse = |is_so: bool, key: &str, cause: &str, remedy: &str| {
            flaws.extend(is_so.then(|| Flaw::new(&["subject", key], cause, remedy)));
        };
        let keys = [
            ("follow_up", self.follow_up.is_some()),
            ("callback", self.callback.is_some()),
            ("takes", self.takes.is_some()),
        ];
        for (key, is_given) in keys {
            let cause = format!("only a watched product has `{key}`");
            refuse(is_given && self.gateway.is_none(), key, &cause, "add a `gateway`, or remove it");
        }
        let both = self.callback.is_some() && self.poll.is_some();
        refuse(both, "callback", "the result cannot come both by `poll` and by `callback`", "remove one of them");
        let is_out_of_range = self.callback.is_some_and(|it| !(1.0..=604_800.0).contains(&it.deadline_seconds));
        refuse(is_out_of_range, "callback", "`deadline_seconds` is out of range", "give 1 to 604800");
        let is_unnamed = |call: &Submit| self.callback.is_some() && !sends(call, &["attempt"]);
        let remedy = "send {{ attempt }}, and have the product give it back with its result";
        for (key, call) in [("submit", &self.submit), ("follow_up", &self.follow_up)] {
            refuse(call.as_ref().is_some_and(is_unnamed), key, "a callback must name its attempt", remedy);
        }
        let lacks_id = self.poll.is_some() && self.follow_up.as_ref().is_some_and(|call| call.id.is_none());
        refuse(lacks_id, "follow_up", "nothing says which ticket to poll", "add `id`, as `submit` has it");
        let has_no_id = self.submit.as_ref().is_some_and(|submit| submit.id.is_none())
            && self.follow_up.as_ref().is_some_and(|call| sends(call, &["id"]));
        refuse(has_no_id, "follow_up", "nothing gives {{ id }} its value", "add `submit.id`, or use {{ incident }}");
        if let Some(sent) = self.sent_inputs() {
            for input in self.takes.iter().flatten().filter(|input| !sent.contains(input)) {
                let remedy = "remove it, or put its value in the body: phase, comments, alerts or notes";
                refuse(true, "takes", &format!("the product is never sent `{input}`"), remedy);
            }
        }
        flaws
    }
}
