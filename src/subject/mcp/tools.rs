//! The tools that an agent sees. Nothing is kept in a session, so both the newest revision and the older ones are served.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult, MetaObject,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Map, Value, json};

use super::queue::{Blocks, TaskQueue};
use crate::base::json::plain_text;
use crate::protocol::tools::{Form, tools};

/// Well under the time after which clients give a call up.
const LONGEST_SEEKING: Duration = Duration::from_secs(10);
const INSTRUCTIONS: &str = "Call next_task, and do what the task says with the other tools, giving each the task's \
    token. When a result says task_over, clear your context and call next_task again, until it says finished or paused.";

#[derive(Clone)]
pub(super) struct Tools(pub(super) Arc<TaskQueue>);

fn definitions() -> Vec<Tool> {
    let tool = |name: &'static str, description: &'static str, schema: Value| {
        // Without this, one widely used client puts a query's long result in a file.
        let limit = Map::from_iter([("anthropic/maxResultSizeChars".to_owned(), json!(500_000))]);
        Tool::new(name, description, schema.as_object().cloned().unwrap_or_default()).with_meta(MetaObject(limit))
    };
    let on_task = |name: &'static str, description: &'static str, mut schema: Value| {
        schema["properties"]["task"] = json!({"type": "string", "description": "The token that next_task gave."});
        schema["required"].as_array_mut().into_iter().for_each(|required| required.push("task".into()));
        tool(name, description, schema)
    };
    let answer = json!({"type": "object", "properties": {"answer": {"description": "The VALUE that is asked for."}}, "required": ["answer"]});
    let own = [
        tool(
            "next_task",
            "Get the next investigation or question. If it says wait, call again. If it has more pages, read them all first.",
            json!({"type": "object", "properties": {
                "task": {"type": "string", "description": "Only to read on: the token of a task that has more pages."},
                "page": {"type": "integer", "description": "Only to read on: the page, from 2."},
            }}),
        ),
        on_task("answer", "Answer a task that is a question, with the fields of the JSON that it asks for.", answer),
    ];
    let of_investigations = tools(Form::Interactive).into_iter();
    own.into_iter().chain(of_investigations.map(|each| on_task(each.name, each.description, each.parameters))).collect()
}

impl Tools {
    fn status(&self, otherwise: &'static str) -> Blocks {
        vec![json!({"status": self.0.ending().unwrap_or(otherwise)}).to_string()]
    }

    async fn next_task(&self, context: &RequestContext<RoleServer>) -> Blocks {
        let mut offered = self.0.seek();
        if let Some(Ok(Ok(task))) =
            context.ct.run_until_cancelled(tokio::time::timeout(LONGEST_SEEKING, &mut offered)).await
        {
            return task;
        }
        // A task may have come at the very last moment.
        offered.close();
        offered.try_recv().unwrap_or_else(|_| self.status("wait"))
    }

    /// None if the token names no open task.
    async fn on_task(&self, tool: &str, mut arguments: Map<String, Value>) -> Option<Blocks> {
        let token = arguments.shift_remove("task")?;
        let said =
            if tool == "answer" { Value::Object(arguments) } else { json!({"tool": tool, "arguments": arguments}) };
        let result = self.0.pass_on(token.as_str()?.trim(), said.to_string())?;
        Some(result.await.unwrap_or_else(|_| self.status("task_over")))
    }
}

/// A model may fill in arguments that it has no use for, so an empty token or no page asks for a new task.
fn page_asked_for(arguments: &Map<String, Value>) -> Option<(&str, usize)> {
    let token = Some(arguments.get("task")?.as_str()?.trim()).filter(|token| !token.is_empty())?;
    Some((token, plain_text(arguments.get("page")?).parse().ok()?))
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("huntproof", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(definitions()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = call.arguments.unwrap_or_default();
        let blocks = match call.name.as_ref() {
            "next_task" => match page_asked_for(&arguments) {
                Some((token, number)) => self.0.page(token, number),
                None => Some(self.next_task(&context).await),
            },
            "answer" | "query" | "act" | "report" => self.on_task(&call.name, arguments).await,
            _ => return Err(ErrorData::invalid_params("there is no such tool", None)),
        };
        let content = |blocks: Blocks| blocks.into_iter().map(ContentBlock::text).collect();
        let unknown = || {
            let error = json!({"status": "no_such_task", "error": "`task` is not an open task's token, or it has no such page. If that task is over, call next_task."});
            CallToolResult::error(content(vec![error.to_string()]))
        };
        Ok(blocks.map_or_else(unknown, |blocks| CallToolResult::success(content(blocks))).into())
    }
}
