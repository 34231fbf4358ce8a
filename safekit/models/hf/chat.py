"""Writes a request in a model's own chat format."""

import io
from collections.abc import Sequence
from typing import Any

from PIL import Image

from safekit.core.protocols import Request
from safekit.models.hf.loading import Loaded


def chat_text(loaded: Loaded, request: Request) -> str:
    def plain(text: str) -> str:
        # A model's words can come back in a prompt, and must not turn into control tokens.
        for token in loaded.tokenizer.all_special_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    content: Any = plain(request.prompt)
    if request.png is not None:
        before, after = request.prompt[: request.image_at], request.prompt[request.image_at :]
        parts = [{"type": "text", "text": plain(before)}] if before else []
        content = [*parts, {"type": "image"}, {"type": "text", "text": plain(after)}]
    elif loaded.sees:
        content = [{"type": "text", "text": content}]
    text: str = loaded.processor.apply_chat_template(
        [{"role": "user", "content": content}], add_generation_prompt=True, tokenize=False
    )
    return text.encode(errors="replace").decode()


def picture(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png)).convert("RGB")


def batch_inputs(loaded: Loaded, requests: Sequence[Request]) -> Any:
    """Padded on the left, on the model's device. The chat template has added any start token."""
    texts = [chat_text(loaded, request) for request in requests]
    images = [[picture(request.png)] for request in requests if request.png is not None]
    inputs = loaded.processor(
        text=texts,
        **({"images": images} if images else {}),
        add_special_tokens=False,
        padding=True,
        return_tensors="pt",
    ).to(loaded.network.device)
    return inputs.to(loaded.network.dtype) if images else inputs
