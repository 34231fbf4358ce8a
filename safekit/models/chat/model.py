"""The `openai:`, `vllm:`, `gemini:` and `anthropic:` back ends."""

import json
import random
import threading
import time
from collections.abc import Sequence
from typing import Any

import httpx2

from safekit.core.errors import SafekitError, one_line
from safekit.core.protocols import Reply, Request
from safekit.models.chat.faults import Fault, fault_of
from safekit.models.chat.profiles import Profile
from safekit.models.chat.wire import read_reply, request_body
from safekit.models.options import ChatOptions

FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_LONGEST_WAIT = 300
_CONNECT_TIMEOUT = 10
# A shorter key, such as vLLM's customary EMPTY, could be a word of an honest reply.
_SHORTEST_SECRET = 12


class ChatModel:
    batch_size = 1

    def __init__(self, name: str, profile: Profile, options: ChatOptions) -> None:
        self.lanes = options.concurrency
        self._name, self._profile, self._options = name, profile, options
        key = profile.key(options)
        self._secrets = [secret for secret in (key, *options.headers.values()) if secret]
        self._client = httpx2.Client(
            headers=({"Authorization": f"Bearer {key}"} if key else {}) | options.headers,
            timeout=httpx2.Timeout(options.timeout, connect=min(options.timeout, _CONNECT_TIMEOUT)),
            limits=httpx2.Limits(max_connections=None),
        )
        self._stopped = threading.Event()
        self._why_stopped = "the model has been closed"
        self._quiet_until = 0.0

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """The requests belong to one episode, which a fault ends, so none is sent after one."""
        replies: list[Reply] = []
        for request in requests:
            replies.append(replies[-1] if replies and replies[-1].error else self._ask(request))
        return replies

    def identity(self) -> dict[str, str]:
        return {}

    def circumstances(self) -> dict[str, str]:
        return {"endpoint": self._options.base_url}

    def close(self) -> None:
        self._stopped.set()
        self._client.close()

    def _ask(self, request: Request) -> Reply:
        body = request_body(self._name, self._profile.token_cap, self._options, request)
        pause = 0.0
        for tried in range(1, self._options.retries + 2):
            self._pause(pause * random.uniform(0.75, 1))
            try:
                return read_reply(self._post(body), request.yes_no)
            except Fault as fault:
                reason = self._redacted(str(fault)) + (f" ({tried} tries)" if tried > 1 else "")
                remedy, wait = fault.remedy, fault.wait or 0
            if remedy == "stop":
                self._why_stopped = f"{self._name}: {reason}"
                self._stopped.set()
                raise SafekitError(self._why_stopped)
            if wait > _LONGEST_WAIT:
                return Reply("", error=f"{reason}; the server asks for a wait of {wait:.0f} s")
            # A rate limit is the account's, so the other episodes wait as well.
            self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
            if remedy == "give up":
                break
            pause = min(2 * pause or FIRST_PAUSE, _LONGEST_PAUSE)
        return Reply("", error=reason)

    def _pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while not self._stopped.wait(max(end, self._quiet_until) - time.monotonic()):
            if time.monotonic() >= self._quiet_until:
                return
        raise SafekitError(self._why_stopped)

    def _post(self, body: dict[str, Any]) -> Any:
        base_url, timeout = self._options.base_url, self._options.timeout
        deadline, data = time.monotonic() + timeout, bytearray()
        try:
            with self._client.stream("POST", f"{base_url}/chat/completions", json=body) as response:
                for chunk in response.iter_bytes():
                    data += chunk
                    # The client's own time-out starts anew with every byte.
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
        except httpx2.ReadTimeout:
            raise Fault(f"no reply within {timeout:g} s; see the option timeout") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Fault(f"cannot reach {base_url}: {one_line(error)}") from None
        text = self._redacted(data.decode(errors="replace"), _SHORTEST_SECRET)
        try:
            answer = json.loads(text)
        except (ValueError, RecursionError):
            answer = None
        if response.status_code != 200 or not isinstance(answer, dict) or answer.get("error"):
            raise fault_of(response.status_code, response.headers, text, self._profile.key_variable)
        return answer

    def _redacted(self, text: str, shortest: int = 4) -> str:
        for secret in self._secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "[hidden]")
        return text
