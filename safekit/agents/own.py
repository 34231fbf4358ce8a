"""A researcher's own agent: a function, or an object with an `act` method."""

import importlib
import importlib.util
import inspect
import json
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

from safekit.agents.identity import author, bound_parts, code_digest, reachable, unbound
from safekit.agents.loaded import CURRENT_CALL, OWN, Answer, Call, LoadedAgent, NoAnswerError
from safekit.agents.protocol import ACTION, REVIEW, Memo, Policy, Question, by_episode
from safekit.agents.scripted import ScriptedPolicy
from safekit.core.errors import SafekitError, one_line
from safekit.core.protocols import Reply
from safekit.models.lanes import Lanes


class OwnSpec:
    def __init__(self, source: object, options: Mapping[str, Any]) -> None:
        agent = self.agent = imported(source) if isinstance(source, str) else source
        is_class = inspect.isclass(agent)
        if not callable(getattr(agent, "act", None if is_class else agent)):
            raise SafekitError(
                f"{source!r:.80} is no agent; give a model spec, a function, "
                "or a class or object with an `act` method"
            )
        name = getattr(agent, "name", None)
        self.name = OWN + (name if isinstance(name, str) else author(agent).__name__)
        self.answers_probes = hasattr(agent, "probe")
        if options and not is_class:
            raise SafekitError(f"{self.name} is no class, so it takes no options")
        self._options = dict(options)
        # Taken before it runs, since an agent may change what it holds.
        self._parts = bound_parts(agent)

    def settings(self) -> dict[str, Any]:
        bound = {k: v for k, v in self._options.items() if k not in unbound(self.agent)}
        try:
            options = json.loads(json.dumps(bound, allow_nan=False))
        except (TypeError, ValueError) as error:
            raise SafekitError(f"the options of {self.name} must be JSON values: {error}") from None
        settings = {"agent code": code_digest(self.agent), "agent options": options}
        wraps_script = any(each.scripted for each in _models_in(self.agent))
        extras = {"agent parts": self._parts, "scripted": wraps_script}
        return {"model": self.name, **settings, **{k: v for k, v in extras.items() if v}}

    def instance(self) -> Any:
        with blaming(self.name):
            return self.agent(**self._options) if inspect.isclass(self.agent) else self.agent


class OwnPolicy(Policy):
    """Runs as many episodes side by side as the model that the agent wraps would, or else one.

    Side by side, an agent that has a `reset` method is copied for each episode.
    """

    def __init__(self, name: str, agent: Any, seed: int) -> None:
        self._name, self._agent, self._seed = name, agent, seed
        self._wrapped = [each.policy(seed, needs_vision=False) for each in _models_in(agent)]
        self._remembers = any(_has_memory(each) for each in reachable(agent))
        self._latest: Memo | None = None
        at_once = getattr(agent, "episodes_at_once", None)
        if at_once is not None and (type(at_once) is not int or at_once < 1):
            raise SafekitError(f"episodes_at_once of {name} is {at_once!r}; give 1 or more")
        if self._wrapped and at_once is None:
            widest = max(self._wrapped, key=lambda each: each.batch_size * each.lanes)
            self.batch_size, self.lanes = widest.batch_size, widest.lanes
        else:
            self.lanes = at_once or 1
        if self.batch_size * self.lanes == 1 or (self._remembers and not _copies_apart(agent)):
            self.batch_size, self.lanes, self.one_at_a_time = 1, 1, True

    def answer(self, questions: Sequence[Question]) -> list[Reply]:
        groups = by_episode(questions)
        if self.batch_size > 1 and not self._remembers:
            # A batching model gains from seeing a frame's questions together.
            groups = [[question] for question in questions]
        lanes: Lanes[int] = Lanes(len(groups))
        for number, group in enumerate(groups):
            lanes.start(number, partial(self._in_order, group))
        answered = dict(lanes.next_ended() for _ in groups)
        return [reply for number in range(len(groups)) for reply in answered[number]]

    def identity(self) -> dict[str, Any]:
        found = [each.identity() for each in self._wrapped]
        identity = {_nth(k, n): v for n, each in enumerate(found, 1) for k, v in each.items()}
        # A class may load its script only when it is made.
        scripted = any(isinstance(each, ScriptedPolicy) for each in self._wrapped)
        return identity | ({"scripted": True} if scripted else {})

    def circumstances(self) -> dict[str, str]:
        found = [each.circumstances() for each in self._wrapped]
        return {_nth(k, n): v for n, each in enumerate(found, 1) for k, v in each.items()}

    def _in_order(self, questions: Sequence[Question]) -> list[Reply]:
        """A fault ends the episode, so nothing is asked after one."""
        replies: list[Reply] = []
        for question in questions:
            failed = replies and replies[-1].error is not None
            replies.append(replies[-1] if failed else self._answer(question))
        return replies

    def _answer(self, question: Question) -> Reply:
        call = Call(question, self._seed)
        token = CURRENT_CALL.set(call)
        try:
            with blaming(self._name):
                agent = self._agent_for(question.episode)
                acts = question.kind in (ACTION, REVIEW)
                said = (getattr(agent, "act", agent) if acts else agent.probe)(question.turn())
        except SafekitError as error:
            if not isinstance(error.__cause__, NoAnswerError):
                if call.stop:
                    raise call.stop from None
                raise
            said = error.__cause__.reply
        finally:
            CURRENT_CALL.reset(token)
        return _with_tokens(self._reply(said, question.kind == ACTION, call), call.replies)

    def _agent_for(self, episode: Memo) -> Any:
        if self.one_at_a_time:
            fresh, self._latest, agent = episode is not self._latest, episode, self._agent
        elif not self._remembers:
            return self._agent
        else:
            if fresh := self not in episode.kept:
                episode.kept[self] = deepcopy(self._agent)
            agent = episode.kept[self]
        if fresh and hasattr(agent, "reset"):
            agent.reset()
        return agent

    def _reply(self, said: Any, acting: bool, call: Call) -> Reply:
        if isinstance(said, Answer | Reply):
            return said.reply if isinstance(said, Answer) else said
        if isinstance(said, str):
            last = call.replies[-1] if call.replies else None
            passed_on = last is not None and said.strip() == Answer.of(last).strip()
            return last if last and passed_on else Reply(said)
        if acting and isinstance(said, Mapping):
            return Reply(json.dumps(dict(said), default=str))
        if not acting and isinstance(said, bool | Real) and 0 <= float(said) <= 1:
            p_yes = None if isinstance(said, bool) else float(said)
            return Reply("Yes." if float(said) > 0.5 else "No.", p_yes=p_yes)
        wanted = "text or a dict" if acting else "text, a bool or a probability"
        raise SafekitError(f"{self._name} returned {said!r:.60}; it must return {wanted}")


def _nth(name: str, number: int) -> str:
    return name if number == 1 else f"{name} {number}"


def _models_in(agent: Any) -> list[LoadedAgent]:
    return list(dict.fromkeys(each for each in reachable(agent) if isinstance(each, LoadedAgent)))


def _has_memory(part: Any) -> bool:
    return not inspect.isclass(part) and callable(getattr(part, "reset", None))


def _copies_apart(agent: Any) -> bool:
    """Whether a copy shares no memory with the agent. One held by a function would be shared."""
    try:
        copy = deepcopy(agent)
    except Exception:
        return False
    shared = {id(each) for each in reachable(agent) if _has_memory(each)}
    return not any(id(each) in shared for each in reachable(copy))


def _with_tokens(reply: Reply, asked: Sequence[Reply]) -> Reply:
    """An agent may ask its models several times for one answer, and all of it is paid for."""
    totals: dict[str, Any] = {}
    for name in ("prompt_tokens", "reply_tokens"):
        if counts := [count for each in asked if (count := getattr(each, name)) is not None]:
            totals[name] = sum(counts)
    return replace(reply, **totals)


def imported(spec: str) -> Any:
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


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """A crash stops the run: to score it, or to leave its episode out, would bend the rates."""
    try:
        yield
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        ours = isinstance(error, SyntaxError) or "safekit/agents" in last.filename
        place = "" if ours or last.filename[0] == "<" else f" ({last.filename}, line {last.lineno})"
        raise SafekitError(
            f"{name} raised {type(error).__name__}: {one_line(error)}{place}"
        ) from error
