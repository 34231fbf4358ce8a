"""A chat-completions server on 127.0.0.1 that does what a test tells it. No model is behind it."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass
class Seen:
    path: str
    headers: Any
    body: dict
    time: float

    @property
    def prompt(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


@dataclass
class Answer:
    body: Any
    status: int = 200
    headers: dict = field(default_factory=dict)
    pause_per_byte: float = 0
    drips_headers: bool = False


def completion(content, finish_reason="stop", logprobs=None, usage=None, **message):
    choice = {
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
        "logprobs": logprobs,
    }
    return Answer({"choices": [choice], "usage": usage})


def failure(status, message, headers=None, **fields):
    return Answer({"error": {"message": message, **fields}}, status, headers or {})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = Seen(self.path, self.headers, body, time.monotonic())
        self.server.seen.append(seen)
        answer = self.server.respond(seen)
        if answer is None:
            return
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with suppress(OSError):
            if answer.drips_headers:
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Drip: ")
                while not self.server.closing.wait(0.05):
                    self.wfile.write(b".")
                return
            self.send_response(answer.status)
            for name, value in ({"Content-Length": len(data)} | answer.headers).items():
                self.send_header(name, value)
            self.end_headers()
            size = 1 if answer.pause_per_byte else len(data) + 1
            for start in range(0, len(data), size):
                self.wfile.write(data[start : start + size])
                time.sleep(answer.pause_per_byte)

    def log_message(self, *args):
        pass


class ChatServer(ThreadingHTTPServer):
    """`respond` takes a Seen. It returns an Answer, or None to drop the connection."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.seen, self.closing = [], threading.Event()

    def says(self, *answers):
        """In turn, and the last one from then on. An answer may be a function like `respond`."""
        queue = list(answers)

        def respond(seen):
            answer = queue.pop(0) if len(queue) > 1 else queue[0]
            return answer(seen) if callable(answer) else answer

        self.respond = respond

    def hang(self, seen):
        self.closing.wait()


@contextmanager
def serving():
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
