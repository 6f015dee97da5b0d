//! Writes a suite's logs as their sources do, or in the Elastic Common Schema, so that they can be loaded anywhere.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::excerpt::merged;
use super::load::{Located, load};
use crate::base::error::{Error, Result, did_you_mean};
use crate::base::output::{create_new, write_new};
use crate::model::case::checked::Investigation;
use crate::model::case::company::Company;
use crate::model::case::investigation::Log;
use crate::model::case::logs::{Packed, damaged};
use crate::model::case::read::Case;
use crate::protocol::export::{Row, ecs, native};
use crate::protocol::workflow::Workflow;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Schema {
    /// As each source writes them
    Native,
    /// The Elastic Common Schema, as JSON lines
    Ecs,
}

/// Logs that go into one folder.
struct Folder<'a> {
    name: String,
    named: &'a [Log],
    logs: &'a [Packed],
    /// The domain of the company, if the logs are generated. Others are in their sources' own fields already.
    domain: Option<String>,
}

/// Writes each company once and each case's own events beside it, or else one case with its company's rows among its own.
/// Gives the number of events. No key is written.
pub(crate) fn export(suite: &Path, only: Option<&str>, schema: Schema, out: &Path) -> Result<u64> {
    let investigation = |located: Located| match located.case {
        Case::Investigation(case) => Some(*case),
        Case::Hunt(_) => None,
    };
    let mut cases = Vec::from_iter(load(suite, &Workflow::built_in())?.into_iter().filter_map(investigation));
    if cases.is_empty() {
        return Err(Error::input("this suite has no investigations")
            .in_file(suite)
            .remedy("name a suite that has logs"));
    }
    let mut domains: Vec<(Arc<Company>, String)> = Vec::new();
    for company in cases.iter().filter_map(|case| case.company.as_ref()) {
        if !domains.iter().any(|(known, _)| Arc::ptr_eq(known, company)) {
            domains.push((Arc::clone(company), company.domain()?));
        }
    }
    let place = |case: &Investigation| {
        domains.iter().position(|(known, _)| case.company.as_ref().is_some_and(|own| Arc::ptr_eq(known, own)))
    };
    let company_folder =
        |place: usize| if place == 0 { "company".to_owned() } else { format!("company-{}", place + 1) };
    let mut folders = Vec::new();
    let mut places: Vec<Option<usize>> = cases.iter().map(place).collect();
    if let Some(id) = only {
        let position = cases.iter().position(|case| case.file.id == id).ok_or_else(|| {
            let remedy = did_you_mean(id, cases.iter().map(|case| case.file.id.as_str()));
            Error::input(format!("the suite has no investigation `{id}`"))
                .remedy(remedy.unwrap_or_else(|| "give the `id` in a case's file".to_owned()))
        })?;
        (cases, places) = (vec![merged(cases.swap_remove(position))?], vec![places[position]]);
    } else {
        for (place, (company, domain)) in domains.iter().enumerate() {
            let (name, domain) = (company_folder(place), Some(domain.clone()));
            // A case lists the same tables as its company, and it is the case that declares their columns.
            let first = places.iter().position(|own| *own == Some(place)).unwrap_or_default();
            folders.push(Folder { name, named: &cases[first].file.logs, logs: &company.logs, domain });
        }
    }
    for (case, place) in cases.iter().zip(places) {
        let (name, domain) =
            (format!("cases/{}", file_stem(&case.file.id)), place.map(|place| domains[place].1.clone()));
        let company = place.filter(|_| only.is_none()).map(company_folder);
        let about = serde_json::json!({"alert": case.file.alert, "company": company});
        write_new(&out.join(&name).join("case.json"), format!("{about:#}\n").as_bytes())?;
        folders.push(Folder { name, named: &case.file.logs, logs: &case.logs, domain });
    }
    if schema == Schema::Ecs {
        write_new(&out.join("index-template.json"), format!("{:#}\n", ecs::index_template()).as_bytes())?;
    }
    let logs = folders.iter().flat_map(|folder| folder.named.iter().zip(folder.logs).map(move |log| (folder, log)));
    let logs = Vec::from_iter(logs.filter(|(_, (_, packed))| packed.lines > 0));
    logs.into_par_iter().map(|(folder, (log, packed))| write_log(folder, log, packed, schema, out)).sum()
}

fn write_log(folder: &Folder<'_>, log: &Log, packed: &Packed, schema: Schema, out: &Path) -> Result<u64> {
    let (table, domain) = (log.table.as_str(), folder.domain.as_deref());
    let format = native::Format::of(table).filter(|_| schema == Schema::Native && domain.is_some());
    let path = out
        .join(&folder.name)
        .join(format.map_or_else(|| format!("{}.jsonl", file_stem(table)), |format| format.file_name(table)));
    let mut file = BufWriter::new(create_new(&path).map_err(Error::writing(&path))?);
    let mut write = |text: &str| file.write_all(text.as_bytes()).map_err(Error::writing(&path));
    write(&format.map(|format| format.header(&log.columns)).unwrap_or_default())?;
    let mut events = packed.events();
    while let Some((number, line)) = events.next_through(u64::MAX)? {
        let row = || serde_json::from_str::<Row>(line).map_err(damaged);
        match (schema, format) {
            (Schema::Ecs, _) => write(&ecs::document(table, row()?, domain).to_string())?,
            (Schema::Native, Some(format)) => {
                write(&format.record(table, &log.columns, row()?, number, domain.unwrap_or_default()))?
            }
            (Schema::Native, None) => write(line)?,
        }
        write("\n")?;
    }
    write(format.map_or("", native::Format::footer))?;
    file.flush().map_err(Error::writing(&path))?;
    Ok(packed.lines)
}

/// An id may be any text, and must not lead out of the folder.
fn file_stem(name: &str) -> String {
    String::from_iter(url::form_urlencoded::byte_serialize(name.as_bytes())).replace('.', "%2E")
}
