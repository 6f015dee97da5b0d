//! Runs a subject's SQL as a stranger's input. Whatever goes wrong comes back as an error for the subject.

use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use serde_json::{Value, json};

use super::memory;
use crate::base::input::MIB;
use crate::base::text::clip;
use parking_lot::Mutex;
use rusqlite::ErrorCode;

pub(crate) const MOST_ROWS: usize = 50;
/// With room for the note and the steps left, within 16 KB.
const MOST_BYTES: usize = 15_700;
const LONGEST_CELL: usize = 4000;
const MOST_COLUMNS_SHOWN: usize = 200;
const LONGEST_VALUE: usize = 64 * 1024;
/// The virtual machine's steps: this many, and this many more for each event.
const STEPS: (u64, u64) = (20_000_000, 500);
const STEPS_PER_GLANCE: u16 = 200;
/// The memory that a statement may take while others run, and in its turn among those that need more.
const MEMORY: (u64, u64) = (64 * MIB, 1024 * MIB);
/// A backstop for the few statements whose single steps are huge: this long, and this much longer for each event.
const TIME: (Duration, Duration) = (Duration::from_secs(60), Duration::from_micros(20));

pub(crate) fn run(connection: &mut Connection, sql: &str, events: u64, longest_event: usize) -> Value {
    static LARGE: Mutex<()> = Mutex::new(());
    let mut within = |bytes: u64| {
        guard(connection, events, longest_event).and_then(|()| memory::limited(bytes, || select(connection, sql)))
    };
    let result = within(MEMORY.0).or_else(|error| {
        if error.sqlite_error_code() != Some(ErrorCode::OutOfMemory) {
            return Err(error);
        }
        let _turn = LARGE.lock();
        within(MEMORY.1)
    });
    let lifted = lift(connection);
    result.and_then(|result| lifted.map(|()| result)).unwrap_or_else(|error| json!({"error": explain(&error)}))
}

fn guard(connection: &mut Connection, events: u64, longest_event: usize) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000)?;
    connection.set_limit(Limit::SQLITE_LIMIT_VDBE_OP, 200_000)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE.max(2 * longest_event) as i32)?;
    connection.authorizer(Some(authorize))?;
    connection.progress_handler(STEPS_PER_GLANCE.into(), Some(watchdog(events)))
}

/// The store loads the next phase through the same connection.
fn lift(connection: &mut Connection) -> rusqlite::Result<()> {
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, i32::MAX)?;
    connection.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
    connection.progress_handler(0, None::<fn() -> bool>)
}

fn authorize(context: AuthContext<'_>) -> Authorization {
    const FUNCTIONS: [&str; 7] = [
        "random",
        "randomblob",
        "load_extension",
        "current_time",
        "current_date",
        "current_timestamp",
        "fts3_tokenizer",
    ];
    const TABLES: [&str; 4] = ["dbstat", "sqlite_stmt", "sqlite_dbpage", "bytecode"];
    let among = |name: &str, names: &[&str]| names.iter().any(|each| each.eq_ignore_ascii_case(name));
    let allowed = match context.action {
        AuthAction::Select | AuthAction::Recursive => true,
        AuthAction::Read { table_name, .. } => !among(table_name, &TABLES),
        AuthAction::Function { function_name } => !among(function_name, &FUNCTIONS),
        AuthAction::Pragma { pragma_name, .. } => among(pragma_name, &["table_info"]),
        _ => false,
    };
    if allowed { Authorization::Allow } else { Authorization::Deny }
}

/// Says when to stop a statement.
fn watchdog(events: u64) -> impl FnMut() -> bool + Send {
    let (most_steps, longest) = (STEPS.0 + STEPS.1 * events, TIME.0 + TIME.1 * events as u32);
    let (started, mut steps) = (Instant::now(), 0);
    move || {
        steps += u64::from(STEPS_PER_GLANCE);
        steps > most_steps || started.elapsed() > longest
    }
}

fn select(connection: &Connection, sql: &str) -> rusqlite::Result<Value> {
    let mut statement = connection.prepare(sql)?;
    if !statement.readonly() || statement.column_count() == 0 {
        return Err(rusqlite::Error::InvalidQuery);
    }
    let columns: Vec<String> =
        statement.column_names().take(MOST_COLUMNS_SHOWN).map(|name| clip(name, 60).to_owned()).collect();
    let mut cut = (statement.column_count() > columns.len())
        .then(|| format!("only the first {MOST_COLUMNS_SHOWN} columns are shown"));
    let (mut rows, mut bytes) = (Vec::new(), json!(columns).to_string().len());
    if bytes > MOST_BYTES / 2 {
        return Ok(json!({"error": "the columns' names are too long: select fewer"}));
    }
    let mut found = statement.query([])?;
    while let Some(row) = found.next()? {
        let cells = (0..columns.len())
            .map(|position| row.get_ref(position).map(|value| cell(value, &mut cut)))
            .collect::<rusqlite::Result<Value>>()?;
        bytes += cells.to_string().len() + 1;
        if rows.len() == MOST_ROWS || bytes > MOST_BYTES {
            cut = Some(format!(
                "there are more rows than the {} shown: narrow the query, or select fewer columns",
                rows.len()
            ));
            break;
        }
        rows.push(cells);
    }
    let mut result = json!({"columns": columns, "rows": rows});
    if let Some(cut) = cut {
        result["cut"] = cut.into();
    }
    Ok(result)
}

fn cell(value: ValueRef<'_>, cut: &mut Option<String>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            let text = String::from_utf8_lossy(bytes);
            if text.len() > LONGEST_CELL {
                *cut =
                    Some(format!("a value is shown only to its first {LONGEST_CELL} bytes: use substr() for the rest"));
            }
            clip(&text, LONGEST_CELL).into()
        }
    }
}

fn explain(error: &rusqlite::Error) -> String {
    use rusqlite::ErrorCode::{AuthorizationForStatementDenied, OperationInterrupted, OutOfMemory};
    match (error, error.sqlite_error_code()) {
        (_, Some(OperationInterrupted | OutOfMemory)) => "the query is too costly: narrow it".to_owned(),
        (rusqlite::Error::InvalidQuery, _) | (_, Some(AuthorizationForStatementDenied)) => {
            "only a SELECT over the logs is allowed".to_owned()
        }
        (rusqlite::Error::SqlInputError { msg, .. }, _) => clip(msg, 400).to_owned(),
        _ => clip(&error.to_string(), 400).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn logs() -> Connection {
        let connection = crate::sandbox::memory::connect(":memory:").unwrap();
        let fill = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 300) SELECT i, '2026-01-05T10:00:00Z' AS at FROM n";
        connection.execute_batch(&format!("PRAGMA temp_store = MEMORY; CREATE TABLE log AS {fill}")).unwrap();
        crate::sandbox::functions::guard_all(&connection).unwrap();
        connection
    }

    #[test]
    fn whatever_is_not_a_bounded_read_is_an_error_and_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("copy.db").display().to_string();
        let mut connection = logs();
        for sql in [
            "DELETE FROM log RETURNING i",
            "DROP TABLE log",
            "CREATE TEMP TABLE t AS SELECT 1",
            "SELECT 1; DELETE FROM log",
            &format!("ATTACH '{file}' AS other"),
            &format!("VACUUM INTO '{file}'"),
            "PRAGMA writable_schema = ON",
            "SELECT * FROM pragma_database_list",
            "SELECT load_extension('x')",
            "SELECT random()",
            "SELECT CURRENT_TIMESTAMP",
            "SELECT datetime('n' || 'ow')",
            "SELECT unixepoch()",
            "SELECT strftime('%s')",
            "SELECT time('subsec')",
            "SELECT datetime(at, 'localtime') FROM log",
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
            "SELECT count(*) FROM log a, log b, log c, log d",
            "SELECT zeroblob(1000000000)",
            "SELECT ltrim(printf('%.60000c', 'a'), printf('%.60000c', 'b') || 'a')",
            "",
            "SELEC 1",
        ] {
            assert!(run(&mut connection, sql, 300, 0)["error"].is_string(), "{sql}");
        }
        assert_eq!(run(&mut connection, "SELECT count(*) FROM log;", 300, 0)["rows"], json!([[300]]));
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_query_is_held_to_its_own_memory_and_to_nobody_elses() {
        // A sort holds all its rows, here of 30 kB each.
        let sorting = |rows: u64| {
            let numbers = format!("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {rows})");
            format!("{numbers} SELECT i, hex(zeroblob(15000)) || i FROM n ORDER BY -i")
        };
        let fits = |connection: &Connection, rows: u64| {
            memory::limited(8 * MIB, || select(connection, &sorting(rows)).is_ok())
        };
        let mut connection = logs();
        assert!(fits(&connection, 100) && !fits(&connection, 1000));
        memory::limited(8 * MIB, || {
            let other = std::thread::spawn(|| logs().execute_batch("CREATE TABLE held AS SELECT zeroblob(20000000)"));
            other.join().unwrap().unwrap();
            assert!(select(&connection, &sorting(100)).is_ok());
        });
        assert_eq!(run(&mut connection, &sorting(3000), 300, 0)["rows"][0][0], 3000);
        assert!(run(&mut connection, &sorting(50_000), 300, 0)["error"].is_string());
        assert_eq!(run(&mut connection, "SELECT count(*) FROM log", 300, 0)["rows"], json!([[300]]));
    }

    #[test]
    fn honest_queries_work_and_a_cut_result_says_so() {
        let mut connection = logs();
        let mut ask = |sql| run(&mut connection, sql, 300, 0);
        assert_eq!(
            ask("SELECT strftime('%H', at, '+1 hour'), i FROM log LIMIT 1"),
            json!({"columns": ["strftime('%H', at, '+1 hour')", "i"], "rows": [["11", 1]]})
        );
        assert_eq!(ask("SELECT name FROM pragma_table_info('log')")["rows"], json!([["i"], ["at"]]));
        assert_eq!(ask("SELECT value FROM json_each('[4]')")["rows"], json!([[4]]));
        assert_eq!(ask("SELECT trim('xax', 'x'), trim(' a ')")["rows"], json!([["a", "a"]]));
        let endless = ask("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n");
        assert!(endless["rows"].as_array().unwrap().len() == MOST_ROWS && endless["cut"].is_string());
        let wide = ask("SELECT hex(zeroblob(5000)) FROM log");
        assert!(wide.to_string().len() < 16_000 && wide["cut"].is_string());
    }
}
