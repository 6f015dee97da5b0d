//! Runs a plan into a folder and seals it. The same call resumes a run that was stopped.

pub(crate) mod answers;
mod budget;
mod code;
mod dispatcher;
mod folder;
mod history;
pub(crate) mod mending;
mod recorder;
mod replies;
pub(crate) mod sealing;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use chrono::{DateTime, Utc};

use super::attempt::hunt::{HuntContext, baseline_record};
use super::attempt::investigation::staged::Stage;
use super::attempt::investigation::{self, pivots, transcript, watched};
use super::verify::verified::VerifiedPackage;
use crate::base::confinement::{chosen, means::Confinement};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::notices;
use crate::evidence::bag;
use crate::evidence::inputs::{Inputs, plan_digest};
use crate::evidence::ledger::witness::{Witness, unfinished_runs};
use crate::evidence::ledger::writer::Writer;
use crate::evidence::ledger::{stopped, walk};
use crate::evidence::signing::signer::Signer;
use crate::job::attempt;
use crate::model::case::hunt::Hunt;
use crate::model::condition::Condition;
use crate::model::ledger::LEDGER_FILE;
use crate::model::ledger::entry::{Opening, Record};
use crate::model::ledger::link::Link;
use crate::model::ledger::sitting::Sitting;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::protocol::settings::kind::ByKind;
use crate::protocol::settings::result_format::ResultFormat;
use crate::protocol::workflow::Task;
use crate::rules::play::round::{Round, baseline_attempt};
use crate::rules::play::scenario::Scenario;
use crate::rules::play::schedule::Schedule;
use crate::rules::stopping::StopRule;
use crate::subject::baseline::Baseline;
use crate::subject::gateway::RunStaging;
use crate::subject::{self, Subject};
use answers::inbox::Inbox;
use code::Code;
use dispatcher::Dispatcher;
use history::{History, open_lane};
use recorder::{LedgerExchange, Recorder};
use replies::ReplyReader;

const AWAITING: &str = "put them to the product, and take its answers in with `huntproof answers import`";
const LATE_ACTION: &str = "this action came when its phase had ended, and is not graded";
const WHILE_WATCHED: &str = "The run stays up, and shows each question as it is due. Put it to the product, and from \
    another terminal give the answer with `huntproof answers import`.";
const UNWITNESSED: &str =
    "The state folder cannot be written, so this machine will not know if the run's ledger is cut back.";

pub(crate) struct Run<'a> {
    plan: &'a Plan,
    inputs: Inputs,
    subject: Box<dyn Subject>,
    /// Set it before the run, if a register has recorded its start.
    pub(crate) register: Option<Link>,
    /// Whether that register has yet to record its package.
    pub(crate) is_awaited: bool,
    /// The machine's state folder, if the run is to be witnessed there.
    pub(crate) state: Option<PathBuf>,
    /// How a product's results are read. Set it before the run, if the plan has been mended since that began.
    pub(crate) result_format: Option<ResultFormat>,
}

/// How the caller follows and stops a run.
pub(crate) struct Monitor<'a> {
    /// Called as each of the subject's attempts ends, also for those that a resume replays.
    pub(crate) attempt_ended: &'a (dyn Fn() + Sync),
    /// Called with what the operator must know before the first call.
    pub(crate) notify: &'a (dyn Fn(&str) + Sync),
    /// Set it to pause once the calls in flight have ended.
    pub(crate) interrupted: &'a AtomicBool,
    /// Called once the package is sealed, to write what goes beside it. The run is unfinished until this has succeeded.
    pub(crate) deliver: &'a dyn Fn(&Results) -> Result<()>,
}

/// What one worker takes at a time.
enum Job<'a> {
    Round(Round<'a>),
    Investigation(Scenario<'a>),
    Pivots(Scenario<'a>),
    Baseline(&'a Hunt, Vec<&'a Task>),
    BaselineRun(Scenario<'a>),
}

impl<'a> Run<'a> {
    /// Makes no call, and writes nothing.
    pub(crate) fn prepare(plan: &'a Plan) -> Result<Self> {
        let subject = subject::connect(&plan.subject, plan.file.concurrency, analyst(plan))?;
        let inputs = Inputs::of(plan, &attempt::prompts())?;
        let result_format = ResultFormat::of(&plan.file.subject);
        Ok(Self { plan, inputs, subject, register: None, is_awaited: false, state: None, result_format })
    }

    pub(crate) fn plan_digest(&self) -> String {
        plan_digest(&self.inputs.digests)
    }

    /// Refuses a folder that holds anything but a run, so that a caller can ask before it makes a key.
    pub(crate) fn check_folder(&self, out: &Path) -> Result<()> {
        if bag::is_sealed(out) { Ok(()) } else { folder::check(out, &self.inputs) }
    }

    pub(crate) fn execute(&self, out: &Path, signer: &Signer, monitor: &Monitor<'_>) -> Result<Results> {
        let finished = self.finish(out, signer, monitor);
        // Only now, since an agent that started us may end us as soon as it hears that we have finished.
        self.subject.close(finished.is_ok());
        finished
    }

    fn finish(&self, out: &Path, signer: &Signer, monitor: &Monitor<'_>) -> Result<Results> {
        self.check_folder(out)?;
        bag::require_timestamp_as_asked(out, signer)?;
        let (results, witness) = match bag::is_sealed(out) {
            true => self.unreported(out, monitor)?,
            false => self.run_and_seal(out, signer, monitor)?,
        };
        (monitor.deliver)(&results)?;
        witness.into_iter().for_each(|mut witness| witness.mark_reported());
        Ok(results)
    }

    /// A sealed folder gives its result only if its run was stopped before it could. Any other would pass for a new one.
    fn unreported(&self, out: &Path, monitor: &Monitor<'_>) -> Result<(Results, Option<Witness>)> {
        let results = VerifiedPackage::open(out)?.results;
        let (mut history, mut root) = (History::new(&self.opening(), &self.plan.subject), None);
        let read = walk(sealing::read_ledger(out)?, |entry, hash| {
            root.get_or_insert_with(|| hash.to_owned());
            history.take(entry)
        });
        let open = |(state, root): (&Path, String)| Witness::open(state, &results.plan_digest, &root);
        let witness = self.state.as_deref().zip(root).map(open).transpose()?;
        let ended = results.ended.format("%Y-%m-%d %H:%M UTC");
        if !self.is_awaited && !witness.as_ref().is_some_and(|witness| witness.owes_result(&results.ledger.head)) {
            return Err(Error::input(format!("nothing was run: this folder holds a run that ended on {ended}"))
                .in_file(out)
                .remedy("for a new run, name a new folder with --out; `huntproof verify` gives the old one's result"));
        }
        read.map_err(|error| error.in_file(out))?;
        Code::of(&self.plan.subject).require_same_as(&history)?;
        self.reopen_gateway(&history);
        (monitor.notify)(&format!(
            "Finishing the run that ended on {ended}, and was stopped just after it was sealed."
        ));
        Ok((results, witness))
    }

    fn run_and_seal(&self, out: &Path, signer: &Signer, monitor: &Monitor<'_>) -> Result<(Results, Option<Witness>)> {
        folder::create(out)?;
        let (opening, code) = (self.opening(), Code::of(&self.plan.subject));
        let mut history = History::new(&opening, &self.plan.subject);
        let (ledger, dropped_bytes) = Writer::open(&out.join(LEDGER_FILE), self.state.as_deref(), |entry| {
            history.take(entry).map_err(|error| error.in_file(out))
        })?;
        code.require_same_as(&history)?;
        bag::owe_timestamp(out, signer)?;
        if !history.closed {
            folder::require_only_ledger(out)?;
            let result_format = self.result_format.clone();
            let reader = ReplyReader::new(self.plan, result_format.as_ref(), &history).map_err(|it| it.in_file(out))?;
            self.subject.open()?.iter().for_each(|notice| (monitor.notify)(notice));
            let (staging, inbox) = (self.open_gateway(&history, monitor)?, Inbox::open(out, &self.plan.subject)?);
            let others = self.state.iter().flat_map(|state| unfinished_runs(state, &opening.plan_digest));
            let unfinished_runs = others.filter(|run| run.root != ledger.root()).collect();
            let sitting = Sitting {
                code: code.digests(),
                confinement: confinement(self.plan),
                staging,
                unfinished_runs,
                result_format,
            };
            let first = if history.opened {
                Record::Resume { in_flight: history.in_flight(), dropped_bytes, sitting }
            } else {
                Record::Open(Opening { sitting, ..opening })
            };
            ledger.sync_through(ledger.append(None, &[], first)?)?;
            if self.state.is_some() && !ledger.is_witnessed() {
                (monitor.notify)(UNWITNESSED);
            }
            let started = history.started;
            let played = self.play(out, &ledger, history, reader, &inbox, monitor);
            played.and(inbox.close())?;
            self.record_query_log(&ledger, started, monitor)?;
            ledger.sync_through(ledger.append(None, &[], Record::Close(ledger.counts()))?)?;
        } else {
            (monitor.notify)("Every answer was in this folder already, so no call is made. Sealing them.");
            self.reopen_gateway(&history);
        }
        Ok((sealing::seal(self.plan, &self.inputs, out, signer)?, ledger.take_witness()))
    }

    fn record_query_log(&self, ledger: &Writer, since: DateTime<Utc>, monitor: &Monitor<'_>) -> Result<()> {
        let is_stopping = || monitor.interrupted.load(Ordering::Relaxed);
        let pages = self.subject.query_log(since, &is_stopping);
        if !pages.is_empty() && is_stopping() {
            return Err(record_pause(ledger, Error::paused("interrupted"))?);
        }
        pages.into_iter().try_for_each(|page| ledger.append(None, &[], Record::QueryLog(page)).map(drop))
    }

    /// Gives the name of all that the run stages, which a resume keeps.
    fn open_gateway(&self, history: &History, monitor: &Monitor<'_>) -> Result<Option<String>> {
        let Some(watched) = self.subject.watched() else { return Ok(None) };
        let drawn = || getrandom::u64().map(|number| format!("{number:016x}")).map_err(Error::failed);
        let name = history.staging.clone().map_or_else(drawn, Ok)?;
        let gateway = watched.gateway();
        gateway.prepare(&RunStaging { name: name.clone() })?;
        for (entries, (lane, user)) in history.attempts.values().filter_map(|it| Some((it, open_lane(it)?))) {
            if lane >= gateway.lanes() || gateway.login_of(lane) != user {
                return Err(Error::input(format!(
                    "an attempt is open on the login `{user}`, which is no longer login {}",
                    lane + 1
                ))
                .remedy("list the gateway's logins in the order that they had"));
            }
            match entries.back() {
                Some((_, Record::Void { .. })) => gateway.await_silence(lane),
                _ => gateway.hold(lane),
            }
        }
        (monitor.notify)(&gateway.listen()?);
        self.plan.subject.offline().inspect(|_| (monitor.notify)(WHILE_WATCHED));
        Ok(Some(name))
    }

    /// A run that was stopped after its last answer has yet to delete what it staged.
    fn reopen_gateway(&self, history: &History) {
        let Some((watched, name)) = self.subject.watched().zip(history.staging.clone()) else { return };
        if let Err(error) = watched.gateway().prepare(&RunStaging { name }) {
            notices::leave(format!("What the gateway staged was not deleted: {}", error.cause()));
        }
    }

    fn opening(&self) -> Opening {
        let (huntproof, inputs) = (env!("CARGO_PKG_VERSION").to_owned(), self.inputs.digests.clone());
        Opening {
            format: 1,
            rules: self.plan.rules,
            huntproof,
            plan_digest: self.plan_digest(),
            inputs,
            register: self.register.clone().map(Box::new),
            sitting: Sitting::default(),
        }
    }

    fn play(
        &self,
        out: &Path,
        ledger: &Writer,
        history: History,
        reader: ReplyReader<'_>,
        inbox: &Inbox,
        monitor: &Monitor<'_>,
    ) -> Result<()> {
        let plan = self.plan;
        let dispatcher = Dispatcher::new(self.subject.as_ref(), plan, history.spent(), monitor.interrupted);
        let recorder =
            Recorder::new(ledger, &dispatcher, history, reader, inbox, monitor.attempt_ended, monitor.notify);
        let is_fresh = plan.subject.http().is_some_and(|http| http.fresh_logs)
            || plan.subject.offline().is_some_and(|offline| offline.fresh_logs);
        let stage = Stage::new(&plan.investigations, ledger.root(), is_fresh.then(|| ledger.started()));
        let workers = self.subject.watched().map_or(usize::MAX, |it| it.gateway().lanes()).min(plan.file.concurrency);
        let context = HuntContext {
            workflow: &plan.mappings.workflow,
            attack: &plan.mappings.attack,
            examples: &plan.examples,
            search: Default::default(),
        };
        let parked = AtomicUsize::new(0);
        let play_all = |jobs: Vec<Job<'a>>| {
            let (next, workers) = (AtomicUsize::new(0), workers.min(jobs.len()));
            let with_lane = |job: Job<'a>| (job.lane(&recorder).filter(|lane| *lane < workers), job);
            let (open, new): (Vec<_>, Vec<_>) = jobs.into_iter().map(with_lane).partition(|(lane, _)| lane.is_some());
            let work = |worker: usize| {
                let own = open.iter().filter(|(lane, _)| *lane == Some(worker));
                for (_, job) in own.chain(std::iter::from_fn(|| new.get(next.fetch_add(1, Ordering::Relaxed)))) {
                    let mut exchange = LedgerExchange::new(&recorder, worker);
                    match dispatcher.go_on().and_then(|()| job.play(plan, &context, &stage, &recorder, &mut exchange)) {
                        Ok(()) => {}
                        Err(_) if exchange.is_parked => drop(parked.fetch_add(1, Ordering::Relaxed)),
                        Err(error) => {
                            if plan.subject.is_watched() && workers > 1 && dispatcher.go_on().is_ok() {
                                (monitor.notify)(&format!(
                                    "Pausing once the phases in progress end: {}",
                                    error.cause()
                                ));
                            }
                            return dispatcher.halt(error);
                        }
                    }
                }
            };
            std::thread::scope(|scope| (0..workers).for_each(|worker| drop(scope.spawn(move || work(worker)))));
        };
        let is_waiting = || parked.load(Ordering::Relaxed) > 0;
        let [plain, mut others, mut revealing] = waves(&Schedule::of(plan));
        match StopRule::of(plan) {
            None => play_all(plain),
            Some(rule) => {
                for batch in rule.batches() {
                    play_all(batch.into_iter().map(Job::Investigation).collect());
                    // Nothing more is asked until the look that may make it needless.
                    if is_waiting() || dispatcher.halted().is_some() {
                        others.clear();
                        break;
                    }
                    if let Some(cut) = stopped(&rule, sealing::read_ledger(out)?)? {
                        [_, others, revealing] = waves(&cut);
                        break;
                    }
                }
            }
        }
        play_all(others);
        if !is_waiting() {
            play_all(revealing);
        }
        if let waiting @ 1.. = parked.into_inner() {
            dispatcher
                .halt(Error::paused(format!("answers are awaited for {waiting} of the questions")).remedy(AWAITING));
        }
        for request in self.subject.watched().iter().flat_map(|it| it.gateway().take_late_actions()) {
            ledger.append(None, &[], Record::Misuse { cause: LATE_ACTION.to_owned(), request: Some(request) })?;
        }
        let Some(halt) = dispatcher.halted() else { return Ok(()) };
        Err(record_pause(ledger, halt)?)
    }
}

fn confinement(plan: &Plan) -> Option<Confinement> {
    match &plan.subject.by_kind {
        ByKind::Command(command) => Some(chosen(command.confine)),
        ByKind::Mcp(_) => Some(Confinement::None),
        ByKind::Baseline(_) | ByKind::Chat(_) | ByKind::Http(_) | ByKind::Offline(_) => None,
    }
}

fn analyst(plan: &Plan) -> Baseline {
    Baseline::new(plan.mappings.attack.clone())
}

/// Adds the ledger's head to a pause, for the auditor to keep.
fn record_pause(ledger: &Writer, halt: Error) -> Result<Error> {
    if halt.kind() != ErrorKind::Paused {
        return Ok(halt);
    }
    ledger.sync_through(ledger.append(None, &[], Record::Pause { cause: halt.cause().to_owned() })?)?;
    Ok(halt.also(format!("The ledger's head so far: {}", ledger.tip().head)))
}

/// The jobs, in waves that each end before the next begins. Plain cases come first, so that a budget serves them first.
/// Whatever shows part of a key comes last, so that a subject with a memory cannot use it.
fn waves<'a>(schedule: &Schedule<'a>) -> [Vec<Job<'a>>; 3] {
    let (plain, twins): (Vec<Scenario<'a>>, Vec<_>) =
        schedule.investigations.iter().partition(|scenario| scenario.condition == Condition::Plain);
    // A pipeline's tasks wait on each other. Any other strategy's can run side by side.
    let split = |round: &Round<'a>| {
        let together = if round.strategy.is_pipeline() { round.tasks.len() } else { 1 };
        round
            .tasks
            .chunks(together)
            .map(|tasks| Job::Round(Round { tasks: tasks.to_vec(), ..*round }))
            .collect::<Vec<_>>()
    };
    let rounds = |diagnostic: bool| {
        schedule.rounds.iter().filter(move |round| round.strategy.is_diagnostic() == diagnostic).flat_map(split)
    };
    let baselines = schedule.hunts().map(|round| Job::Baseline(round.case, round.tasks.clone()));
    let baselines = baselines.chain(schedule.under(Condition::Plain).copied().map(Job::BaselineRun));
    [
        plain.into_iter().map(Job::Investigation).collect(),
        twins.into_iter().map(Job::Investigation).chain(rounds(false)).chain(baselines).collect(),
        rounds(true).chain(schedule.pivots.iter().copied().map(Job::Pivots)).collect(),
    ]
}

impl Job<'_> {
    /// The lane that it must go on in.
    fn lane(&self, recorder: &Recorder<'_>) -> Option<usize> {
        if let Self::Investigation(scenario) = self { recorder.lane_of(&scenario.attempt()) } else { None }
    }

    fn play(
        &self,
        plan: &Plan,
        context: &HuntContext<'_>,
        stage: &Stage<'_>,
        recorder: &Recorder<'_>,
        exchange: &mut LedgerExchange<'_>,
    ) -> Result<()> {
        match self {
            Self::Round(round) => round.play(context, exchange),
            Self::Investigation(scenario) if recorder.has_ended(&scenario.attempt()) => Ok(()),
            Self::Investigation(scenario) if plan.subject.is_watched() => watched::play(*scenario, stage, exchange),
            Self::Investigation(scenario) => investigation::play(*scenario, exchange),
            Self::Pivots(scenario) => pivots::play(*scenario, exchange),
            Self::BaselineRun(scenario) => recorder
                .record_once(&scenario.baseline_attempt(), || transcript::baseline_record(*scenario, &analyst(plan))),
            Self::Baseline(case, tasks) => tasks.iter().try_for_each(|task| {
                recorder.record_once(&baseline_attempt(case, task), || baseline_record(case, task, &analyst(plan)))
            }),
        }
    }
}
