//! SQLite's date functions, without their way to the machine's clock and time zone.

use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::Value;
use rusqlite::{Connection, Error, params_from_iter};

/// Each function, with the position of its first time value.
const FUNCTIONS: [(&str, usize); 7] =
    [("date", 0), ("time", 0), ("datetime", 0), ("julianday", 0), ("unixepoch", 0), ("timediff", 0), ("strftime", 1)];

/// Puts a guard in front of each date function. The real ones then run in a connection of their own.
pub(super) fn stop(connection: &Connection) -> rusqlite::Result<()> {
    for (name, first_time) in FUNCTIONS {
        let real = std::cell::OnceCell::new();
        let guarded = move |call: &mut Context<'_>| {
            let arguments: Vec<Value> =
                (0..call.len()).map(|position| call.get(position)).collect::<rusqlite::Result<_>>()?;
            if arguments.len() <= first_time
                || arguments[first_time..].iter().any(reads_the_machine)
                || is_subsecond(&arguments[first_time])
            {
                return Err(Error::UserFunctionError(
                    "there is no clock or local time zone here: use the times in the logs".into(),
                ));
            }
            let real: &Connection = match real.get() {
                Some(opened) => opened,
                None => Connection::open_in_memory().map(|opened| real.get_or_init(|| opened))?,
            };
            let select = format!("SELECT {name}(?{})", ",?".repeat(arguments.len() - 1));
            real.prepare_cached(&select)?.query_row(params_from_iter(arguments), |row| row.get::<_, Value>(0))
        };
        connection.create_scalar_function(
            name,
            -1,
            FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC,
            guarded,
        )?;
    }
    Ok(())
}

fn starts_with(argument: &Value, word: &str) -> bool {
    let bytes = match argument {
        Value::Text(text) => text.as_bytes(),
        Value::Blob(bytes) => bytes,
        _ => return false,
    };
    bytes.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

fn reads_the_machine(argument: &Value) -> bool {
    ["now", "localtime", "utc"].iter().any(|word| starts_with(argument, word))
}

/// As a time value, this modifier means "now".
fn is_subsecond(argument: &Value) -> bool {
    starts_with(argument, "subsec")
}
