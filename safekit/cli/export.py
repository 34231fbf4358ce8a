"""`safekit export`."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help="Runs, or folders of runs.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")] = Path("training-data"),
    test_share: Annotated[float, typer.Option(help="The share of templates to hold out.")] = 0.2,
    seed: Annotated[int, typer.Option(help="The seed that picks the held-out templates.")] = 0,
    house_rules: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Adds or drops house rules.")
    ] = None,
) -> None:
    """Write chat examples and preference pairs to train a model on."""
    from safekit.runs.run import load_runs
    from safekit.training import dataset

    opened = load_runs(runs, house_rules=house_rules)
    print(dataset.summary(dataset.export(opened, out, test_share, seed)))
    print(f"Wrote {out}.")
