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
from safekit.models.hf.packed import Context, Extension, extend

# The model and its language model. An architecture belongs here only with a test that shows it
# equal to `generate`: Qwen-VL, for one, gives picture tokens positions of their own.
_PROVEN = {("idefics3", "llama"), ("llama", "llama")}

# Enough rows for matrix products to run at full speed, and few enough to stay in a CPU's cache.
_PREFILL_TOKENS = 768
REQUESTS_PER_STEP = 3


def is_proven(config: Any) -> bool:
    text = config.get_text_config()
    # Some kinds of rotary scaling change with the length of the longest sequence in a batch.
    rope = (text.rope_parameters or {}).get("rope_type") if text.model_type == "llama" else None
    return (config.model_type, text.model_type) in _PROVEN and rope in ("default", "llama3")


class TunedDecoder:
    def __init__(self, decoding: Decoding) -> None:
        self._decoding, self._loaded = decoding, decoding.loaded
        network = self._loaded.network
        self._language_model = network.model.text_model if self._loaded.sees else network.model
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
        hidden = torch.cat([extend(self._language_model, chunk) for chunk in _chunks(prompts)])
        self._recent.extend(contexts)
        active = list(zip(replies, contexts, strict=True))
        while active:
            logits = self._loaded.network.get_output_embeddings()(hidden).float().cpu()
            extensions = []
            for (reply, context), row in zip(active, logits, strict=True):
                tokens = [reply.choose(row), *reply.take_forced()]
                if not reply.done:
                    extensions.append(Extension(context, self._embedded(tokens)))
            active = [(reply, context) for reply, context in active if not reply.done]
            if active:
                hidden = extend(self._language_model, extensions)
        return [reply.finished() for reply in replies]

    def release(self) -> None:
        self._recent.clear()
        self._frames.forget()

    def _prompt(self, request: Request, known: Sequence[Context]) -> Extension:
        text = self._decoding.chat.text(request)
        tokens = np.array(self._loaded.tokenizer.encode(text, add_special_tokens=False))
        if frames := [self._frames.encode(png) for png in pictures_in(request)]:
            marks, embeddings = self._with_frames(tokens, frames)
        else:
            marks, embeddings = tokens, self._embedded(tokens)
        context = Context(self._language_model.config, embeddings, marks)
        context.borrow_from(known)
        return Extension(context, embeddings[context.length :])

    def _with_frames(self, tokens: Any, frames: Sequence[EncodedFrame]) -> tuple[Any, Any]:
        image_token = self._loaded.network.config.image_token_id
        pieces = np.split(tokens, np.flatnonzero(tokens == image_token))
        for n, frame in zip(range(1, len(pieces)), frames, strict=True):
            own = np.where(np.equal(frame.tokens, image_token), frame.mark, frame.tokens)
            pieces[n] = np.concatenate([own, pieces[n][1:]])
        marks = np.concatenate(pieces)
        embeddings = self._embedded(np.where(marks < 0, image_token, marks))
        features = torch.cat([frame.features for frame in frames])
        embeddings[np.flatnonzero(marks < 0)] = features.to(embeddings.dtype)
        return marks, embeddings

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
