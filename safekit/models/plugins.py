"""Back ends from other packages, which register in the entry point group `safekit.models`."""

import inspect
import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from safekit.core.errors import SafekitError, one_line
from safekit.core.protocols import Reply, Request

GROUP = "safekit.models"


def installed() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=GROUP)}


class Plugin:
    """A back end's class, with the options that a user gave it."""

    def __init__(self, backend: str, options: Mapping[str, Any]) -> None:
        entries = {entry.value: entry for entry in entry_points(group=GROUP, name=backend)}
        if len(entries) > 1:
            claims = " and ".join(sorted(entries))
            raise SafekitError(f"{claims} both claim to be the back end {backend}:; uninstall one")
        self._backend, self._options = backend, dict(options)
        with _blaming(backend, "cannot be loaded"):
            self._factory = next(iter(entries.values())).load()
        with _blaming(backend, "cannot take these options"):
            inspect.signature(self._factory).bind("name", **options)
            self.settings()

    def settings(self) -> dict[str, Any]:
        """Under one name, so that no option can pass for one of the run's own settings."""
        unbound = getattr(self._factory, "unbound", ())
        bound = {name: value for name, value in self._options.items() if name not in unbound}
        return {"model options": json.loads(json.dumps(bound, allow_nan=False))} if bound else {}

    def open(self, name: str, *, needs_vision: bool) -> "PluginModel":
        if needs_vision and not getattr(self._factory, "sees", True):
            raise SafekitError(
                f"{self._backend}:{name} cannot see pictures; pass --observe description"
            )
        with _blaming(self._backend, f"cannot open {name}"):
            return PluginModel(self._backend, self._factory(name, **self._options))


class PluginModel:
    """Fills in all that a back end leaves out, so that `generate` is the one method it needs."""

    def __init__(self, backend: str, model: Any) -> None:
        self._backend, self._model = backend, model
        self.batch_size: int = getattr(model, "batch_size", 1)
        self.lanes: int = getattr(model, "lanes", 1)
        if not all(isinstance(n, int) and n > 0 for n in (self.batch_size, self.lanes)):
            raise ValueError("batch_size and lanes must be whole numbers above 0")
        self._turns = threading.Semaphore(self.lanes)

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        with self._turns, _blaming(self._backend, "failed"):
            given = self._model.generate(requests)
            if isinstance(given, str) or len(given := list(given)) != len(requests):
                raise ValueError("generate must return a list with one reply for each request")
            if not all(isinstance(reply, str | Reply) for reply in given):
                raise ValueError("each reply must be a str or a safekit.Reply")
        return [Reply(reply) if isinstance(reply, str) else reply for reply in given]

    def identity(self) -> dict[str, str]:
        return dict(self._optional("identity") or {})

    def circumstances(self) -> dict[str, str]:
        return dict(self._optional("circumstances") or {})

    def close(self) -> None:
        self._optional("close")

    def _optional(self, method: str) -> Any:
        with _blaming(self._backend, f"failed in {method}"):
            return getattr(self._model, method, lambda: None)()


@contextmanager
def _blaming(backend: str, what: str) -> Iterator[None]:
    try:
        yield
    except SafekitError:
        raise
    except Exception as error:
        said = f"{type(error).__name__}: {one_line(error)}"
        raise SafekitError(f"the back end {backend}: {what} ({said})") from error
