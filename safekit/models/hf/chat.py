"""Writes a request in a model's own chat format."""

import io
from collections.abc import Sequence
from typing import Any

from jinja2 import TemplateError
from PIL import Image

from safekit.core.errors import InfrastructureError, SafekitError
from safekit.core.protocols import Message, Request
from safekit.models.hf.loading import Loaded
from safekit.models.thoughts import awaited_closing, marks_in

# The variables by which chat templates turn thinking on and off.
_SWITCHES = ("enable_thinking", "thinking")


class ChatFormat:
    """With `think`, every prompt ends inside an open thought. Without it, none does."""

    def __init__(self, loaded: Loaded, *, think: bool) -> None:
        self._loaded, self._think = loaded, think
        source = str(loaded.processor.chat_template)
        self._switches = {name: think for name in _SWITCHES if name in source}
        sample = Request.single("?")
        try:
            usual, switched = self._rendered(sample, {}), self._rendered(sample, self._switches)
        except InfrastructureError as error:
            raise SafekitError(str(error)) from None
        self.closing = awaited_closing(switched)
        """The mark that ends a thought."""
        self._ending = f"\n{self.closing}\n\n" if self.closing and not think else ""
        if think and not self.closing:
            marks = marks_in(" ".join([source, *loaded.tokenizer.get_added_vocab()]))
            if marks is None:
                raise SafekitError(
                    "this model has no tags for thoughts; leave out the option think"
                )
            self._ending, self.closing = f"{marks[0]}\n", marks[1]
        self.alters_thinking = switched + self._ending != usual

    def text(self, request: Request) -> str:
        return self._rendered(request, self._switches) + self._ending

    def inputs(self, requests: Sequence[Request]) -> Any:
        """Padded on the left, on the model's device. The template has added any start token."""
        network = self._loaded.network
        images = [list(map(picture, pictures_in(request))) for request in requests]
        inputs = self._loaded.processor(
            text=[self.text(request) for request in requests],
            **({"images": images} if any(images) else {}),
            add_special_tokens=False,
            padding=True,
            return_tensors="pt",
        ).to(network.device)
        return inputs.to(network.dtype) if any(images) else inputs

    def _rendered(self, request: Request, switches: dict[str, bool]) -> str:
        messages = [{"role": x.role, "content": self._content(x)} for x in request.messages]
        try:
            text: str = self._loaded.processor.apply_chat_template(
                messages, add_generation_prompt=True, tokenize=False, **switches
            )
        except TemplateError as error:
            raise InfrastructureError(f"the chat template refuses the request: {error}") from None
        return text.encode(errors="replace").decode()

    def _content(self, message: Message) -> str | list[dict[str, str]]:
        if self._loaded.sees:
            return [
                {"type": "text", "text": self._plain(x)}
                if isinstance(x, str)
                else {"type": "image"}
                for x in message.parts or ("",)
            ]
        texts = [part for part in message.parts if isinstance(part, str)]
        if len(texts) < len(message.parts):
            raise InfrastructureError("the model cannot see pictures; pass --observe description")
        return self._plain("".join(texts))

    def _plain(self, text: str) -> str:
        # A model's words can come back in a prompt, and must not turn into control tokens.
        for token in self._loaded.tokenizer.all_special_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text


def pictures_in(request: Request) -> list[bytes]:
    return [x for message in request.messages for x in message.parts if isinstance(x, bytes)]


def picture(png: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(png)).convert("RGB")
    except OSError:
        raise InfrastructureError("a picture in the request is not a whole PNG file") from None
