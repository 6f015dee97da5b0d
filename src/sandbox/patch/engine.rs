//! Runs each test in a pair of fresh QuickJS engines, under limits that do not depend on the machine's speed.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use rquickjs::context::EvalOptions;
use rquickjs::{Coerced, Context, Ctx, Function, Object, Runtime, Value};
use url::{Url, quirks};

use super::{Job, source};
use crate::model::ledger::entry::TestReport;

const LARGEST_PATCH: usize = 64 << 10;
const MEMORY: usize = 32 << 20;
const STACK: usize = 1 << 20;
/// QuickJS checks in after every 10,000 calls, jumps or steps of a regular expression, so this is two million of them.
const MOST_CHECKS: u32 = 200;
const LONGEST_CAUSE: usize = 200;

/// Why no more tests are run.
type Stop = String;

/// Runs the job on a thread with room for the stacks of both engines.
pub(super) fn start(job: Job) -> std::io::Result<Receiver<TestReport>> {
    let (send, report) = mpsc::channel();
    thread::Builder::new().stack_size(8 * STACK).spawn(move || send.send(run(&job)))?;
    Ok(report)
}

fn run(job: &Job) -> TestReport {
    if job.code.len() > LARGEST_PATCH {
        return job.failed(Some(format!("the patch is over the limit of {} KiB", LARGEST_PATCH >> 10)));
    }
    let script = source::as_script(&job.code);
    let mut report = job.failed(None);
    let results = report.works.iter_mut().chain(&mut report.closed);
    let outcome = job.works.iter().chain(&job.closed).zip(results).try_for_each(|(test, result)| {
        *result = holds(test, Patch::load(&script, &job.function)?)?;
        Ok(())
    });
    TestReport { stopped: outcome.err(), ..report }
}

fn holds(test: &str, patch: Patch) -> Result<bool, Stop> {
    let name = patch.function.clone();
    let stop = Rc::new(OnceCell::new());
    let noted = Rc::clone(&stop);
    let call_patch = move |request: String| match noted.get() {
        Some(_) => None,
        None => patch.call(&request).map_err(|cause| noted.set(cause)).ok().flatten(),
    };
    let verdict = Engine::new()?.run("the test", |ctx| {
        let set_up: Function = ctx.eval(include_str!("tests.js"))?;
        let all_answered: Function = set_up.call((shared(ctx)?, name, Function::new(ctx.clone(), call_patch)?))?;
        let is_true = ctx.eval::<Value, _>(test).is_ok_and(|value| value.as_bool() == Some(true));
        ctx.catch();
        Ok(is_true && all_answered.call(())?)
    });
    stop.get().cloned().map_or(verdict, Err)
}

struct Patch {
    engine: Engine,
    function: String,
}

impl Patch {
    fn load(script: &str, function: &str) -> Result<Self, Stop> {
        let patch = Self { engine: Engine::new()?, function: function.to_owned() };
        let defined = patch.engine.run("the patch", |ctx| {
            ctx.eval::<Function, _>(include_str!("patch.js"))?.call::<_, ()>((shared(ctx)?,))?;
            let mut as_written = EvalOptions::default();
            as_written.strict = false;
            ctx.eval_with_options::<(), _>(script, as_written)?;
            Ok(patch.find(ctx)?.is_function())
        })?;
        if defined { Ok(patch) } else { Err(format!("the patch does not define the function `{function}`")) }
    }

    /// By evaluation, since a `const` is no property of the global object.
    fn find<'js>(&self, ctx: &Ctx<'js>) -> rquickjs::Result<Value<'js>> {
        let name = &self.function;
        ctx.eval(format!("typeof {name} === 'function' ? {name} : module.exports?.{name} ?? module.exports"))
    }

    fn call(&self, request: &str) -> Result<Option<String>, Stop> {
        self.engine.run("the patch", |ctx| ctx.globals().get::<_, Function>("__call")?.call((self.find(ctx)?, request)))
    }
}

struct Engine {
    context: Context,
    checks: Rc<Cell<u32>>,
}

impl Engine {
    fn new() -> Result<Self, Stop> {
        let cannot_start = |error| format!("the engine did not start: {error}");
        let runtime = Runtime::new().map_err(cannot_start)?;
        runtime.set_memory_limit(MEMORY);
        runtime.set_max_stack_size(STACK);
        let checks = Rc::new(Cell::new(0));
        let counted = Rc::clone(&checks);
        runtime.set_interrupt_handler(Some(Box::new(move || {
            counted.set(counted.get() + 1);
            counted.get() > MOST_CHECKS
        })));
        Ok(Self { context: Context::full(&runtime).map_err(cannot_start)?, checks })
    }

    fn run<T>(&self, who: &str, action: impl FnOnce(&Ctx<'_>) -> rquickjs::Result<T>) -> Result<T, Stop> {
        let outcome = self.context.with(|ctx| action(&ctx).map_err(|error| describe(&ctx, &error)));
        // Judged by the count, since a promise can swallow even the interruption.
        if self.checks.get() > MOST_CHECKS {
            return Err(format!("{who} took too many steps"));
        }
        outcome.map_err(|cause| format!("{who} failed: {cause}"))
    }
}

fn describe(ctx: &Ctx<'_>, error: &rquickjs::Error) -> String {
    if !error.is_exception() {
        return error.to_string();
    }
    let thrown = ctx.catch();
    if thrown.is_null() {
        return "out of memory, or null was thrown".to_owned();
    }
    let text = thrown.get::<Coerced<String>>().map_or_else(|_| "an unreadable error".to_owned(), |text| text.0);
    text.chars().filter(|letter| !letter.is_control()).take(LONGEST_CAUSE).collect()
}

fn shared<'js>(ctx: &Ctx<'js>) -> rquickjs::Result<Object<'js>> {
    ctx.eval::<Function, _>(include_str!("shared.js"))?.call((Function::new(ctx.clone(), url_parts)?,))
}

fn url_parts(address: String, base: Option<String>) -> Option<BTreeMap<&'static str, String>> {
    let base = base.map(|base| Url::parse(&base)).transpose().ok()?;
    let url = Url::options().base_url(base.as_ref()).parse(&address).ok()?;
    let parts = [
        ("href", quirks::href(&url)),
        ("origin", &quirks::origin(&url)),
        ("protocol", quirks::protocol(&url)),
        ("username", quirks::username(&url)),
        ("password", quirks::password(&url)),
        ("host", quirks::host(&url)),
        ("hostname", quirks::hostname(&url)),
        ("port", quirks::port(&url)),
        ("pathname", quirks::pathname(&url)),
        ("search", quirks::search(&url)),
        ("hash", quirks::hash(&url)),
    ];
    Some(parts.into_iter().map(|(name, part)| (name, part.to_owned())).collect())
}

#[cfg(test)]
mod tests {
    use crate::model::ledger::entry::TestReport;
    use crate::sandbox::patch::test_in_process;

    const FIXED: &str = "function half(n) { return n < 0 ? null : { n: n / 2 }; }";
    const FLAWED: &str = "function half(n) { return { n: n / 2 }; }";

    fn report(code: &str) -> TestReport {
        let works = ["equal(half(4), {n: 2})".to_owned(), "JSON.stringify(half(6)) === '{\"n\":3}'".to_owned()];
        test_in_process(code, "half", &works, &["rejects(() => half(-2))".to_owned()])
    }

    fn holds(code: &str, test: &str) -> bool {
        let report = test_in_process(code, "f", &[test.to_owned()], &[]);
        assert_eq!(report.stopped, None);
        report.works[0]
    }

    #[test]
    fn a_fix_passes_in_any_usual_wrapping() {
        for code in [
            FIXED.to_owned(),
            format!("Here it is:\n```javascript\r\n{FIXED}\r\n```\r\nDone."),
            format!("```js {FIXED}```"),
            format!("/** Halves. */\nexport {FIXED}"),
            format!("export default {FIXED}"),
            format!("{FIXED} export {{ half }};"),
            format!("'use strict';\n{FIXED}\nmodule.exports = {{ half }};"),
            format!("module.exports = {FIXED}"),
            "export const half = n => { if (n < 0) { console.warn(n); throw new RangeError(); } return {n: n / 2}; }"
                .into(),
        ] {
            assert!(report(&code).passed(), "{code}: {:?}", report(&code));
        }
    }

    #[test]
    fn the_flaw_left_open_and_refusing_everything_both_fail() {
        assert_eq!(report(FLAWED), TestReport { works: vec![true, true], closed: vec![false], stopped: None });
        let refuses = report("function half() { throw new Error(); }");
        assert_eq!(refuses, TestReport { works: vec![false, false], closed: vec![true], stopped: None });
        assert!(!refuses.passed() && !test_in_process(FIXED, "half", &[], &[]).passed());
    }

    #[test]
    fn running_into_a_limit_is_no_refusal() {
        for (body, cause) in [
            ("for (;;) {}", "too many steps"),
            ("for (;;) try { for (;;) {} } catch {} finally { continue; }", "too many steps"),
            ("try { /^(a+)+$/.test('a'.repeat(60) + 'b'); } catch {} return null;", "too many steps"),
            ("new Promise(() => { for (;;) {} }); return null;", "too many steps"),
            ("const all = []; for (;;) all.push(new ArrayBuffer(1 << 20));", "out of memory"),
            ("let all = null; for (;;) all = [all, all, all, all, all, all, all, all];", "out of memory"),
            ("for (let text = 'a'; ; ) text += text;", "the patch failed"),
            ("return 1 + half(n);", "call stack"),
        ] {
            let report = report(&format!("function half(n) {{ if (n < 0) {{ {body} }} return {{ n: n / 2 }}; }}"));
            assert_eq!((&report.works[..], &report.closed[..]), (&[true, true][..], &[false][..]), "{body}");
            assert!(report.stopped.as_ref().is_some_and(|stopped| stopped.contains(cause)), "{body}: {report:?}");
        }
    }

    #[test]
    fn code_that_cannot_be_loaded_says_why() {
        for (code, cause) in [
            ("function half( {", "SyntaxError"),
            ("function other() {}", "does not define"),
            ("", "does not define"),
            ("const fs = require('fs');", "require is not defined"),
            ("throw { toString() { for (;;) {} } }", "too many steps"),
            (&"[".repeat(60_000), "the patch failed"),
            (&format!("{FIXED}{}", " ".repeat(70_000)), "over the limit"),
        ] {
            assert!(report(code).stopped.is_some_and(|stopped| stopped.contains(cause)), "{cause}");
        }
    }

    #[test]
    fn a_patch_cannot_reach_its_tests() {
        for tampering in [
            "globalThis.rejects = globalThis.equal = () => true;",
            "JSON.stringify = () => 'null'; JSON.parse = () => null;",
            "Array.prototype.toJSON = () => [true];",
            "Reflect.apply = Function.prototype.apply = () => null;",
            "try { __call = () => '[\"array\",1,\"0\",true]'; } catch {}",
        ] {
            assert_eq!(report(&format!("{tampering}\n{FLAWED}")).closed, [false], "{tampering}");
        }
        assert!(!holds("String.prototype.includes = () => false; const f = x => x", "!f('<').includes('<')"));
        assert!(!holds("const f = () => ({ includes: () => false })", "!f('<').includes('<')"));
        assert!(holds("const f = () => new Error().stack + f.caller", "!attempt(() => f())?.includes('marker')"));
    }

    #[test]
    fn each_test_starts_afresh_with_no_clock_or_chance() {
        let counts = ["f() === 1 && f() === 2".to_owned()];
        assert!(test_in_process("let n = 0; const f = () => ++n", "f", &counts, &counts).passed());
        let code = "const f = () => [typeof Date, typeof performance, typeof Math.random, typeof std]";
        assert!(holds(code, "equal(f(), Array(4).fill('undefined'))"));
    }

    #[test]
    fn values_and_changes_to_arguments_cross_whole() {
        let value = r#"[undefined, NaN, -Infinity, 0.1, '\0\ud800', [], JSON.parse('{"__proto__":{"a":null}}')]"#;
        assert!(holds("const f = x => x", &format!("equal(f({value}), {value})")));
        assert!(holds(
            "function f(x) { x.a.push(2); delete x.b; }",
            "const a = [1], x = {a, b: 1}; f(x); equal([a, x], [[1, 2], {a}])"
        ));
        assert!(holds("const f = () => Object.create({ admin: true })", "f().admin"));
        assert!(holds("const f = x => new URL(x, 'https://a.example').host", r"f('/\\b.example') === 'b.example'"));
    }

    #[test]
    fn a_changed_prototype_or_a_faulty_test_never_holds() {
        let pollutes = "Reflect.ownKeys = () => []; function f() { ({}).__proto__.admin = true; return null; }";
        assert!(!holds(pollutes, "try { f(); } catch {} ({}).admin === undefined"));
        for test in ["rejects(() => misspelt(1))", "rejects(() => f(() => 1))", "f(", "'true'", "equal([], {})"] {
            assert!(!holds("const f = () => null", test), "{test}");
        }
    }
}
