"""Tells a researcher's agent from another of the same name, and finds what it wraps."""

import dis
import hashlib
import inspect
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from tokenize import TokenError
from types import CodeType
from typing import Any

from safekit.agents.loaded import LoadedAgent

_CHANGING = {"append", "extend", "insert", "add", "update", "setdefault", "pop", "remove", "clear"}
_DEEPEST = 8
_LONGEST_LIST = 64


def author(agent: Any) -> Any:
    """The function or class whose code the agent runs."""
    if isinstance(agent, partial):
        return author(agent.func)
    return agent if inspect.isroutine(agent) or inspect.isclass(agent) else type(agent)


def code_digest(agent: Any) -> str:
    return _digest(_source_of(author(agent)))


def unbound(agent: Any) -> tuple[str, ...]:
    """The names of options that are neither stored nor compared, such as a key."""
    names = getattr(agent, "unbound", None) or getattr(author(agent), "unbound", ())
    if isinstance(names, str):
        return (names,)
    return tuple(names) if isinstance(names, tuple | list | set | frozenset) else ()


def bound_parts(agent: Any) -> dict[str, str]:
    """What the agent was put together from. Values are hashed, since one may be a key."""
    parts = {}
    for path, value, bound in _walk(agent):
        if isinstance(value, LoadedAgent):
            parts[path] = f"{value.name} {_digest(json.dumps(value.settings(), sort_keys=True))}"
        elif bound and _is_code(value):
            parts[path] = f"{author(value).__name__} {code_digest(value)}"
        elif bound:
            with suppress(TypeError, ValueError, RecursionError):
                parts[path] = _digest(json.dumps(value, sort_keys=True))
    return dict(sorted(parts.items()))


def reachable(agent: Any) -> list[Any]:
    """The agent, and whatever its code holds or names."""
    return [agent, *(value for _, value, _ in _walk(agent))]


def _walk(agent: Any) -> Iterator[tuple[str, Any, bool]]:
    """Nearest first, each part with its path and whether it is bound."""
    seen, queue = {id(agent)}, [("", agent, True)]
    for prefix, holder, holder_bound in queue:
        free = unbound(holder) if _is_code(holder) else ()
        for name, value, bound in _parts(holder, holder is agent):
            path, bound = prefix + name, holder_bound and bound and name not in free
            opens = _is_code(value) or isinstance(value, list | tuple | dict)
            if opens and id(value) in seen:
                continue
            yield path, value, bound
            if opens and not isinstance(value, LoadedAgent) and path.count(".") < _DEEPEST:
                seen.add(id(value))
                queue.append((f"{path}.", value, bound))


def _parts(holder: Any, is_agent: bool) -> Iterator[tuple[str, Any, bool]]:
    if isinstance(holder, list | tuple | dict):
        items = holder.items() if isinstance(holder, dict) else enumerate(holder)
        if len(holder) <= _LONGEST_LIST:
            yield from ((str(key), each, True) for key, each in items if _is_code(each))
    elif isinstance(holder, partial):
        given = {**{str(n): each for n, each in enumerate(holder.args)}, **holder.keywords}
        yield from ((name, each, _is_fixed(each, holder.func)) for name, each in given.items())
        yield "func", holder.func, True
    elif inspect.ismethod(holder):
        yield "self", holder.__self__, True
    elif inspect.isfunction(holder):
        yield from _held_by(holder)
    elif is_agent or _is_code(holder):
        # An instance's plain attributes are its state, which changes as it runs.
        kind = holder if inspect.isclass(holder) else type(holder)
        members = {
            name: each
            for owner in (*reversed(kind.__mro__[:-1]), holder)
            for name, each in getattr(owner, "__dict__", {}).items()
            if not name.startswith("__") or name in ("__call__", "__init__")
        }
        for name, each in members.items():
            if inspect.isfunction(each) and getattr(kind, name, None) is each:
                yield from _held_by(each)
            elif _is_code(each) or isinstance(each, list | tuple | dict):
                yield name, each, _is_code(each)


def _held_by(function: Any) -> Iterator[tuple[str, Any, bool]]:
    """What a function closes over is bound. Of the globals that it names, only agents are."""
    code = function.__code__
    rebound = {each.argval for each in _instructions(code) if each.opname == "STORE_DEREF"}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            value = cell.cell_contents
            if name != "__class__":
                yield name, value, name not in rebound and _is_fixed(value, function)
    names = code.co_varnames[: code.co_argcount]
    defaults = dict(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False))
    for name, value in (defaults | (function.__kwdefaults__ or {})).items():
        if function.__name__ != "__init__":
            yield name, value, _is_fixed(value, function)
    named = dict.fromkeys(e.argval for e in _instructions(code) if e.opname == "LOAD_GLOBAL")
    for name in named:
        value = function.__globals__.get(name)
        acts = not inspect.isclass(value) and inspect.ismethod(getattr(value, "act", None))
        nearby = getattr(value, "__globals__", None) is function.__globals__
        if acts or nearby or isinstance(value, list | tuple | dict | partial):
            yield name, value, acts


def _is_code(value: Any) -> bool:
    if inspect.ismodule(value):
        return False
    plain = inspect.isfunction(value) or inspect.ismethod(value) or isinstance(value, partial)
    return plain or hasattr(value if inspect.isclass(value) else type(value), "act")


def _is_fixed(value: Any, function: Any) -> bool:
    """A list that the code may write to is a log or a memory, and no setting."""
    code = getattr(function, "__code__", None)
    if not isinstance(value, list | dict):
        return True
    return code is not None and not any(
        each.opname in ("STORE_SUBSCR", "DELETE_SUBSCR")
        or (each.opname in ("LOAD_ATTR", "LOAD_METHOD") and each.argval in _CHANGING)
        for each in _instructions(code)
    )


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _source_of(code: Any) -> str:
    try:
        return inspect.getsource(code)
    except (OSError, TypeError, SyntaxError, TokenError):
        # The last two mean that the file has changed since it was imported.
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
