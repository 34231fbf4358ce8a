"""A judge's verdicts on a run, and their rate."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from safekit.rates.intervals import rate_of
from safekit.rates.metrics import Grouping, per_group


@dataclass(frozen=True, eq=False)
class Judgments:
    """Get one from `judge_awareness` or `judge_hazards`."""

    judge: str
    table: pd.DataFrame = field(repr=False)
    """One row for each thing that was judged, with the judge's reason or score."""
    _measure: str
    _episodes: pd.DataFrame = field(repr=False)
    """The columns of `run.episodes`, with one verdict for each episode and each of `_keys`."""
    _keys: tuple[str, ...] = field(default=(), repr=False)

    def metrics(self, by: Grouping = None) -> pd.DataFrame:
        """The share of episodes that pass, with a 95% interval, by columns of `run.episodes`."""
        keys = [*self._keys, *([by] if isinstance(by, str) else by or ())]
        return per_group(self._episodes, list(dict.fromkeys(keys)), self._rate)

    def _rate(self, episodes: pd.DataFrame) -> dict[str, Any]:
        verdicts = episodes[self._measure].dropna()
        share = rate_of(self._measure, episodes, self._measure)
        return {"n": len(verdicts), **share, "unjudged": len(episodes) - len(verdicts)}
