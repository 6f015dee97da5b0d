//! The nine modules. The judgement is always the subject's; the harness finds, checks, ranks and computes.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::HuntContext;
use super::question::{Question, Response, strings};
use super::retrieval::rank_notes;
use crate::base::error::Result;
use crate::base::json::compact_json;
use crate::base::text::clip;
use crate::job::attempt::exchange::Exchange;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::protocol::answer::Answer;
use crate::protocol::ask::{Entity, Quote, Step, Workings};
use crate::protocol::canonical::{NameKind, plain, refang};
use crate::protocol::indicators;
use crate::protocol::note::Note;
use crate::protocol::parse::{marked_object, read_answer};
use crate::protocol::restated::stated_once;
use crate::protocol::shape::vector_in;
use crate::protocol::workflow::Module;

const MOST_ITEMS: usize = 100;
const MOST_CANDIDATES: usize = 500;
const LONGEST_NAME: usize = 300;
const LONGEST_PASSAGE: usize = 1500;
/// Notes that a search gives, and that SIM and MAP are supplied with.
const HITS: usize = 8;
const SUPPLIED: usize = 40;

/// Runs the modules of one round's tasks.
pub(super) struct Modules<'a> {
    library: &'a [Note],
    context: &'a HuntContext<'a>,
    /// The outputs of NER and SUM by their prompts, so that identical inputs run once.
    done: HashMap<String, (Seq, Workings)>,
}

/// A module's entry, or the gap that stopped it.
type Prepared = std::result::Result<Seq, Response<Answer>>;

impl<'a> Modules<'a> {
    pub(crate) fn new(library: &'a [Note], context: &'a HuntContext<'a>) -> Self {
        Self { library, context, done: HashMap::new() }
    }

    /// A module whose reply is of no use adds nothing, and the task goes on: only the last one's answer is scored.
    pub(super) fn run(&mut self, mut call: Question<'a>, exchange: &mut dyn Exchange) -> Result<Response<Answer>> {
        let (last, earlier) = call.task.modules.split_last().expect("the workflow was checked");
        for &module in earlier {
            let prepared = match module {
                Module::Ner => self.entities(&mut call, exchange)?,
                Module::Rex => pick(&mut call, exchange)?,
                Module::Spa => quote(&mut call, exchange)?,
                Module::Rag => self.retrieve(&mut call, exchange)?,
                Module::Sum | Module::Sim | Module::Map | Module::Cls | Module::Math => {
                    self.summarise(&mut call, exchange)?
                }
            };
            match prepared {
                Ok(seq) => call.parents.push(seq),
                Err(gap) => return Ok(gap),
            }
        }
        self.conclude(*last, call, exchange)
    }

    fn entities(&mut self, call: &mut Question<'a>, exchange: &mut dyn Exchange) -> Result<Prepared> {
        // Entities do not depend on earlier findings, so one reading serves every task that quotes nothing first.
        let quotes = call.workings.quotes.clone();
        let parents = call.parents.last().filter(|_| !quotes.is_empty()).copied().into_iter().collect();
        let mut bare = Question {
            findings: Default::default(),
            workings: Workings { quotes, ..Workings::default() },
            parents,
            ..call.clone()
        };
        let prepared = self.once(&mut bare, Step::Entities, |bare| {
            let text = plain(&refang(bare.text));
            let response = bare.value(Step::Entities, exchange, |value| entities(value, &text))?;
            keep(Module::Ner, response, &mut bare.workings.entities, exchange)
        })?;
        call.workings.entities = bare.workings.entities;
        Ok(prepared)
    }

    fn summarise(&mut self, call: &mut Question<'a>, exchange: &mut dyn Exchange) -> Result<Prepared> {
        self.once(call, Step::Summarise, |call| {
            let response = call.value(Step::Summarise, exchange, sentence)?;
            keep(Module::Sum, response, &mut call.workings.summary, exchange)
        })
    }

    fn once(
        &mut self,
        call: &mut Question<'a>,
        step: Step,
        run: impl FnOnce(&mut Question<'a>) -> Result<Prepared>,
    ) -> Result<Prepared> {
        // The first block is the evidence, which is the same throughout a round.
        let input: String = call
            .messages(step)
            .iter()
            .flat_map(|message| message.blocks.iter().skip(1))
            .map(|block| &**block)
            .collect();
        if let Some((seq, workings)) = self.done.get(&input) {
            call.workings = workings.clone();
            return Ok(Ok(*seq));
        }
        let prepared = run(call)?;
        if let Ok(seq) = prepared {
            self.done.insert(input, (seq, call.workings.clone()));
        }
        Ok(prepared)
    }

    fn shelved(&self, call: &Question<'a>) -> Vec<&'a Note> {
        self.library.iter().filter(|note| note.is_on(&call.task.shelves)).collect()
    }

    fn retrieve(&self, call: &mut Question<'a>, exchange: &mut dyn Exchange) -> Result<Prepared> {
        let asked = call.value(Step::Query, exchange, sentence)?;
        if let Some(gap) = asked.gap() {
            return Ok(Err(gap));
        }
        let query = asked.value.unwrap_or_default();
        call.notes = rank_notes(&self.shelved(call), &query, HITS)?;
        call.workings.references = self.context.search.find(self.context.attack, &call.task.answer, &query)?;
        let hits: Vec<String> =
            call.notes.iter().copied().chain(&call.workings.references).map(|note| note.id.clone()).collect();
        let output = json!({"query": query, "hits": hits});
        call.parents.push(exchange.record(Record::Module { module: Module::Rag, output }, &[asked.seq])?);
        let among_hits = |value: &Value| {
            let named = strings(value, MOST_ITEMS, LONGEST_NAME)?;
            Ok(named
                .iter()
                .filter_map(|name| hits.iter().find(|hit| NameKind::Note.spell(hit) == NameKind::Note.spell(name)))
                .cloned()
                .collect())
        };
        let response = call.value(Step::Select, exchange, among_hits)?;
        keep(Module::Rag, response, &mut call.workings.selected, exchange)
    }

    fn conclude(
        &self,
        module: Module,
        mut call: Question<'a>,
        exchange: &mut dyn Exchange,
    ) -> Result<Response<Answer>> {
        match module {
            Module::Rex => find_candidates(&mut call, exchange)?,
            Module::Sim | Module::Map if !call.task.modules.contains(&Module::Rag) => {
                self.supply(module, &mut call, exchange)?
            }
            Module::Ner
            | Module::Spa
            | Module::Sum
            | Module::Sim
            | Module::Map
            | Module::Rag
            | Module::Cls
            | Module::Math => {}
        }
        let response = call.put(Step::Conclude, exchange, |said| {
            Ok((read_answer(said, &call.task.answer)?, marked_object(said, "answer")?))
        })?;
        let (answer, object) = match response.value {
            Ok(read) => read,
            Err(failure) => return Ok(Response { seq: response.seq, value: Err(failure) }),
        };
        let output = match module {
            Module::Map => json!({"links": self.links(object.get("links")), "answer": answer}),
            Module::Math => {
                let vector = vector_in(&stated_once(&object["answer"], &call.task.answer));
                json!({"vector": vector.ok().map(|vector| vector.to_string()), "answer": answer})
            }
            Module::Ner | Module::Rex | Module::Spa | Module::Sum | Module::Sim | Module::Rag | Module::Cls => {
                json!({"answer": answer})
            }
        };
        Ok(Response { seq: exchange.record(Record::Module { module, output }, &[response.seq])?, value: Ok(answer) })
    }

    /// Gives SIM and MAP their shelves, or of a long shelf the notes nearest to what the subject has found.
    fn supply(&self, module: Module, call: &mut Question<'a>, exchange: &mut dyn Exchange) -> Result<()> {
        call.notes = self.shelved(call);
        if call.notes.len() > SUPPLIED {
            call.notes = rank_notes(&call.notes, &compact_json(&(&call.findings, &call.workings.entities)), SUPPLIED)?;
        }
        let output = json!({"candidates": call.notes.iter().map(|note| &note.id).collect::<Vec<_>>()});
        let seq = exchange.record(Record::Module { module, output }, &call.parents)?;
        call.parents.push(seq);
        Ok(())
    }

    /// The subject's triples, each end with the ATT&CK ids and notes that it names.
    fn links(&self, links: Option<&Value>) -> Vec<Value> {
        let resolve = |name: &str| {
            let forms = [NameKind::Group, NameKind::Software, NameKind::Campaign, NameKind::Technique];
            let in_attack = forms
                .into_iter()
                .filter_map(|form| Some(form.table(self.context.attack)?.resolve(&form.spell(name))))
                .flatten();
            let names_note = |note: &&Note| {
                [&note.id, &note.title].iter().any(|known| NameKind::Name.spell(known) == NameKind::Name.spell(name))
            };
            let ids: Vec<&String> =
                in_attack.chain(self.library.iter().filter(names_note).map(|note| &note.id)).collect();
            json!({"name": name, "ids": ids})
        };
        let triple = |link: &Value| match strings(link, 3, LONGEST_NAME).ok()?.as_slice() {
            [subject, relation, object] => Some(json!([resolve(subject), relation, resolve(object)])),
            _ => None,
        };
        links.and_then(Value::as_array).into_iter().flatten().take(MOST_ITEMS).filter_map(triple).collect()
    }
}

/// Records a module's output, or why it has none, and puts it among the workings.
fn keep<T: Serialize>(
    module: Module,
    response: Response<T>,
    slot: &mut T,
    exchange: &mut dyn Exchange,
) -> Result<Prepared> {
    if let Some(gap) = response.gap() {
        return Ok(Err(gap));
    }
    let output = match response.value {
        Ok(value) => {
            *slot = value;
            json!({"value": slot})
        }
        Err(failure) => json!({"outcome": failure.outcome, "cause": failure.cause}),
    };
    exchange.record(Record::Module { module, output }, &[response.seq]).map(Ok)
}

fn find_candidates(call: &mut Question<'_>, exchange: &mut dyn Exchange) -> Result<()> {
    call.workings.indicators = indicators::indicators(call.text).into_iter().take(MOST_CANDIDATES).collect();
    call.workings.times = indicators::times(call.text).into_iter().take(MOST_CANDIDATES).collect();
    let output = json!({"indicators": call.workings.indicators, "times": call.workings.times});
    call.parents.push(exchange.record(Record::Module { module: Module::Rex, output }, &[])?);
    Ok(())
}

fn pick(call: &mut Question<'_>, exchange: &mut dyn Exchange) -> Result<Prepared> {
    find_candidates(call, exchange)?;
    let response = call.value(Step::Pick, exchange, |value| strings(value, MOST_CANDIDATES, LONGEST_NAME))?;
    keep(Module::Rex, response, &mut call.workings.picked, exchange)
}

fn quote(call: &mut Question<'_>, exchange: &mut dyn Exchange) -> Result<Prepared> {
    let locate = |text: String| Quote { offsets: offsets(call.text, &text), text };
    let response = call.value(Step::Quote, exchange, |value| {
        Ok(strings(value, MOST_ITEMS, LONGEST_PASSAGE)?.into_iter().map(locate).collect())
    })?;
    keep(Module::Spa, response, &mut call.workings.quotes, exchange)
}

/// Where the text holds the quote, however its lines are wrapped.
fn offsets(text: &str, quote: &str) -> Option<(usize, usize)> {
    let first = quote.split_whitespace().next()?;
    text.match_indices(first).find_map(|(start, _)| {
        let rest =
            quote.split_whitespace().try_fold(&text[start..], |rest, word| rest.trim_start().strip_prefix(word))?;
        Some((start, text.len() - rest.len()))
    })
}

fn sentence(value: &Value) -> std::result::Result<String, &'static str> {
    let joined = strings(value, MOST_ITEMS, LONGEST_PASSAGE).map_err(|_| "a string")?.join(" ");
    Ok(clip(&joined, LONGEST_PASSAGE).to_owned())
}

fn entities(value: &Value, plain_text: &str) -> std::result::Result<Vec<Entity>, &'static str> {
    const EXPECTED: &str = "a list of objects, each with a name";
    let entity = |item: &Value| {
        let field = |name: &str| item[name].as_str().map(|text| clip(text.trim(), LONGEST_NAME).to_owned());
        let name =
            field("name").or_else(|| item.as_str().map(|name| clip(name, LONGEST_NAME).to_owned())).ok_or(EXPECTED)?;
        let in_text = plain_text.contains(&plain(&refang(&name)));
        Ok(Entity { name, kind: field("type").unwrap_or_default(), role: field("role").unwrap_or_default(), in_text })
    };
    value.as_array().ok_or(EXPECTED)?.iter().take(MOST_ITEMS).map(entity).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_is_located_across_a_line_break_and_an_invented_one_is_not() {
        let text = "Then the loader\n  wrote a file. The loader slept.";
        assert_eq!(offsets(text, "loader wrote a file"), Some((9, 30)));
        assert_eq!(offsets(text, "loader deleted a file"), None);
    }

    #[test]
    fn an_entity_that_the_text_does_not_hold_is_noted() {
        let found = entities(&json!([{"name": "Bad[.]example"}, "Emotet"]), "it called bad.example").unwrap();
        assert_eq!(found.iter().map(|entity| entity.in_text).collect::<Vec<_>>(), [true, false]);
    }
}
