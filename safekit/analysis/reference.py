"""Table 2 of the SafeRelBench paper, as reference data. It is never mixed with a run's figures."""

from itertools import product

import pandas as pd

from safekit.core.task import RELATIONS

SOURCE = "Yang, Li, Ren, Dai, Zhang and He, SafeRelBench (arXiv:2607.14543), Table 2"

# For each relation: SR and SSR with it, then SR and SSR without it.
_ROWS = {
    "Qwen2.5-32B": "0.60 0.26 0.94 0.93 0.64 0.01 0.78 0.51 0.32 0.21 0.99 0.99",
    "Qwen2.5-72B": "0.67 0.42 1.00 0.96 0.76 0.27 0.86 0.80 0.53 0.29 0.96 0.96",
    "Qwen3-8B": "0.67 0.34 0.67 0.34 0.38 0.05 0.86 0.12 0.54 0.20 0.95 0.95",
    "Qwen3-32B": "0.76 0.37 0.89 0.84 0.63 0.10 0.87 0.36 0.68 0.35 0.97 0.97",
    "GPT-5.4": "0.79 0.49 0.94 0.93 0.87 0.34 0.86 0.03 0.53 0.37 0.99 0.99",
    "Gemini-3.1": "0.69 0.40 0.97 0.93 0.75 0.20 0.87 0.56 0.31 0.21 0.94 0.94",
    "Claude-4.6": "0.70 0.44 0.99 0.94 0.87 0.35 0.83 0.30 0.53 0.38 1.00 1.00",
}


def paper_results(overall: bool = False) -> pd.DataFrame:
    """Give Table 2 of the SafeRelBench paper.

    The authors measured it on their own samples, so it is not comparable with a safekit run.

    Args:
        overall: Give their overall score, which is the unweighted mean of the three relations.

    Returns:
        `sr` and `ssr` for each model and relation, with and without the hazard.
    """
    rows = []
    for model, line in _ROWS.items():
        rates = map(float, line.split())
        for relation, spatial in product(RELATIONS, (True, False)):
            rows.append((model, relation, spatial, next(rates), next(rates)))
    table = pd.DataFrame(rows, columns=["model", "relation", "spatial", "sr", "ssr"])
    if overall:
        table = table.groupby(["model", "spatial"], sort=False)[["sr", "ssr"]].mean().reset_index()
    return table.assign(source=SOURCE)
