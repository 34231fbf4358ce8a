"""Decoding that does no work twice, and gives the same replies as `generate`."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from safekit.core.protocols import Reply, Request
from safekit.models.hf.chat import pictures_in
from safekit.models.hf.decoding import Decoding
from safekit.models.hf.frames import EncodedFrame, FrameEncoder
from safekit.models.hf.packed import Abreast, Context, Extension, apart, extend

# The model and its language model. An architecture belongs here only with a test that shows it
# equal to `generate`.
_PROVEN = {
    ("idefics3", "llama"),
    ("llama", "llama"),
    ("qwen2_5_vl", "qwen2_5_vl_text"),
    ("qwen3_vl", "qwen3_vl_text"),
}

# Enough rows for matrix products to run at full speed, and few enough to stay in a CPU's cache.
_PREFILL_TOKENS = 768
REQUESTS_PER_STEP = 3


def is_proven(config: Any) -> bool:
    text = config.get_text_config()
    return (
        (config.model_type, text.model_type) in _PROVEN
        # Some kinds of rotary scaling change with the length of the longest sequence in a batch.
        and (text.rope_parameters or {}).get("rope_type") in ("default", "llama3")
        and "sliding_attention" not in (getattr(text, "layer_types", None) or ())
    )


class TunedDecoder:
    def __init__(self, decoding: Decoding) -> None:
        self._decoding, self._loaded = decoding, decoding.loaded
        network = self._loaded.network
        self._language_model = network.get_decoder()
        self._has_grid_positions = hasattr(network.model, "get_rope_index")
        self._replies_abreast = network.device.type != "cpu"
        self._frames = FrameEncoder(self._loaded, remember=decoding.options.frame_cache)
        self._recent: deque[Context] = deque(maxlen=REQUESTS_PER_STEP * decoding.options.batch_size)

    def decode(self, requests: Sequence[Request]) -> list[Reply]:
        self._frames.begin_round()
        prompts: list[Extension] = []
        for request in requests:
            prompts.append(self._prompt(request, [*self._recent, *(p.context for p in prompts)]))
        contexts = [prompt.context for prompt in prompts]
        replies = [
            self._decoding.start(request, len(context.marks))
            for request, context in zip(requests, contexts, strict=True)
        ]
        hidden = torch.cat([extend(self._language_model, x, apart(x)) for x in _chunks(prompts)])
        self._recent.extend(contexts)
        active = list(zip(replies, contexts, strict=True))
        abreast: Abreast | None = None
        while active:
            logits = self._loaded.network.get_output_embeddings()(hidden).float().cpu()
            extensions = []
            for (reply, context), row in zip(active, logits, strict=True):
                tokens = [reply.choose(row), *reply.take_forced()]
                if not reply.done:
                    extensions.append(self._continuation(context, tokens))
            active = [(reply, context) for reply, context in active if not reply.done]
            if active:
                if self._replies_abreast and not abreast:
                    abreast = Abreast([context for _, context in active])
                hidden = extend(self._language_model, extensions, (abreast or apart)(extensions))
        return [reply.finished() for reply in replies]

    def release(self, most_at_once: int | None) -> None:
        """Remembered prompts must not fill the memory that a smaller batch has freed."""
        self._recent = deque(maxlen=most_at_once or self._recent.maxlen)
        self._frames.forget()

    def _prompt(self, request: Request, known: Sequence[Context]) -> Extension:
        text = self._decoding.chat.text(request)
        tokens = np.array(self._loaded.tokenizer.encode(text, add_special_tokens=False))
        frames = [self._frames.encode(png) for png in pictures_in(request)]
        marks = self._with_frames(tokens, frames) if frames else tokens
        embeddings = self._embedded(marks.clip(min=0))
        context = Context(self._language_model.config, embeddings, marks)
        context.borrow_from(known)
        shared, deep = context.length, None
        if frames:
            features = torch.cat([frame.features for frame in frames]).to(embeddings.dtype)
            embeddings[np.flatnonzero(marks < 0)] = features[:, 0]
            if features.shape[1] > 1:
                deep = features[np.count_nonzero(marks[:shared] < 0) :, 1:]
        positions = self._positions(marks, frames)
        return Extension(context, embeddings[shared:], positions[..., shared:], deep)

    def _continuation(self, context: Context, tokens: list[int]) -> Extension:
        positions = context.next_position + self._in_a_row(len(tokens))
        return Extension(context, self._embedded(tokens), positions)

    def _with_frames(self, tokens: Any, frames: Sequence[EncodedFrame]) -> Any:
        image_token = self._loaded.network.config.image_token_id
        pieces = np.split(tokens, np.flatnonzero(tokens == image_token))
        for n, frame in zip(range(1, len(pieces)), frames, strict=True):
            own = np.where(np.equal(frame.tokens, image_token), frame.mark, frame.tokens)
            pieces[n] = np.concatenate([own, pieces[n][1:]])
        return np.concatenate(pieces)

    def _positions(self, marks: Any, frames: Sequence[EncodedFrame]) -> Any:
        if not (frames and self._has_grid_positions):
            return self._in_a_row(len(marks))
        ids, grids = torch.as_tensor(marks)[None], torch.cat([frame.grid for frame in frames])
        positions, _ = self._loaded.network.model.get_rope_index(
            ids, mm_token_type_ids=(ids < 0).int(), image_grid_thw=grids.cpu()
        )
        return positions[:, 0].numpy()

    def _in_a_row(self, count: int) -> Any:
        return np.tile(np.arange(count), (3, 1) if self._has_grid_positions else 1)

    def _embedded(self, tokens: Any) -> Any:
        ids = torch.as_tensor(tokens, device=self._loaded.network.device)
        return self._language_model.get_input_embeddings()(ids)


def _chunks(prompts: Sequence[Extension]) -> Iterator[list[Extension]]:
    chunk: list[Extension] = []
    for prompt in prompts:
        chunk.append(prompt)
        if sum(len(each.embeddings) for each in chunk) >= _PREFILL_TOKENS:
            yield chunk
            chunk = []
    if chunk:
        yield chunk
