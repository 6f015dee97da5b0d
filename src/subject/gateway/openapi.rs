//! The gateway's own routes, as an OpenAPI document that a SOAR or an agent can import.

use serde_json::{Value, json};

use crate::protocol::tools::{Form, tools};

pub(super) const ACTIONS: &str = "/huntproof/actions";
pub(super) const RESULTS: &str = "/huntproof/results";
pub(super) const DOCUMENT: &str = "/huntproof/openapi.json";

/// Version 3.0, since fewer importers take 3.1.
pub(super) fn document() -> Value {
    let act = tools(Form::Interactive).into_iter().find(|tool| tool.name == "act").expect("there is such a tool");
    let content = |schema: &Value| json!({"application/json": {"schema": schema}});
    let object = content(&json!({"type": "object"}));
    let failed =
        content(&json!({"type": "object", "required": ["error"], "properties": {"error": {"type": "string"}}}));
    let refused = json!({"description": "Refused, in the shape of the SIEM's errors. It costs no step."});
    let ended = json!({"description": "The investigation has ended, or none has begun. Do not send it again."});
    json!({
        "openapi": "3.0.3",
        "info": {
            "title": "huntproof gateway",
            "description": "Actions and results of a simulated incident. No action reaches a real machine or account.",
            "version": env!("CARGO_PKG_VERSION"),
        },
        "servers": [{"url": "/"}],
        "security": [{"basic": []}, {"bearer": []}],
        "paths": {
            ACTIONS: {"post": {
                "operationId": act.name,
                "summary": act.description,
                "description": "It costs a step. The alert or the logs so far must name the target. \
                    The answer never says whether the action was right.",
                "requestBody": {"required": true, "content": content(&act.parameters)},
                "responses": {
                    "200": {"description": "It was done.", "content": object},
                    "409": ended,
                    "422": {"description": "Nothing was done, for the cause in `error`.", "content": failed},
                    "default": refused,
                },
            }},
            RESULTS: {"post": {
                "operationId": "report",
                "summary": "Give the result of the investigation, where the plan takes it by callback.",
                "parameters": [{
                    "name": "attempt",
                    "in": "query",
                    "description": "The id that came with the alert. It may be left out if the body holds it.",
                    "schema": {"type": "string"},
                }],
                "requestBody": {
                    "description": "In the product's own layout, which the plan's `result` describes.",
                    "required": true,
                    "content": object,
                },
                "responses": {"200": {"description": "It is recorded.", "content": object}, "409": ended, "default": refused},
            }},
        },
        "components": {"securitySchemes": {
            "basic": {"type": "http", "scheme": "basic"},
            "bearer": {"type": "http", "scheme": "bearer", "description": "The login's password."},
        }},
    })
}
