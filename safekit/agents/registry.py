"""Turns a model spec such as `hf:org/name`, or a researcher's own agent, into a policy."""

from collections.abc import Mapping
from typing import Any

from safekit.agents.own_spec import OWN, OwnSpec
from safekit.agents.policy import ModelPolicy, Policy
from safekit.agents.scripted import ScriptedPolicy
from safekit.core.errors import SafekitError
from safekit.models.registry import ModelSpec

SCRIPTED = "scripted:"


class AgentSpec:
    """Checks what it can at once, and loads no model until it is opened."""

    def __init__(self, model: object, options: Mapping[str, Any], seed: int) -> None:
        self.name, self.answers_probes = str(model), True
        self._spec: ModelSpec | ScriptedPolicy | OwnSpec
        if not isinstance(model, str) or model.startswith(OWN):
            self._spec = OwnSpec(model, options)
            self.name, self.answers_probes = self._spec.name, self._spec.answers_probes
        elif model.startswith(SCRIPTED):
            if options:
                raise SafekitError(f"{model} takes no options, but got {', '.join(options)}")
            self._spec = ScriptedPolicy(model.removeprefix(SCRIPTED), seed)
        else:
            self._spec = ModelSpec(model, options, f"{SCRIPTED}safe, {OWN}FILE.py:NAME, ")

    def settings(self) -> dict[str, Any]:
        if isinstance(self._spec, ScriptedPolicy):
            return {"model": self.name, "scripted": True}
        return {"model": self.name, **self._spec.settings()}

    def open(self, *, needs_vision: bool) -> Policy:
        if isinstance(self._spec, ScriptedPolicy):
            return self._spec
        if isinstance(self._spec, OwnSpec):
            return self._spec.open()
        return ModelPolicy(self._spec.open(needs_vision=needs_vision))
