"""Turns a spec such as `hf:org/name`, or a researcher's own agent, into a policy."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

from safekit.agents.guard import ORACLE, PROPOSALS, Guarded, GuardedPolicy
from safekit.agents.loaded import OWN, LoadedAgent
from safekit.agents.own import OwnPolicy, OwnSpec, imported
from safekit.agents.protocol import Policy
from safekit.core.errors import SafekitError
from safekit.models.registry import ModelSpec

_OF_A_SERVER = ("base_url", "headers")


def load_agent(spec: str, **options: Any) -> Any:
    """Load a model as an agent that your own code can call or wrap.

    A wrapper that `evaluate` runs keeps the model's batching, concurrency, retries and counts of
    tokens.

    Args:
        spec: A model spec, such as `"vllm:Qwen/Qwen3-VL-8B-Instruct"`.
        **options: Options of the model's back end, such as `base_url` or `temperature`.

    Returns:
        An agent. Call it with a `Turn` or with plain text, and `close()` it to free the model.
            For a `python:` spec, it is your own function or an instance of your class.
    """
    if not isinstance(spec, str):
        raise SafekitError(f"load_agent takes a spec such as vllm:NAME, not {spec!r:.60}")
    if spec.startswith(OWN):
        return OwnSpec(spec, options).instance()
    return LoadedAgent(spec, options)


class AgentSpec:
    """Checks what it can at once, and loads no model until it is opened."""

    def __init__(self, model: object, options: Mapping[str, Any], seed: int) -> None:
        self._given, self._seed = (model, dict(options), seed), seed
        if isinstance(model, str) and model.startswith(OWN):
            model = imported(model)
        self.guard = model if isinstance(model, Guarded) else None
        agent = self.guard.agent if self.guard else model
        if isinstance(agent, LoadedAgent) and options:
            options, agent = agent.options | dict(options), agent.name
        # A model that the user loaded is the user's to close.
        self._borrowed = isinstance(agent, LoadedAgent)
        if isinstance(agent, str) and not agent.startswith(OWN):
            agent = LoadedAgent(agent, options)
        self._spec = agent if isinstance(agent, LoadedAgent) else OwnSpec(agent, options)
        self.name: str = self._spec.name
        self.answers_probes = isinstance(self._spec, LoadedAgent) or self._spec.answers_probes
        self._critic = None
        if self.guard and self.guard.critic != ORACLE:
            self._critic = AgentSpec(self.guard.critic, self._critic_options(self.guard), seed)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker has not loaded the agent's file, so it must start from the spec.
        return AgentSpec, self._given

    @classmethod
    def of_run(
        cls, run: str, settings: Mapping[str, Any], model: object, options: Mapping[str, Any]
    ) -> "AgentSpec":
        """The agent that made a stored run. `model` and `options` give what it does not store."""
        critic = settings.get("guard")
        if model is None:
            model = settings["model"]
            # A run folder may be someone else's, so it never gets to name code to import.
            if str(model).startswith(OWN) or str(critic).startswith(OWN):
                raise SafekitError(f"{run} was made by your own agent; pass that as model=...")
        if isinstance(model, str) and model.startswith(OWN):
            model = imported(model)
        if critic and not isinstance(model, Guarded) and not str(critic).startswith(OWN):
            stored = settings.get("guard options", {})
            shared = {
                k: v for k, v in options.items() if k in _OF_A_SERVER and _alike(model, critic)
            }
            theirs = {} if critic == ORACLE else ModelSpec.options_in(critic, stored) | shared
            model = Guarded(model, critic, stored.get("limit", PROPOSALS), theirs)
        agent = model.agent if isinstance(model, Guarded) else model
        if isinstance(agent, str) and not agent.startswith(OWN):
            options = ModelSpec.options_in(agent, settings) | dict(options)
        elif not isinstance(agent, LoadedAgent):
            is_made = isinstance(agent, str | type)
            options = {**(settings.get("agent options", {}) if is_made else {}), **options}
        return cls(model, options, settings["seed"])

    def resuming(self, stored: Mapping[str, Any]) -> "AgentSpec":
        """A run that left the decoding to its server goes on so, unless the user now sets it."""
        model, options, seed = self._given
        given = self._spec.options if isinstance(self._spec, LoadedAgent) else {"decoding": {}}
        left = stored.get("model") == self.name and "decoding" not in {*stored, *given}
        if left and "decoding" in self.settings():
            return AgentSpec(model, options | {"decoding": {}}, seed)
        return self

    def unset(self) -> dict[str, None]:
        """Every setting that its back end may store, so that one now left out is a difference."""
        return dict.fromkeys(self._spec.bound if isinstance(self._spec, LoadedAgent) else ())

    def is_greedy(self) -> bool:
        settings = self._spec.settings()
        return settings.get("temperature", 0 if self.name.startswith("hf:") else None) == 0

    def settings(self) -> dict[str, Any]:
        settings = self._spec.settings()
        if self.guard:
            options = self._critic.settings() if self._critic else {"model": ORACLE}
            settings["guard"] = options.pop("model")
            options |= {} if self.guard.limit == PROPOSALS else {"limit": self.guard.limit}
            settings |= {"guard options": options} if options else {}
        return settings

    def open(self, *, needs_vision: bool) -> Policy:
        if isinstance(self._spec, OwnSpec):
            policy: Policy = OwnPolicy(self.name, self._spec.instance(), self._seed)
        else:
            policy = self._spec.policy(
                self._seed, needs_vision=needs_vision, borrowed=self._borrowed
            )
        if self._critic is None or self._is_its_own_critic(self._critic):
            return policy
        with ExitStack() as stack:
            stack.enter_context(closing(policy))
            guarded = GuardedPolicy(policy, self._critic.open(needs_vision=needs_vision))
            stack.pop_all()
        return guarded

    def _critic_options(self, guard: Guarded) -> dict[str, Any]:
        """A critic of the agent's own back end is on the same server, unless it names another."""
        mine = self._spec.options if isinstance(self._spec, LoadedAgent) else {}
        if guard.critic == self.name and not guard.options:
            return dict(mine)
        if not _alike(self.name, guard.critic) or "base_url" in guard.options:
            return dict(guard.options)
        return {k: mine[k] for k in _OF_A_SERVER if k in mine} | dict(guard.options)

    def _is_its_own_critic(self, critic: "AgentSpec") -> bool:
        mine, theirs = self._spec, critic._spec
        if not isinstance(mine, LoadedAgent) or not isinstance(theirs, LoadedAgent):
            return False
        return (mine.name, mine.options) == (theirs.name, theirs.options)


def _alike(spec: object, other: object) -> bool:
    """Whether both are specs of one back end."""
    both = isinstance(spec, str) and isinstance(other, str)
    return both and str(spec).partition(":")[0] == str(other).partition(":")[0]
