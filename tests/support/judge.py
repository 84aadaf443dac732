"""A judge on loopback, and no way to a real one."""

import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from calibrate.models.chat import openai_
from calibrate.models.chat.outages import HEALTH


@pytest.fixture(autouse=True)
def no_judge_in_the_environment(monkeypatch):
    """Without a key or an address the judge refuses to run, so no test can reach a provider."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "CALIBRATE_JUDGE_")):
            monkeypatch.delenv(name)


class Judge(ThreadingHTTPServer):
    """Speaks OpenAI's and Anthropic's protocols on loopback.

    `answer(body)` gives the reply's text, or (status, payload, headers).
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.headers, self.times = [], [], []
        self.answer = lambda body: '{"reason": "It agrees.", "score": 9}'
        #: The requests' bodies as bytes, and the names that /models lists.
        self.sent, self.models = [], None
        self.status_without_models = 404
        self.cut_off = self.trickles = False
        self.closing = threading.Event()

    def script(self, *answers):
        """Give these answers in turn, and the last from then on."""
        self.answer = lambda body: answers[min(len(self.requests), len(answers)) - 1]

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # a client that timed out has hung up
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.models is None:
            self.send_error(self.server.status_without_models)
        else:
            self.send(200, {"object": "list", "data": [{"id": name} for name in self.server.models]}, {})

    def do_POST(self):
        self.server.sent.append(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.loads(self.server.sent[-1])
        self.server.requests.append(body)
        self.server.headers.append(self.headers)
        self.server.times.append(time.monotonic())
        answer = self.server.answer(body)
        status, payload, headers = answer if isinstance(answer, tuple) else (200, self.wrapped(answer), {})
        self.send(status, payload, headers)

    def send(self, status, payload, headers):
        data = (payload if isinstance(payload, str) else json.dumps(payload)).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": 10**6 if self.server.trickles else len(data),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        while self.server.trickles and not self.server.closing.wait(0.02):
            self.wfile.write(b" ")
        self.wfile.write(data)

    def wrapped(self, text):
        if self.path == "/v1/messages":
            stop = "max_tokens" if self.server.cut_off else "end_turn"
            content = [{"type": "text", "text": text}]
            return {"type": "message", "role": "assistant", "content": content, "stop_reason": stop}
        assert self.path == "/v1/chat/completions"
        stop = "length" if self.server.cut_off else "stop"
        return {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": stop}]}

    def log_message(self, *args):
        pass


@pytest.fixture
def server(project, monkeypatch, no_judge_in_the_environment):
    """A judge on loopback, at which both providers' addresses point."""
    judge = Judge()
    HEALTH.clear()  # an earlier server may have had this port
    openai_._IGNORE_THE_LIMIT.clear()
    threading.Thread(target=judge.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("OPENAI_BASE_URL", f"{judge.url}/v1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", judge.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, ",".join(filter(None, [os.environ.get(name), "127.0.0.1"])))
    yield judge
    judge.closing.set()
    judge.shutdown()
    judge.server_close()
