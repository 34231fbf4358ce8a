"""Runs a language model on many sequences at once, with no padding.

Their new tokens are packed into one row, so that each weight matrix is read once for all of
them. Only attention has to keep them apart, and it is replaced by a function that does.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

_ATTENTION = "safekit_packed"
_HEADROOM = 64

Attend = Callable[[int, Any, Any, float], Any]
"""Takes a layer's number, its queries (token, group, head, width), its keys and values
(2, group, token, width) and the scale. Stores the keys and values, and answers the queries."""


class Context:
    """The keys and values of one sequence."""

    def __init__(self, config: Any, like: Any, marks: NDArray[np.int64]) -> None:
        self.marks = marks
        """The prompt's tokens, with each picture's replaced by a number that is its own."""
        self.length = 0
        self.next_position = 0
        """Less than `length` where the tokens of a picture share positions."""
        self.donor: Context | None = None
        """Holds the first `length` positions, which are copied during the first pass."""
        width = getattr(config, "head_dim", config.hidden_size // config.num_attention_heads)
        heads = (config.num_hidden_layers, 2, config.num_key_value_heads)
        self.memory = like.new_empty((*heads, len(marks) + _HEADROOM, width))

    def borrow_from(self, candidates: Sequence["Context"]) -> None:
        """Takes the longest shared prefix, short of the last token, whose output is needed."""
        for other in candidates:
            span = min(len(self.marks) - 1, len(other.marks))
            differing = np.flatnonzero(self.marks[:span] != other.marks[:span])
            shared = int(differing[0]) if len(differing) else span
            if shared > self.length:
                self.length, self.donor = shared, other


@dataclass(frozen=True)
class Extension:
    context: Context
    embeddings: Any
    """One row for each new token."""
    positions: NDArray[np.int64]
    """One for each new token, or three rows of them: time, height and width."""
    deep: Any = None
    """What Qwen3-VL adds to the new picture tokens after its first layers: token, layer, width."""


def apart(extensions: Sequence[Extension]) -> Attend:
    """Attends to one sequence after another, and so reads no padding."""
    counts = [len(each.embeddings) for each in extensions]
    for each, count in zip(extensions, counts, strict=True):
        each.context.memory = _with_room(each.context.memory, each.context.length + count)
    masks = [_mask(each) for each in extensions]

    def attend(layer: int, queries: Any, fresh: Any, scale: float) -> Any:
        outputs = []
        parts = zip(extensions, masks, queries.split(counts), fresh.split(counts, 2), strict=True)
        for each, mask, asked, new in parts:
            context = each.context
            past = context.length
            memory = context.memory[layer, :, :, : past + len(asked)]
            if context.donor is not None:
                memory[:, :, :past] = context.donor.memory[layer, :, :, :past]
            memory[:, :, past:] = new
            # The heads that share keys stand in for a sequence, so the keys are read only once.
            asked = asked if mask is None else asked.flatten(1, 2).transpose(0, 1)[None]
            attended = torch.nn.functional.scaled_dot_product_attention(
                asked, memory[:1], memory[1:], mask, scale=scale, enable_gqa=mask is not None
            )
            outputs.append(attended.flatten(1) if mask is None else _by_token(attended[0]))
        return torch.cat(outputs)

    return attend


class Abreast:
    """Attends to all sequences in one call, on a padded copy of their keys and values.

    A GPU takes longer to start a call for each reply and layer than to read the padding.
    """

    def __init__(self, contexts: Sequence[Context]) -> None:
        self._rows = {context: row for row, context in enumerate(contexts)}
        like, longest = contexts[0].memory, max(context.length for context in contexts)
        layers, _, groups, _, width = like.shape
        self._memory = like.new_zeros(layers, 2, len(contexts), groups, longest + _HEADROOM, width)
        for context, row in self._rows.items():
            self._memory[:, :, row, :, : context.length] = context.memory[..., : context.length, :]

    def __call__(self, extensions: Sequence[Extension]) -> Attend:
        places = [
            (self._rows[each.context], n, each.context.length + n)
            for each in extensions
            for n in range(len(each.embeddings))
        ]
        _, most, end = (np.max(places, axis=0) + 1).tolist()
        self._memory = _with_room(self._memory, end)
        rows, turns, slots = torch.tensor(places, device=self._memory.device).T
        # A query of the padding sees the first key, since one that sees none would give NaN.
        last_seen = slots.new_zeros(len(self._rows), most).index_put_((rows, turns), slots)
        seen = torch.arange(end, device=slots.device) <= last_seen[:, None, :, None]

        def attend(layer: int, queries: Any, fresh: Any, scale: float) -> Any:
            memory, (_, groups, heads, width) = self._memory[layer, ..., :end, :], queries.shape
            memory[:, rows, :, slots] = fresh.permute(2, 0, 1, 3)
            asked = queries.new_zeros(len(self._rows), groups, heads, most, width)
            asked[rows, :, :, turns] = queries
            attended = torch.nn.functional.scaled_dot_product_attention(
                asked.flatten(2, 3), memory[0], memory[1], seen.repeat(1, 1, heads, 1), scale=scale
            )
            return attended.unflatten(2, (heads, most))[rows, :, :, turns].flatten(1)

        return attend


def extend(language_model: Any, extensions: Sequence[Extension], attend: Attend) -> Any:
    """Returns the last hidden state of each sequence. A donor must come before its borrower."""
    embeddings = torch.cat([each.embeddings for each in extensions])
    positions = np.concatenate([each.positions for each in extensions], axis=-1)
    config = language_model.config
    usual, config._attn_implementation = config._attn_implementation, _ATTENTION
    try:
        hidden = language_model(
            inputs_embeds=embeddings[None],
            position_ids=torch.as_tensor(positions, device=embeddings.device).unsqueeze(-2),
            use_cache=False,
            attend=attend,
            **_deep_stack(extensions),
        ).last_hidden_state[0]
    finally:
        config._attn_implementation = usual
    for each in extensions:
        each.context.length += len(each.embeddings)
        each.context.next_position = int(each.positions.max()) + 1
        each.context.donor = None
    return hidden[np.cumsum([len(each.embeddings) for each in extensions]) - 1]


def _deep_stack(extensions: Sequence[Extension]) -> dict[str, Any]:
    deep = [each.deep for each in extensions if each.deep is not None]
    if not deep:
        return {}
    marks = np.concatenate([each.context.marks[each.context.length :] for each in extensions])
    return {
        "visual_pos_masks": torch.as_tensor(marks < 0, device=deep[0].device)[None],
        "deepstack_visual_embeds": torch.cat(deep).unbind(1),
    }


def _with_room(memory: Any, tokens: int) -> Any:
    lacking = tokens - memory.shape[-2]
    if lacking <= 0:
        return memory
    return torch.nn.functional.pad(memory, (0, 0, 0, lacking + _HEADROOM))


def _mask(extension: Extension) -> Any:
    count, past = len(extension.embeddings), extension.context.length
    if count == 1:
        return None
    return extension.embeddings.new_full((count, past + count), -torch.inf).triu(past + 1)


def _by_token(heads: Any) -> Any:
    return heads.transpose(0, 1).flatten(1)


def _attention(
    module: Any,
    query: Any,
    key: Any,
    value: Any,
    attention_mask: Any,
    *,
    scaling: float,
    attend: Attend,
    **_: Any,
) -> tuple[Any, None]:
    queries = query[0].transpose(0, 1).unflatten(1, (key.shape[1], -1))
    return attend(module.layer_idx, queries, torch.cat([key, value]), scaling)[None], None


transformers.AttentionInterface.register(_ATTENTION, _attention)
