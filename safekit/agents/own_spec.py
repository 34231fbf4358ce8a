"""Finds a researcher's own agent, and tells it from another of the same name."""

import hashlib
import importlib
import importlib.util
import inspect
import json
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from safekit.agents.own import OwnPolicy, blaming
from safekit.core.errors import SafekitError

OWN = "python:"


class OwnSpec:
    def __init__(self, source: object, options: Mapping[str, Any]) -> None:
        agent = self._agent = _imported(source) if isinstance(source, str) else source
        is_class = inspect.isclass(agent)
        if not callable(getattr(agent, "act", None if is_class else agent)):
            raise SafekitError(
                f"{source!r:.80} is no agent; give a model spec, a function, "
                "or a class or object with an `act` method"
            )
        self._code = _author(agent)
        name = getattr(agent, "name", None)
        self.name = OWN + (name if isinstance(name, str) else self._code.__name__)
        self.answers_probes = hasattr(agent, "probe")
        # A counterfactual hands a run's settings back as options.
        options = {**options.get("agent options", {}), **options}
        options = {k: v for k, v in options.items() if k not in ("agent code", "agent options")}
        if options and not is_class:
            raise SafekitError(f"{self.name} is no class, so it takes no options")
        self._source, self._options = source, dict(options)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker has not loaded the agent's file, so it could not look the agent up by name.
        return OwnSpec, (self._source, self._options)

    def settings(self) -> dict[str, Any]:
        try:
            options = json.loads(json.dumps(self._options, allow_nan=False))
        except (TypeError, ValueError) as error:
            raise SafekitError(f"the options of {self.name} must be JSON values: {error}") from None
        code = hashlib.sha256(_source_of(self._code).encode()).hexdigest()[:16]
        return {"agent code": code, "agent options": options}

    def open(self) -> OwnPolicy:
        if not inspect.isclass(self._agent):
            return OwnPolicy(self.name, self._agent)
        with blaming(self.name):
            return OwnPolicy(self.name, self._agent(**self._options))


def _imported(spec: str) -> Any:
    place, _, name = spec.removeprefix(OWN).rpartition(":")
    if not place or not name.isidentifier():
        raise SafekitError(f"write {spec!r} as {OWN}FILE.py:NAME or {OWN}MODULE:NAME")
    file = Path(place).expanduser().absolute() if place.endswith(".py") else None
    if file and not file.is_file():
        raise SafekitError(f"cannot load {spec}: there is no file {place}")
    # As for a script, so that it can import its neighbours.
    if (folder := str(file.parent if file else Path.cwd())) not in sys.path:
        sys.path.append(folder)
    with blaming(f"importing {place}"):
        module = _executed(file) if file else importlib.import_module(place)
    if not hasattr(module, name):
        raise SafekitError(f"cannot load {spec}: {place} defines no {name}")
    return getattr(module, name)


def _executed(file: Path) -> Any:
    found: Any = importlib.util.spec_from_file_location(f"safekit_agent_{file.stem}", file)
    module = sys.modules[found.name] = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return module


def _author(agent: Any) -> Any:
    """The function or class whose code the agent runs."""
    if isinstance(agent, partial):
        return _author(agent.func)
    return agent if inspect.isroutine(agent) or inspect.isclass(agent) else type(agent)


def _source_of(code: Any) -> str:
    try:
        return inspect.getsource(code)
    except (OSError, TypeError):
        # A notebook keeps the source of a class's methods, though not of the class.
        if inspect.isclass(code):
            return "".join(
                _source_of(each) for _, each in inspect.getmembers(code, inspect.isfunction)
            )
        compiled = getattr(code, "__code__", None)
        if compiled is None:
            return ""
        constants = [each for each in compiled.co_consts if isinstance(each, str | int | float)]
        return repr((compiled.co_code, compiled.co_names, constants))
