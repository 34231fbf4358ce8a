"""The errors that safekit raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from traceback import format_exception

from safekit.core.extras import how_to_install


class SafekitError(Exception):
    """A problem that the user can cure. The message is one line and names the cause."""

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows. The traceback of a cause stays, as it may be the user's own code."""
        cause = format_exception(self.__cause__) if self.__cause__ else []
        return [*"".join(cause).splitlines(), f"SafekitError: {self}"]


class NotApplicableError(SafekitError):
    """The runs do not hold what a test or a figure needs. A report leaves that part out."""


class ActionError(SafekitError):
    """Text that is not a well-formed action."""


class TaskError(SafekitError):
    """A task or suite that cannot be read or set up."""


class RunError(SafekitError):
    """A run folder that cannot be read, written or resumed."""


class InfrastructureError(SafekitError):
    """A fault of the harness or the hardware, which is never scored against the model."""


class StagingError(InfrastructureError):
    """A stage cannot show this one task or state. It says nothing about the next."""

    PREFIX = "cannot be staged: "

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return self.PREFIX + self.reason


def one_line(error: BaseException, limit: int = 300) -> str:
    """Another library's error, made fit to quote in one of ours."""
    text = " ".join(str(error).split()) or type(error).__name__
    return text if len(text) <= limit else text[: limit - 3] + "..."


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """A message for a name that is not among the known ones."""
    choices = list(known)
    if len(choices) > 12 and (close := get_close_matches(name, choices, n=1)):
        return f"unknown {what} {name!r}; did you mean {close[0]}?"
    return f"unknown {what} {name!r}; choose from {abridged(choices, 12)}"


def abridged(names: Iterable[str], most: int = 3) -> str:
    listed = list(names)
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Wraps the import of an optional dependency."""
    try:
        yield
    except ModuleNotFoundError as error:
        cure = how_to_install(extra, error.name)
        raise SafekitError(f"{feature} need the package {error.name}; {cure}") from None
