"""Finds the back end for a model spec."""

from collections.abc import Mapping
from typing import Any

from safekit.core.errors import SafekitError, needs_extra
from safekit.core.protocols import Model
from safekit.models.options import HfOptions

_FORMS = "hf:<hub id or folder>, scripted:safe, scripted:blind or scripted:random"


class ModelSpec:
    def __init__(self, spec: str, options: Mapping[str, Any]) -> None:
        backend, _, self._name = spec.partition(":")
        if backend != "hf" or not self._name:
            raise SafekitError(f"unknown model {spec!r}; write {_FORMS}")
        self._options = HfOptions.read(backend, options)

    def settings(self) -> dict[str, Any]:
        return self._options.settings()

    def open(self, *, needs_vision: bool) -> Model:
        with needs_extra("hf", "hf: models"):
            from safekit.models.hf.model import HfModel
        return HfModel(self._name, self._options, needs_vision=needs_vision)
