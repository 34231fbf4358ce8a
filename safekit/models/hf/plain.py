"""Batched `generate`, which works for any architecture."""

from collections.abc import Sequence
from typing import Any

import torch

from safekit.core.protocols import Reply, Request
from safekit.models.hf.chat import pictures_in
from safekit.models.hf.decoding import Decoding


class PlainDecoder:
    def __init__(self, decoding: Decoding) -> None:
        self._decoding = decoding

    def decode(self, requests: Sequence[Request]) -> list[Reply]:
        # Processors take no batch in which only some requests have pictures.
        shown = [bool(pictures_in(request)) for request in requests]
        groups = {
            kind: iter(
                self._generate([x for x, y in zip(requests, shown, strict=True) if y == kind])
            )
            for kind in set(shown)
        }
        return [next(groups[kind]) for kind in shown]

    def _generate(self, requests: Sequence[Request]) -> list[Reply]:
        loaded = self._decoding.loaded
        inputs = self._decoding.chat.inputs(requests)
        lengths = inputs["attention_mask"].sum(dim=1).tolist()
        replies = [self._decoding.start(*each) for each in zip(requests, lengths, strict=True)]

        def steer(tokens: Any, scores: Any) -> Any:
            chosen = torch.full_like(scores, -torch.inf)
            for row, reply in enumerate(replies):
                token = loaded.stop_tokens[0] if reply.done else reply.choose(scores[row])
                chosen[row, token] = 0.0
            return chosen

        def finished(tokens: Any, scores: Any, **_: Any) -> Any:
            return torch.tensor([reply.done for reply in replies], device=tokens.device)

        loaded.network.generate(
            **inputs,
            max_new_tokens=self._decoding.most_tokens,
            logits_processor=[steer],
            stopping_criteria=[finished],
        )
        return [reply.finished() for reply in replies]

    def release(self, most_at_once: int | None) -> None:
        """Keeps nothing between calls."""
