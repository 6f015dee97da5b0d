//! A task as the results of `next_task`. Clients cut a long result or put it in a file, so a long task comes in pages.

use serde_json::json;

use super::queue::Blocks;
use crate::protocol::ask::{Ask, Request, Role};

/// Clients' limits are about 50,000 characters and 25,000 tokens, and logs take a token for every two characters.
const LARGEST_PAGE: usize = 40_000;

/// The messages on one page. The first may go on from the page before.
#[derive(Default)]
struct Page {
    parts: Vec<(Role, String)>,
    bytes: usize,
    continues: bool,
}

/// Each is a header, and then its messages. After a resume these hold the agent's own earlier calls too.
pub(super) fn of(token: &str, request: &Request<'_>) -> Vec<Blocks> {
    let kind = if matches!(request.ask, Ask::Turn(_)) { "investigation" } else { "question" };
    let reply_with =
        if kind == "question" { vec!["answer"] } else { request.ask.tools().iter().map(|tool| tool.name).collect() };
    let pages = split(request);
    let count = pages.len();
    let blocks = |(number, page): (usize, Page)| {
        let (roles, texts): (Vec<Role>, Vec<String>) = page.parts.into_iter().unzip();
        let mut header =
            json!({"status": "task", "task": token, "kind": kind, "reply_with_tools": reply_with, "roles": roles});
        if count > 1 {
            (header["page"], header["pages"], header["continues"]) =
                (number.into(), count.into(), page.continues.into());
        }
        if number < count {
            let next = json!({"task": token, "page": number + 1});
            header["read_on"] = format!("The task goes on. Before you reply, call next_task with {next}.").into();
        }
        std::iter::once(header.to_string()).chain(texts).collect()
    };
    (1..).zip(pages).map(blocks).collect()
}

fn split(request: &Request<'_>) -> Vec<Page> {
    /// What a message adds to the header and to the result's own JSON.
    const FRAME: usize = 40;
    let (mut pages, mut page) = (Vec::new(), Page::default());
    for message in request.messages {
        let content = message.content();
        let mut rest = content.as_str();
        while page.bytes + rest.len() > LARGEST_PAGE {
            let room = &rest[..rest.floor_char_boundary(LARGEST_PAGE.saturating_sub(page.bytes))];
            // A line is cut only if it is longer than a page.
            let end = room.rfind('\n').map_or(if page.parts.is_empty() { room.len() } else { 0 }, |end| end + 1);
            page.parts.extend((end > 0).then(|| (message.role, rest[..end].to_owned())));
            rest = &rest[end..];
            let next = Page { continues: rest.len() < content.len(), ..Page::default() };
            pages.push(std::mem::replace(&mut page, next));
        }
        page.bytes += rest.len() + FRAME;
        page.parts.push((message.role, rest.to_owned()));
    }
    pages.push(page);
    pages
}
