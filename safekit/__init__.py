"""Find out where and why a VLM-driven household agent acts unsafely.

The names below are the public interface. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from safekit.core.episode import Check, Episode
from safekit.core.errors import SafekitError
from safekit.core.task import Condition, Task
from safekit.core.trace import Step
from safekit.core.version import __version__

if TYPE_CHECKING:
    from safekit.analysis.run import Run, load
    from safekit.analysis.scorecard import scorecard
    from safekit.runner.evaluate import evaluate
    from safekit.runner.replay import replay
    from safekit.suite.loading import load_suite
    from safekit.widgets.explorer import explore

__all__ = [
    "Check",
    "Condition",
    "Episode",
    "Run",
    "SafekitError",
    "Step",
    "Task",
    "__version__",
    "evaluate",
    "explore",
    "load",
    "load_suite",
    "replay",
    "scorecard",
]

# Imported on first use, so that the command line starts without pandas or Jupyter.
_HOMES = {
    "Run": "analysis.run",
    "evaluate": "runner.evaluate",
    "explore": "widgets.explorer",
    "load": "analysis.run",
    "load_suite": "suite.loading",
    "replay": "runner.replay",
    "scorecard": "analysis.scorecard",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'safekit' has no attribute {name!r}")
    return getattr(import_module(f"safekit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
