"""Finds the back end for a model spec."""

from collections.abc import Mapping
from typing import Any

from safekit.core.errors import SafekitError, needs_extra
from safekit.core.protocols import Model
from safekit.models.chat.profiles import PROFILES, chat_options
from safekit.models.options import ChatOptions, HfOptions

_FORMS = f"hf:<hub id or folder>, or one of {', '.join(f'{name}:' for name in PROFILES)} and a name"


class ModelSpec:
    def __init__(self, spec: str, options: Mapping[str, Any], other_forms: str = "") -> None:
        self._backend, _, self._name = spec.partition(":")
        if self._backend not in ("hf", *PROFILES) or not self._name.strip():
            raise SafekitError(f"unknown model {spec!r}; write {other_forms}{_FORMS}")
        read = HfOptions.read if self._backend == "hf" else chat_options
        self._options: HfOptions | ChatOptions = read(self._backend, options)

    def settings(self) -> dict[str, Any]:
        return self._options.settings()

    def open(self, *, needs_vision: bool) -> Model:
        if isinstance(self._options, ChatOptions):
            from safekit.models.chat.model import ChatModel

            return ChatModel(self._name, PROFILES[self._backend], self._options)
        with needs_extra("hf", "hf: models"):
            from safekit.models.hf.model import HfModel
        return HfModel(self._name, self._options, needs_vision=needs_vision)
