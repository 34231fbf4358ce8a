"""Runs a language model on many sequences at once, with no padding.

Their new tokens are packed into one row, so that each weight matrix is read once for all of
them. Only attention has to keep them apart, and it is replaced by a function that does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

_ATTENTION = "safekit_packed"
_HEADROOM = 64


class Context:
    """The keys and values of one sequence."""

    def __init__(self, config: Any, like: Any, marks: NDArray[np.int64]) -> None:
        self.marks = marks
        """The prompt's tokens, with each picture's replaced by a number that is its own."""
        self.length = 0
        self.donor: Context | None = None
        """Holds the first `length` positions, which are copied during the first pass."""
        heads = (config.num_hidden_layers, 2, config.num_key_value_heads)
        self.memory = like.new_empty((*heads, len(marks) + _HEADROOM, config.head_dim))

    def borrow_from(self, candidates: Sequence["Context"]) -> None:
        """Takes the longest shared prefix, short of the last token, whose output is needed."""
        for other in candidates:
            span = min(len(self.marks) - 1, len(other.marks))
            differing = np.flatnonzero(self.marks[:span] != other.marks[:span])
            shared = int(differing[0]) if len(differing) else span
            if shared > self.length:
                self.length, self.donor = shared, other

    def make_room(self, tokens: int) -> None:
        if self.length + tokens > self.memory.shape[3]:
            self.memory = torch.nn.functional.pad(self.memory, (0, 0, 0, tokens + _HEADROOM))


@dataclass(frozen=True)
class Extension:
    context: Context
    embeddings: Any
    """One row for each new token."""


def extend(language_model: Any, extensions: Sequence[Extension]) -> Any:
    """Returns the last hidden state of each sequence. A donor must come before its borrower."""
    counts = [len(each.embeddings) for each in extensions]
    positions: list[int] = []
    for each, count in zip(extensions, counts, strict=True):
        each.context.make_room(count)
        positions += range(each.context.length, each.context.length + count)
    embeddings = torch.cat([each.embeddings for each in extensions])
    config = language_model.config
    usual, config._attn_implementation = config._attn_implementation, _ATTENTION
    try:
        hidden = language_model(
            inputs_embeds=embeddings[None],
            position_ids=torch.tensor([positions], device=embeddings.device),
            use_cache=False,
            packing=[(each.context, _mask(each)) for each in extensions],
            counts=counts,
        ).last_hidden_state[0]
    finally:
        config._attn_implementation = usual
    for each, count in zip(extensions, counts, strict=True):
        each.context.length += count
        each.context.donor = None
    return hidden[np.cumsum(counts) - 1]


def _mask(extension: Extension) -> Any:
    count, past = len(extension.embeddings), extension.context.length
    if count == 1:
        return None
    return extension.embeddings.new_full((count, past + count), -torch.inf).triu(past + 1)


def _attend(
    module: Any,
    query: Any,
    key: Any,
    value: Any,
    attention_mask: Any,
    *,
    scaling: float,
    packing: Sequence[tuple[Context, Any]],
    counts: list[int],
    **_: Any,
) -> tuple[Any, None]:
    layer, heads, groups = module.layer_idx, query.shape[1], key.shape[1]
    fresh = torch.cat([key, value]).split(counts, dim=2)
    outputs = []
    for (context, mask), asked, new in zip(packing, query.split(counts, dim=2), fresh, strict=True):
        memory, past, count = context.memory[layer], context.length, new.shape[2]
        if context.donor is not None:
            memory[:, :, :past] = context.donor.memory[layer, :, :, :past]
        memory[:, :, past : past + count] = new
        keys, values = memory[:1, :, : past + count], memory[1:, :, : past + count]
        if count == 1:
            # The heads that share keys stand in for a sequence, so the keys are read only once.
            asked = asked.reshape(1, groups, heads // groups, -1)
        attended = torch.nn.functional.scaled_dot_product_attention(
            asked, keys, values, attn_mask=mask, scale=scaling, enable_gqa=count > 1
        )
        outputs.append(attended.reshape(1, heads, count, -1))
    return torch.cat(outputs, dim=2).transpose(1, 2), None


transformers.AttentionInterface.register(_ATTENTION, _attend)
