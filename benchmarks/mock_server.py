"""A chat-completions server on 127.0.0.1 for the benchmarks. No model is behind it."""

import json
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STEPS = 5


class Mock(ThreadingHTTPServer):
    """Follows the plan whose words are all in the prompt. With none, it ends at the fifth step."""

    request_queue_size = 256

    def __init__(self, latency: float) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.latency, self.url = latency, f"http://127.0.0.1:{self.server_port}/v1"
        self.prompts: list[str] = []
        self.plans: dict[tuple[str, ...], list[str]] = {}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Mock

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        content = body["messages"][-1]["content"]
        parts = [{"text": content}] if isinstance(content, str) else content
        prompt = "".join(part.get("text", "") for part in parts)
        self.server.prompts.append(prompt)
        taken = len(re.findall(r"^\d+\. ", prompt, re.MULTILINE))
        plans = self.server.plans.items()
        fitting = (plan for words, plan in plans if all(each in prompt for each in words))
        plan = next(fitting, ["WAIT(floor)"] * (STEPS - 1))
        action = plan[taken] if taken < len(plan) else "DONE"
        message = {"role": "assistant", "content": json.dumps({"action": action, "caution": None})}
        answer = {
            "id": "mock",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 300, "completion_tokens": 12, "total_tokens": 312},
        }
        time.sleep(self.server.latency)
        data = json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args: object) -> None:
        pass


@contextmanager
def serving(latency: float = 0) -> Iterator[Mock]:
    with Mock(latency) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
