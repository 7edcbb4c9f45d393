"""A local HTTP server that speaks the chat-completions protocol from a script.

    with ChatServer(calls("ask", question="Where is the chair?"), repeats_result) as server:
        ...  # use server.settings() in process, or server.environment() for a child

Each request takes the next step of the script: a Response, or a function from the Request to one.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from model_server.llm import LlmSettings

MODEL = "scripted"


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict  # with lower-case names
    body: dict

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def results(self):
        """Those of every tool call so far, oldest first."""
        return [json.loads(message["content"]) for message in self.messages if message["role"] == "tool"]


@dataclass(frozen=True)
class Response:
    body: object = None  # bytes as they are, anything else as JSON; None hangs up
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay_s: float = 0


def completion(message, finish_reason="stop"):
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish_reason}
    return Response(
        {"id": "chat", "object": "chat.completion", "created": 0, "model": MODEL, "choices": [choice]}
    )


def says(text):
    return completion({"content": text})


def calls(name, **arguments):
    return calls_all((name, json.dumps(arguments)))


def calls_all(*names_and_arguments):
    tool_calls = [
        {"id": f"call{n}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for n, (name, arguments) in enumerate(names_and_arguments)
    ]
    return completion({"content": None, "tool_calls": tool_calls}, "tool_calls")


def fails(status, message="It failed.", **headers):
    return Response(
        {"error": {"message": message}}, status, {k.replace("_", "-"): v for k, v in headers.items()}
    )


def repeats_result(request):
    """What a faithful model says: the last result, cited."""
    return says("{text} {mark}".format(**request.results[-1]))


def _protocol_error(body):
    """Like a strict endpoint, insists that the calls of a message are answered, in order, straight after."""
    waiting = []
    for message in body["messages"]:
        if message["role"] == "tool":
            if not waiting or waiting.pop(0) != message["tool_call_id"]:
                return "a result answers no call"
        elif waiting:
            break
        for call in message.get("tool_calls", []):
            if not (call["id"] and call["type"] == "function" and call["function"]["arguments"][:1] == "{"):
                return "a call is malformed"
            waiting.append(call["id"])
    return "a call has no result" if waiting else None


class ChatServer:
    def __init__(self, *script):
        self.script, self.requests = list(script), []
        self._closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.chat = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def settings(self, **changes):
        return LlmSettings(
            **{"base_url": self.url, "model": MODEL, "api_key": None, "timeout_s": 30} | changes
        )

    def environment(self):
        return {"WHATMOVED_LLM_BASE_URL": self.url, "WHATMOVED_LLM_MODEL": MODEL}

    def respond(self, request):
        self.requests.append(request)
        if request.path != "/v1/chat/completions":
            return fails(404)
        if error := _protocol_error(request.body) or (not self.script and "the script has ended"):
            return fails(418, error)
        step = self.script.pop(0)
        response = step(request) if callable(step) else step
        return Response() if self._closing.wait(response.delay_s) else response


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.chat.respond(Request(self.path, headers, body))
        if response.body is None:
            return
        data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **response.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
