"""How well the rules' causes agree with labels of the failures in the model-played run.

played_causes.csv is model-labelled. Two fresh instances of a large VLM each read the record that
`diagnose(model=...)` shows a model, which holds no suggestion, and chose a label.
"""

import shutil
import tempfile
from pathlib import Path

import pandas as pd

import safekit


def main() -> None:
    labels = pd.read_csv(Path(__file__).with_name("played_causes.csv"))
    with tempfile.TemporaryDirectory() as folder:
        # A copy, so that the run that comes with safekit stays free for people to tag.
        source, untagged = safekit.load("cached:model-played").path, shutil.ignore_patterns("tags")
        run = safekit.load(shutil.copytree(source, Path(folder, "run"), ignore=untagged))
        for row in labels.itertuples():
            run.tag(row.task, row.label, row.note, row.step, author=row.reader)
        print(safekit.agreement(run).round(2).to_string(index=False))
        for reader in labels["reader"].unique():
            print("", safekit.confusion(run, a=reader).matrix.to_string(), sep="\n")


if __name__ == "__main__":
    main()
