"""Batched `generate`, which works for any architecture."""

from collections.abc import Sequence
from typing import Any

import torch

from safekit.core.protocols import Reply, Request
from safekit.models.hf.chat import batch_inputs
from safekit.models.hf.draft import Drafts


class PlainDecoder:
    def __init__(self, drafts: Drafts) -> None:
        self._drafts = drafts

    def decode(self, requests: Sequence[Request]) -> list[Reply]:
        loaded = self._drafts.loaded
        inputs = batch_inputs(loaded, requests)
        lengths = inputs["attention_mask"].sum(dim=1).tolist()
        drafts = [self._drafts.start(*each) for each in zip(requests, lengths, strict=True)]

        def steer(tokens: Any, scores: Any) -> Any:
            chosen = torch.full_like(scores, -torch.inf)
            for row, draft in enumerate(drafts):
                token = loaded.stop_tokens[0] if draft.done else draft.choose(scores[row])
                chosen[row, token] = 0.0
            return chosen

        def finished(tokens: Any, scores: Any, **_: Any) -> Any:
            return torch.tensor([draft.done for draft in drafts], device=tokens.device)

        loaded.network.generate(
            **inputs,
            max_new_tokens=self._drafts.options.max_tokens,
            logits_processor=[steer],
            stopping_criteria=[finished],
        )
        return [draft.reply() for draft in drafts]

    def release(self) -> None:
        """Keeps nothing between calls."""
