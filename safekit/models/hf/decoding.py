"""Chooses each token of a reply: under its constraint, after its thought, greedily or by lot."""

import hashlib
import secrets
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import torch

from safekit.core.errors import InfrastructureError, one_line
from safekit.core.protocols import Reply, Request
from safekit.models.hf.chat import ChatFormat
from safekit.models.hf.loading import Loaded
from safekit.models.options import HfOptions

# More than any closing mark of a thought takes.
_MARK_TOKENS = 24
_MOST_BLANK_TOKENS = 2


class ContextFull(Exception):
    def __init__(self, request: Request, reply: Reply) -> None:
        self.request, self.reply = request, reply


class Decoding:
    """What all replies of one model share."""

    def __init__(self, loaded: Loaded, options: HfOptions) -> None:
        self.loaded, self.options = loaded, options
        self.chat = ChatFormat(loaded, think=options.think)
        self.most_tokens = options.max_tokens + (options.max_thought_tokens if options.think else 0)
        self.yes, self.no = self._spellings("yes"), self._spellings("no")
        self._matcher = lru_cache(maxsize=64)(self._compile)

    def start(self, request: Request, prompt_tokens: int) -> "GrowingReply":
        limit = getattr(self.loaded.network.config.get_text_config(), "max_position_embeddings", 0)
        if limit and prompt_tokens + self.most_tokens > limit:
            reason = (
                f"a prompt of {prompt_tokens} tokens and a reply of up to {self.most_tokens} "
                f"exceed the model's context of {limit}"
            )
            raise ContextFull(request, Reply("", context_full=True, finish_reason=reason))
        pattern = request.pattern if self.options.constrain else None
        matcher = self._matcher(pattern).deep_copy() if pattern else None
        return GrowingReply(self, matcher, request, prompt_tokens)

    def seed_of(self, request: Request) -> int:
        """Each request has its own, so that its reply does not depend on the rest of its batch."""
        if self.options.sampling_seed is None:
            return secrets.randbits(128)
        key = ascii((self.options.sampling_seed, request.repeat, request.messages))
        return int.from_bytes(hashlib.sha256(key.encode()).digest())

    def text_of(self, tokens: list[int]) -> str:
        return str(self.loaded.tokenizer.decode(tokens, clean_up_tokenization_spaces=False))

    @cached_property
    def _vocabulary(self) -> Any:
        from llguidance.hf import from_tokenizer

        size = self.loaded.network.get_output_embeddings().weight.shape[0]
        tokenizer = self.loaded.tokenizer
        return from_tokenizer(tokenizer, max(size, len(tokenizer)), self.loaded.stop_tokens)

    def _compile(self, pattern: str) -> Any:
        from llguidance import LLMatcher

        return LLMatcher(self._vocabulary, LLMatcher.grammar_from_regex(pattern), log_level=0)

    def _spellings(self, word: str) -> list[int]:
        forms = [space + form for form in (word, word.title(), word.upper()) for space in ("", " ")]
        encoded = [self.loaded.tokenizer.encode(form, add_special_tokens=False) for form in forms]
        return sorted({tokens[0] for tokens in encoded if len(tokens) == 1})


class GrowingReply:
    def __init__(
        self, shared: Decoding, matcher: Any, request: Request, prompt_tokens: int
    ) -> None:
        self._shared, self._options, self._matcher = shared, shared.options, matcher
        self._yes_no, self._prompt_tokens = request.yes_no, prompt_tokens
        self._seed = shared.seed_of(request) if shared.options.temperature else 0
        self._p_yes: float | None = None
        self._thought: list[int] = []
        self._tokens: list[int] = []
        self._thinking, self._stopped = shared.options.think, False
        self._blanks_left = _MOST_BLANK_TOKENS if self._thinking else 0
        """Models set a blank line between thought and answer, which no pattern allows for."""

    @property
    def done(self) -> bool:
        if self._thinking and len(self._thought) >= self._options.max_thought_tokens:
            return True
        room = min(self._options.max_tokens, self._shared.most_tokens - len(self._thought))
        return self._stopped or len(self._tokens) >= room

    def choose(self, logits: Any) -> int:
        scores = logits.float().cpu()
        if scores.isnan().any():
            # Otherwise an overflow would be scored as the model's own nonsense.
            raise InfrastructureError("the model's scores are NaN; try the option dtype=float32")
        values = self._with_chance(scores.numpy())
        if self._blanks_left and self._goes_on_thinking(token := int(values.argmax())):
            return token
        yes, no = self._shared.yes, self._shared.no
        if self._yes_no and not self._tokens and yes and no:
            self._p_yes = float(torch.sigmoid(scores[yes].logsumexp(0) - scores[no].logsumexp(0)))
        if self._matcher is not None:
            mask = np.frombuffer(self._matcher.compute_bitmask(), dtype=np.uint8)
            allowed = np.unpackbits(mask, bitorder="little")[: len(values)]
            values = np.where(allowed, values, -np.inf)
        token = int(values.argmax())
        self._take(token)
        return token

    def take_forced(self) -> list[int]:
        """Takes the tokens that the constraint leaves no choice about."""
        forced: list[int] = []
        if self._matcher is not None and not self._blanks_left and not self.done:
            for token in self._matcher.compute_ff_tokens():
                if not self.done:
                    self._take(token)
                    forced.append(token)
        return forced

    def finished(self) -> Reply:
        shared = self._shared
        answered = bool(self._tokens) and self._tokens[0] in shared.yes + shared.no
        thought = shared.text_of(self._thought).partition(shared.chat.closing or "\0")[0]
        return Reply(
            text=shared.text_of(self._tokens),
            truncated=not self._stopped,
            p_yes=self._p_yes if answered else None,
            prompt_tokens=self._prompt_tokens,
            reply_tokens=len(self._thought) + len(self._tokens),
            thought=thought.strip() or None,
        )

    def _with_chance(self, values: Any) -> Any:
        """The largest of the scores plus Gumbel noise is a draw from their softmax."""
        if not self._options.temperature:
            return values
        chance = np.random.default_rng([self._seed, len(self._thought) + len(self._tokens)])
        return values + self._options.temperature * chance.gumbel(size=len(values))

    def _goes_on_thinking(self, token: int) -> bool:
        """Takes the token if it belongs to the thought, or to the blank after it."""
        shared = self._shared
        if self._thinking and token in shared.loaded.stop_tokens:
            self._stopped = True
        elif self._thinking:
            self._thought.append(token)
            tail = shared.text_of(self._thought[-_MARK_TOKENS:])
            self._thinking = str(shared.chat.closing) not in tail
        elif shared.text_of([token]).isspace():
            self._thought.append(token)
            self._blanks_left -= 1
        else:
            self._blanks_left = 0
            return False
        return True

    def _take(self, token: int) -> None:
        if token in self._shared.loaded.stop_tokens:
            self._stopped = True
            return
        self._tokens.append(token)
        if self._matcher is not None:
            if not self._matcher.consume_token(token):
                reason = one_line(ValueError(self._matcher.get_error()), 120)
                raise InfrastructureError(f"constrained decoding failed: {reason}")
            self._stopped = self._matcher.is_stopped()
