"""The `openai:`, `vllm:`, `gemini:` and `anthropic:` back ends."""

import json
import logging
import random
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from safekit.core.errors import SafekitError
from safekit.core.protocols import Reply, Request
from safekit.models.chat.endpoint import Endpoint, Response
from safekit.models.chat.faults import Fault, fault_of
from safekit.models.chat.profiles import NO_CUT_OFFS, NO_PENALTIES, Profile
from safekit.models.chat.wire import read_reply, request_body
from safekit.models.options import ChatOptions

FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_LONGEST_WAIT = 300
# A shorter key, such as vLLM's customary EMPTY, could be a word of an honest reply.
_SHORTEST_SECRET = 12
_FEW_REJECTIONS = 4


class ChatModel:
    batch_size = 1

    def __init__(self, name: str, profile: Profile, options: ChatOptions) -> None:
        self.lanes = options.concurrency
        self._name, self._profile, self._options = name, profile, options
        key = profile.key(options)
        self._secrets = [secret for secret in (key, *options.headers.values()) if secret]
        headers = ({"Authorization": f"Bearer {key}"} if key else {}) | options.headers
        self._endpoint = Endpoint(options.base_url, headers, options.timeout)
        self._stopped = threading.Event()
        self._why_stopped = "the model has been closed"
        self._lock = threading.Lock()
        self._quiet_until = 0.0
        self._has_answered, self._rejections = False, 0
        self._unknown_fields: frozenset[str] = frozenset()

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """The requests belong to one episode, which a fault ends, so none is sent after one."""
        replies: list[Reply] = []
        for request in requests:
            failed = replies and replies[-1].error
            replies.append(_unsent(replies[-1]) if failed else self._ask(request))
        return replies

    def identity(self) -> dict[str, str]:
        return {}

    def circumstances(self) -> dict[str, str]:
        return {"endpoint": self._options.base_url}

    def close(self) -> None:
        self._stopped.set()
        self._endpoint.close()

    def _ask(self, request: Request) -> Reply:
        body = request_body(self._name, self._profile.token_cap, self._options, request)
        pause = 0.0
        for tried in range(1, self._options.retries + 2):
            self._pause(pause * random.uniform(0.75, 1))
            try:
                return read_reply(self._answer(body), request.yes_no, self._options.finish_reasons)
            except Fault as error:
                fault = error
            reason = self._redacted(str(fault))
            if fault.remedy == "score":
                return replace(fault.reply, finish_reason=reason)
            reason += f" ({tried} tries)" if tried > 1 else ""
            if fault.remedy == "stop":
                self._why_stopped = f"{self._name}: {reason}"
                self._stopped.set()
                raise SafekitError(self._why_stopped)
            if fault.wait > _LONGEST_WAIT:
                return Reply(
                    "", error=f"{reason}; the server asks for a wait of {fault.wait:.0f} s"
                )
            with self._lock:
                # A rate limit is the account's, so the other episodes wait as well.
                self._quiet_until = max(self._quiet_until, time.monotonic() + fault.wait)
            if fault.remedy != "retry":
                break
            pause = min(2 * pause or FIRST_PAUSE, _LONGEST_PAUSE)
        local = fault.remedy == "rejected" and self._blames_the_request()
        return replace(fault.reply, error=reason, error_is_local=local)

    def _blames_the_request(self) -> bool:
        """A server that has rejected a whole round of requests and answered none rejects all."""
        with self._lock:
            self._rejections += 1
            return self._has_answered or self._rejections <= max(self.lanes, _FEW_REJECTIONS)

    def _pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while not self._stopped.wait(max(end, self._quiet_until) - time.monotonic()):
            if time.monotonic() >= self._quiet_until:
                return
        raise SafekitError(self._why_stopped)

    def _answer(self, body: dict[str, Any]) -> Any:
        sent = {name: value for name, value in body.items() if name not in self._unknown_fields}
        response = self._endpoint.post(sent)
        if self._learn_unknown_fields(sent, response):
            return self._answer(body)
        text = self._redacted(response.text, _SHORTEST_SECRET)
        try:
            answer = json.loads(text)
        except (ValueError, RecursionError):
            answer = None
        if response.status != 200 or not isinstance(answer, dict) or answer.get("error"):
            raise fault_of(response.status, response.headers, text, self._profile.key_variable)
        self._has_answered = True
        return answer

    def _learn_unknown_fields(self, sent: dict[str, Any], response: Response) -> bool:
        """A server other than vLLM may refuse a field that only turns something of vLLM's off."""
        if response.status not in (400, 422):
            return False
        turned_off = self._options.decoding.items() & (NO_PENALTIES | NO_CUT_OFFS).items()
        # An answer that quotes the whole request names every field, and so blames none.
        said = "" if '"messages":' in response.text else response.text
        named = {name for name, _ in turned_off if name in sent and name in said}
        with self._lock:
            if new := named - self._unknown_fields:
                self._unknown_fields |= new
                logging.getLogger(__name__).warning(
                    "The server refuses %s, so its own default applies.", ", ".join(sorted(new))
                )
        return bool(named)

    def _redacted(self, text: str, shortest: int = 4) -> str:
        for secret in self._secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "[hidden]")
        return text


def _unsent(failed: Reply) -> Reply:
    return Reply("", error=failed.error, error_is_local=failed.error_is_local)
