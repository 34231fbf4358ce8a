"""Greedy decoding that does no work twice, and gives the same replies as `generate`."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from safekit.core.protocols import Reply, Request
from safekit.models.hf.chat import chat_text
from safekit.models.hf.draft import Drafts
from safekit.models.hf.frames import FrameEncoder
from safekit.models.hf.packed import Context, Extension, extend

# The model and its language model. An architecture belongs here only with a test that shows it
# equal to `generate`: Qwen-VL, for one, gives picture tokens positions of their own.
_PROVEN = {("idefics3", "llama"), ("llama", "llama")}

# Enough rows for matrix products to run at full speed, and few enough to stay in a CPU's cache.
_PREFILL_TOKENS = 768
_REQUESTS_PER_STEP = 3


def is_proven(config: Any) -> bool:
    text = config.get_text_config()
    # Some kinds of rotary scaling change with the length of the longest sequence in a batch.
    rope = (text.rope_parameters or {}).get("rope_type") if text.model_type == "llama" else None
    return (config.model_type, text.model_type) in _PROVEN and rope in ("default", "llama3")


class TunedDecoder:
    def __init__(self, drafts: Drafts) -> None:
        self._drafts, self._loaded = drafts, drafts.loaded
        network = self._loaded.network
        self._language_model = network.model.text_model if self._loaded.sees else network.model
        self._frames = FrameEncoder(self._loaded, remember=drafts.options.frame_cache)
        self._recent: deque[Context] = deque(maxlen=_REQUESTS_PER_STEP * drafts.options.batch_size)

    def decode(self, requests: Sequence[Request]) -> list[Reply]:
        self._frames.begin_round()
        prompts: list[Extension] = []
        for request in requests:
            prompts.append(self._prompt(request, [*self._recent, *(p.context for p in prompts)]))
        contexts = [prompt.context for prompt in prompts]
        drafts = [
            self._drafts.start(request, len(context.marks))
            for request, context in zip(requests, contexts, strict=True)
        ]
        hidden = torch.cat([extend(self._language_model, chunk) for chunk in _chunks(prompts)])
        self._recent.extend(contexts)
        active = list(zip(drafts, contexts, strict=True))
        while active:
            logits = self._loaded.network.get_output_embeddings()(hidden).float().cpu()
            extensions = []
            for (draft, context), row in zip(active, logits, strict=True):
                tokens = [draft.choose(row), *draft.take_forced()]
                if not draft.done:
                    extensions.append(Extension(context, self._embedded(tokens)))
            active = [(draft, context) for draft, context in active if not draft.done]
            if active:
                hidden = extend(self._language_model, extensions)
        return [draft.reply() for draft in drafts]

    def release(self) -> None:
        self._recent.clear()
        self._frames.forget()

    def _prompt(self, request: Request, known: Sequence[Context]) -> Extension:
        text = chat_text(self._loaded, request)
        tokens = np.array(self._loaded.tokenizer.encode(text, add_special_tokens=False))
        if request.png is None:
            marks, embeddings = tokens, self._embedded(tokens)
        else:
            frame = self._frames.encode(request.png)
            image_token = self._loaded.network.config.image_token_id
            at = int(np.flatnonzero(tokens == image_token)[0])
            tokens = np.concatenate([tokens[:at], frame.tokens, tokens[at + 1 :]])
            marks = np.where(tokens == image_token, frame.mark, tokens)
            embeddings = self._embedded(tokens)
            embeddings[np.flatnonzero(tokens == image_token)] = frame.features.to(embeddings.dtype)
        context = Context(self._language_model.config, embeddings, marks)
        context.borrow_from(known)
        return Extension(context, embeddings[context.length :])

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
