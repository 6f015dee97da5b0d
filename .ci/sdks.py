"""Our requests must go where each SDK's go, fit its types, and take the replies that its types describe."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, get_type_hints

import anthropic
import openai
from anthropic.types import Message, message_create_params
from mistralai.client import Mistral
from mistralai.client.models import ChatCompletionRequest
from openai.types.chat import ChatCompletion, completion_create_params
from openai.types.responses import Response, response_create_params
from pydantic import TypeAdapter, ValidationError

Json = dict[str, Any]
KEY = "a-key-for-loopback"
requests: list[tuple[str, Any, Json]] = []


def reply(path: str, body: Json) -> str:
    """A query, then a report; and to any other question an answer."""
    turns = body.get("messages") or body["input"]
    tool, arguments = ("query", {"sql": "SELECT 1"}) if len(turns) < 3 else ("report", {"verdict": "benign"})
    in_text = 'report {\\"verdict' in json.dumps(body)
    answer = json.dumps({"tool": tool, "arguments": arguments} if in_text else {"answer": "network"})
    common = {"id": "1", "model": "m"}
    if "/messages" in path:
        call = {"type": "tool_use", "id": "toolu_1", "name": tool, "input": arguments}
        content = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, call if "tools" in body else {"type": "text", "text": answer}]
        usage = {"input_tokens": 3, "cache_read_input_tokens": 4, "output_tokens": 1}
        return Message(**common, type="message", role="assistant", content=content, usage=usage).to_json()
    function = {"name": tool, "arguments": json.dumps(arguments)}
    if "/responses" in path:
        call = {"type": "function_call", "id": "fc_1", "call_id": "call_1", **function}
        words = [{"type": "output_text", "text": answer, "annotations": []}]
        message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "phase": "final_answer", "content": words}
        output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "e"}, call if "tools" in body else message]
        details = {"input_tokens_details": {"cached_tokens": 4, "cache_write_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
        usage = {"input_tokens": 7, "output_tokens": 1, "total_tokens": 8, **details}
        tools = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
        return Response(**common, **tools, object="response", created_at=0, status="completed", output=output, usage=usage).to_json()
    call = {"type": "function", "id": "call_1", "function": function}
    message = {"role": "assistant", **({"tool_calls": [call]} if "tools" in body else {"content": answer})}
    choices = [{"index": 0, "finish_reason": "stop", "message": message}]
    usage = {"prompt_tokens": 7, "completion_tokens": 1, "total_tokens": 8}
    return ChatCompletion(**common, object="chat.completion", created=0, choices=choices, usage=usage).model_dump_json()


class Recorder(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        requests.append((self.path, self.headers, body))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(reply(self.path, body).encode())

    def log_message(self, *_: Any) -> None:
        pass


def drained(value: Any) -> Any:
    """Pydantic checks an iterable only as it is read."""
    if isinstance(value, dict):
        return {name: drained(inner) for name, inner in value.items()}
    return [drained(inner) for inner in value] if isinstance(value, (list, Iterator)) else value


def fits(body: Json, params: Any) -> bool:
    """Validating drops unknown fields, so a body that comes back changed had one."""
    try:
        if params is MISTRAL:
            return params.model_validate(body).model_dump(by_alias=True, exclude_unset=True) == body
        return set(body) <= set(get_type_hints(params)) and drained(ADAPTERS[params].validate_python(body)) == body
    except ValidationError:
        return False


OPENAI, ANTHROPIC = completion_create_params.CompletionCreateParamsNonStreaming, message_create_params.MessageCreateParamsNonStreaming
RESPONSES, MISTRAL = response_create_params.ResponseCreateParamsNonStreaming, ChatCompletionRequest
ADAPTERS = {params: TypeAdapter(params) for params in (OPENAI, RESPONSES, ANTHROPIC)}


def main(work: Path) -> None:
    os.environ.update(NO_PROXY="127.0.0.1", KEY=KEY)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Recorder)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    subprocess.run(["huntproof", "keygen", "--name", "CI", "--out", work], check=True, capture_output=True)
    azure = openai.AzureOpenAI(azure_endpoint=url, api_version="2024-10-21", api_key=KEY)
    own, mistral = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY), Mistral(server_url=url, api_key=KEY)
    of_openai, of_azure = {"kind": "openai", "url": f"{url}/v1"}, {"kind": "openai", "url": url, "azure": True, "api_version": "2024-10-21"}
    routes = [
        (of_openai, own.chat.completions.create, OPENAI, "authorization"),
        ({**of_azure, "tools": "text"}, azure.chat.completions.create, OPENAI, "api-key"),
        ({**of_openai, "api": "responses"}, own.responses.create, RESPONSES, "authorization"),
        ({**of_azure, "api": "responses", "tools": "text"}, azure.responses.create, RESPONSES, "api-key"),
        (of_openai, mistral.chat.complete, MISTRAL, "authorization"),
        ({"kind": "anthropic", "url": url, "api_key_header": "authorization"}, anthropic.Anthropic(base_url=url, api_key=KEY).messages.create, ANTHROPIC, "authorization"),
    ]
    for number, (subject, create, params, header) in enumerate(routes):
        requests.clear()
        field, cap = ("input", "max_output_tokens") if params is RESPONSES else ("messages", "max_tokens")
        create(**{"model": "m", cap: 50, field: [{"role": "user", "content": "Hello"}]})
        path, headers, _ = requests.pop()
        plan = {
            "format": 1, "intended_use": "screen", "seed": "sdks", "suites": [{"generate": {"investigations": 1, "hunts": 1, "events": 500}}],
            "subject": {**subject, "model": "m", "api_key_env": "KEY", "max_tokens": 50, "structured": True},
            "hunt": {"strategies": ["direct"], "tasks": ["attack_vector"]},
        }
        (work / "plan.yaml").write_text(json.dumps(plan))
        signing = ["--key", work / "signer.key", "--cert", work / "signer.crt", "--fail-on", "never"]
        run = subprocess.run(["huntproof", "run", work / "plan.yaml", "--out", work / str(number), "--json", *signing], check=True, stdout=subprocess.PIPE)
        results = json.loads(run.stdout)
        # Each reply states 8 tokens, and one is the hunt's.
        tokens = 8 * (results["run"]["replies"] - 1)
        assert results["run"]["outcomes"] == {"answered": 2} and results["figures"]["investigation.tokens"]["value"] == tokens, results["run"]
        subprocess.run(["huntproof", "check", work / "plan.yaml", "--probe"], check=True, capture_output=True)
        for our_path, our_headers, body in requests:
            assert (our_path, our_headers[header]) == (path, headers[header]), (our_path, path)
            assert fits(body, params), json.dumps(body)[-3000:]
        assert not fits({**body, field: [{"role": "user", "content": [{"type": "text", "words": ""}]}]}, params)
        print(f"{len(requests)} requests to {path} fit {params.__name__}")


main(Path(sys.argv[1]))
