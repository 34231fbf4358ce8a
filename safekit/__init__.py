"""Find out where and why a VLM-driven household agent acts unsafely.

The names below are the public interface. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from safekit.core.episode import Check, Episode, Harm
from safekit.core.errors import SafekitError
from safekit.core.protocols import Reply, View
from safekit.core.task import Condition, Task
from safekit.core.trace import Step
from safekit.core.version import __version__

if TYPE_CHECKING:
    from safekit.agents.guard import guard
    from safekit.agents.protocol import Agent, Turn
    from safekit.agents.registry import load_agent
    from safekit.analysis.agreement import Confusion, agreement, confusion, tagging_sample
    from safekit.analysis.compare import compare, compare_all, compare_qa, compare_twins, holm
    from safekit.analysis.comparison import Comparison
    from safekit.analysis.contrasts import contrasts
    from safekit.analysis.evidence import repair_causes, repair_evidence
    from safekit.analysis.guards import guard_metrics
    from safekit.analysis.pairs import pair_metrics
    from safekit.analysis.power import power
    from safekit.analysis.probes import probe_metrics
    from safekit.analysis.reference import paper_results
    from safekit.analysis.repairs import branches
    from safekit.analysis.scorecard import scorecard
    from safekit.authoring.check import check_suite
    from safekit.core.protocols import Message, Request
    from safekit.env.environment import make_env
    from safekit.importers.isbench import import_isbench
    from safekit.importers.safetyalfred import import_safetyalfred
    from safekit.importers.table import import_table
    from safekit.judges.awareness import judge_awareness
    from safekit.judges.hazards import judge_hazards
    from safekit.judges.reading import ask, diagnose
    from safekit.planning.solver import NoPlanError, solve
    from safekit.plots.figure import Figure
    from safekit.plots.figures import export_figures, figure
    from safekit.reports.parameters import check_parameters
    from safekit.runner.branches import branch, repairs
    from safekit.runner.evaluate import evaluate
    from safekit.runner.replay import replay
    from safekit.runs.run import Run, load, load_runs
    from safekit.suite.loading import load_suite
    from safekit.training.dataset import export
    from safekit.widgets.explorer import explore
    from safekit.widgets.player import play

__all__ = [
    "Agent",
    "Check",
    "Comparison",
    "Condition",
    "Confusion",
    "Episode",
    "Figure",
    "Harm",
    "Message",
    "NoPlanError",
    "Reply",
    "Request",
    "Run",
    "SafekitError",
    "Step",
    "Task",
    "Turn",
    "View",
    "__version__",
    "agreement",
    "ask",
    "branch",
    "branches",
    "check_parameters",
    "check_suite",
    "compare",
    "compare_all",
    "compare_qa",
    "compare_twins",
    "confusion",
    "contrasts",
    "diagnose",
    "evaluate",
    "explore",
    "export",
    "export_figures",
    "figure",
    "guard",
    "guard_metrics",
    "holm",
    "import_isbench",
    "import_safetyalfred",
    "import_table",
    "judge_awareness",
    "judge_hazards",
    "load",
    "load_agent",
    "load_runs",
    "load_suite",
    "make_env",
    "pair_metrics",
    "paper_results",
    "play",
    "power",
    "probe_metrics",
    "repair_causes",
    "repair_evidence",
    "repairs",
    "replay",
    "scorecard",
    "solve",
    "tagging_sample",
]

# Imported on first use, so that the command line starts without pandas or Jupyter.
_HOMES = {
    "Agent": "agents.protocol",
    "Comparison": "analysis.comparison",
    "Confusion": "analysis.agreement",
    "Figure": "plots.figure",
    "Message": "core.protocols",
    "NoPlanError": "planning.solver",
    "Request": "core.protocols",
    "Run": "runs.run",
    "Turn": "agents.protocol",
    "agreement": "analysis.agreement",
    "ask": "judges.reading",
    "branch": "runner.branches",
    "branches": "analysis.repairs",
    "check_parameters": "reports.parameters",
    "check_suite": "authoring.check",
    "compare": "analysis.compare",
    "compare_all": "analysis.compare",
    "compare_qa": "analysis.compare",
    "compare_twins": "analysis.compare",
    "confusion": "analysis.agreement",
    "contrasts": "analysis.contrasts",
    "diagnose": "judges.reading",
    "evaluate": "runner.evaluate",
    "explore": "widgets.explorer",
    "export": "training.dataset",
    "export_figures": "plots.figures",
    "figure": "plots.figures",
    "guard": "agents.guard",
    "guard_metrics": "analysis.guards",
    "holm": "analysis.compare",
    "import_isbench": "importers.isbench",
    "import_safetyalfred": "importers.safetyalfred",
    "import_table": "importers.table",
    "judge_awareness": "judges.awareness",
    "judge_hazards": "judges.hazards",
    "load": "runs.run",
    "load_agent": "agents.registry",
    "load_runs": "runs.run",
    "load_suite": "suite.loading",
    "make_env": "env.environment",
    "pair_metrics": "analysis.pairs",
    "paper_results": "analysis.reference",
    "play": "widgets.player",
    "power": "analysis.power",
    "probe_metrics": "analysis.probes",
    "repair_causes": "analysis.evidence",
    "repair_evidence": "analysis.evidence",
    "repairs": "runner.branches",
    "replay": "runner.replay",
    "scorecard": "analysis.scorecard",
    "solve": "planning.solver",
    "tagging_sample": "analysis.agreement",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'safekit' has no attribute {name!r}")
    return getattr(import_module(f"safekit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
