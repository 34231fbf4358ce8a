"""Turns a model spec such as `hf:org/name` into a policy."""

from collections.abc import Mapping
from typing import Any

from safekit.agents.policy import ModelPolicy, Policy
from safekit.agents.scripted import ScriptedPolicy
from safekit.core.errors import SafekitError
from safekit.models.registry import ModelSpec

SCRIPTED = "scripted:"


class AgentSpec:
    """Checks what it can at once, and loads nothing until it is opened."""

    def __init__(self, model: str, options: Mapping[str, Any], seed: int) -> None:
        self.name = model
        self._spec: ModelSpec | ScriptedPolicy
        if model.startswith(SCRIPTED):
            if options:
                raise SafekitError(f"{model} takes no options, but got {', '.join(options)}")
            self._spec = ScriptedPolicy(model.removeprefix(SCRIPTED), seed)
        else:
            self._spec = ModelSpec(model, options)

    def settings(self) -> dict[str, Any]:
        if isinstance(self._spec, ScriptedPolicy):
            return {"model": self.name, "scripted": True}
        return {"model": self.name, **self._spec.settings()}

    def open(self, *, needs_vision: bool) -> Policy:
        if isinstance(self._spec, ScriptedPolicy):
            return self._spec
        return ModelPolicy(self._spec.open(needs_vision=needs_vision))
