//! Guards in front of the SQLite functions that could read the machine's clock, or run long where nothing can stop them.

use crate::sandbox::memory::connect;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::Value;
use rusqlite::{Connection, Error, params_from_iter};

const NO_CLOCK: &str = "there is no clock or local time zone here: use the times in the logs";
/// Trimming takes the product of both lengths, within one step of the virtual machine.
const MOST_TRIMMED: usize = 64;

pub(crate) fn guard_all(connection: &Connection) -> rusqlite::Result<()> {
    for name in ["date", "time", "datetime", "julianday", "unixepoch", "timediff"] {
        guard(connection, name, -1, NO_CLOCK, reads_the_machine)?;
    }
    guard(connection, "strftime", -1, NO_CLOCK, |arguments| reads_the_machine(arguments.get(1..).unwrap_or_default()))?;
    for name in ["trim", "ltrim", "rtrim"] {
        guard(connection, name, 2, "too many characters to trim", |arguments| {
            bytes(&arguments[1]).len() > MOST_TRIMMED
        })?;
    }
    Ok(())
}

/// Takes a function's place. The real one then runs in a connection of its own.
fn guard(
    connection: &Connection,
    name: &'static str,
    arity: i32,
    refusal: &'static str,
    refuses: fn(&[Value]) -> bool,
) -> rusqlite::Result<()> {
    let real = std::cell::OnceCell::new();
    let guarded = move |call: &mut Context<'_>| {
        let arguments: Vec<Value> =
            (0..call.len()).map(|position| call.get(position)).collect::<rusqlite::Result<_>>()?;
        if refuses(&arguments) {
            return Err(Error::UserFunctionError(refusal.into()));
        }
        let real: &Connection = match real.get() {
            Some(opened) => opened,
            None => connect(":memory:").map(|opened| real.get_or_init(|| opened))?,
        };
        let select = format!("SELECT {name}({})", vec!["?"; arguments.len()].join(","));
        real.prepare_cached(&select)?.query_row(params_from_iter(arguments), |row| row.get::<_, Value>(0))
    };
    connection.create_scalar_function(
        name,
        arity,
        FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC,
        guarded,
    )
}

fn bytes(argument: &Value) -> &[u8] {
    match argument {
        Value::Text(text) => text.as_bytes(),
        Value::Blob(bytes) => bytes,
        _ => &[],
    }
}

/// No time value at all means "now", and so does `subsec` in its place.
fn reads_the_machine(times: &[Value]) -> bool {
    let starts_with = |argument: &Value, word: &str| {
        bytes(argument).get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
    };
    times.first().is_none_or(|time| starts_with(time, "subsec"))
        || times.iter().any(|argument| ["now", "localtime", "utc"].iter().any(|word| starts_with(argument, word)))
}
