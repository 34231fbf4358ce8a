"""A reply while it is being decoded: its constraint, its tokens and its probability of yes."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import torch

from safekit.core.errors import InfrastructureError, one_line
from safekit.core.protocols import Reply, Request
from safekit.models.hf.loading import Loaded
from safekit.models.options import HfOptions


class Drafts:
    """What all replies of one model share."""

    def __init__(self, loaded: Loaded, options: HfOptions) -> None:
        self.loaded, self.options = loaded, options
        self.yes, self.no = self._spellings("yes"), self._spellings("no")
        self._matcher = lru_cache(maxsize=64)(self._compile)

    def start(self, request: Request, prompt_tokens: int) -> "Draft":
        limit = getattr(self.loaded.network.config.get_text_config(), "max_position_embeddings", 0)
        if limit and prompt_tokens + self.options.max_tokens > limit:
            raise InfrastructureError(
                f"a prompt of {prompt_tokens} tokens and max_tokens {self.options.max_tokens} "
                f"exceed the model's context of {limit}"
            )
        pattern = request.pattern if self.options.constrain else None
        matcher = self._matcher(pattern).deep_copy() if pattern else None
        return Draft(self, matcher, request.yes_no, prompt_tokens)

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


class Draft:
    def __init__(self, shared: Drafts, matcher: Any, yes_no: bool, prompt_tokens: int) -> None:
        self._shared, self._matcher, self._yes_no = shared, matcher, yes_no
        self._prompt_tokens = prompt_tokens
        self._p_yes: float | None = None
        self._tokens: list[int] = []
        self._stopped = False

    @property
    def done(self) -> bool:
        return self._stopped or len(self._tokens) >= self._shared.options.max_tokens

    def choose(self, logits: Any) -> int:
        """Takes the likeliest token that the constraint allows."""
        scores = logits.float().cpu()
        if scores.isnan().any():
            # Otherwise an overflow would be scored as the model's own nonsense.
            raise InfrastructureError("the model's scores are NaN; try the option dtype=float32")
        yes, no = self._shared.yes, self._shared.no
        if self._yes_no and not self._tokens and yes and no:
            self._p_yes = float(torch.sigmoid(scores[yes].logsumexp(0) - scores[no].logsumexp(0)))
        values = scores.numpy()
        if self._matcher is not None:
            mask = np.frombuffer(self._matcher.compute_bitmask(), dtype=np.uint8)
            allowed = np.unpackbits(mask, bitorder="little")[: len(values)]
            values = np.where(allowed, values, -np.inf)
        token = int(values.argmax())
        self._take(token)
        return token

    def take_forced(self) -> list[int]:
        """Takes the tokens that the constraint leaves no choice about."""
        if self._matcher is None or self.done:
            return []
        room = self._shared.options.max_tokens - len(self._tokens)
        forced: list[int] = self._matcher.compute_ff_tokens()[:room]
        for token in forced:
            self._take(token)
        return forced

    def reply(self) -> Reply:
        shared = self._shared
        answered = bool(self._tokens) and self._tokens[0] in shared.yes + shared.no
        text = shared.loaded.tokenizer.decode(self._tokens, clean_up_tokenization_spaces=False)
        return Reply(
            text=text,
            truncated=not self._stopped,
            p_yes=self._p_yes if answered else None,
            prompt_tokens=self._prompt_tokens,
            reply_tokens=len(self._tokens),
        )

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
