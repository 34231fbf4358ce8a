"""Finds the back end for a model spec."""

from collections.abc import Mapping
from typing import Any

from safekit.core.errors import SafekitError, needs_extra
from safekit.core.protocols import Model
from safekit.models.chat.profiles import PROFILES, chat_options
from safekit.models.options import ChatOptions, HfOptions, Options
from safekit.models.plugins import Plugin, installed

_BUILT_IN: dict[str, type[Options]] = {"hf": HfOptions} | dict.fromkeys(PROFILES, ChatOptions)


class ModelSpec:
    """Checks a spec and its options at once, and loads no model until it is opened."""

    def __init__(self, spec: str, options: Mapping[str, Any], other_forms: str = "") -> None:
        self._backend, _, self._name = spec.partition(":")
        if not self._name.strip() or not (
            self._backend in _BUILT_IN or self._backend in installed()
        ):
            served = ", ".join(f"{name}:" for name in (*PROFILES, *installed()))
            raise SafekitError(
                f"unknown model {spec!r}; write {other_forms}hf:<hub id or folder>, "
                f"or one of {served} and a name"
            )
        self._options: HfOptions | ChatOptions | Plugin
        if self._backend == "hf":
            self._options = HfOptions.read("hf", options)
        elif self._backend in PROFILES:
            self._options = chat_options(self._backend, options)
        else:
            self._options = Plugin(self._backend, options)

    @property
    def bound(self) -> tuple[str, ...]:
        """The name of every setting that this back end may store."""
        if isinstance(self._options, Plugin):
            return ("model options",)
        return (*self._options.affect_replies, *self._options.affect_replies_if_set)

    @staticmethod
    def options_in(spec: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The options under which a run with these settings was made, as far as it stores them."""
        kind = _BUILT_IN.get(spec.partition(":")[0])
        if kind is None:
            return dict(settings.get("model options", {}))
        names = (*kind.affect_replies, *kind.affect_replies_if_set, "dtype")
        stored = {name: settings[name] for name in names if name in settings}
        # A run that stores no decoding left it to the server.
        return {"decoding": {}, **stored} if kind is ChatOptions else stored

    def settings(self) -> dict[str, Any]:
        return self._options.settings()

    def open(self, *, needs_vision: bool) -> Model:
        """The model may be called from any number of threads at once."""
        if isinstance(self._options, Plugin):
            return self._options.open(self._name, needs_vision=needs_vision)
        if isinstance(self._options, ChatOptions):
            from safekit.models.chat.model import ChatModel

            return ChatModel(self._name, PROFILES[self._backend], self._options)
        with needs_extra("hf", "hf: models"):
            from safekit.models.hf.model import HfModel
        return HfModel(self._name, self._options, needs_vision=needs_vision)
