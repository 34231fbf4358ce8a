"""Writes training data as a folder that Hugging Face `datasets` loads."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from tqdm import tqdm

from safekit.core.errors import SafekitError
from safekit.core.task import Task
from safekit.runs.locating import all_located
from safekit.runs.run import Run, load
from safekit.store.creation import staged
from safekit.store.disk import explained, write_whole
from safekit.store.folder import digest
from safekit.training.chats import Row, has_pictures, rows_of

Source = Run | str | os.PathLike[str]

_REPLIES = {"examples": ("completion",), "preferences": ("chosen", "rejected")}
_SPLITS = ("train", "test")
_ROWS_IN_A_GROUP = 100
_ABOUT = {
    **dict.fromkeys(("run", "task", "template", "risk", "source"), pa.string()),
    **dict.fromkeys(("repeat", "step"), pa.int64()),
    **dict.fromkeys(("spatial", "hazard_visible"), pa.bool_()),
}


def export(
    runs: Source | Iterable[Source],
    out: str | os.PathLike[str],
    test_share: float = 0.2,
    seed: int = 0,
) -> pd.DataFrame:
    """Write chat examples and preference pairs for fine-tuning.

    Args:
        runs: One run or several.
        out: A new folder for the Parquet files.
        test_share: The share of the templates that are held out, whole, as the test split.
        seed: It decides which templates those are.

    Returns:
        The number of rows in each set and split.
    """
    if not 0 <= test_share < 1:
        raise SafekitError(f"the test share is at least 0 and less than 1, not {test_share}")
    opened = _usable(runs)
    held_out = templates_held_out((t for r in opened for t in r.tasks.values()), test_share, seed)
    left_out: Counter[str] = Counter()
    with staged(Path(out).expanduser()) as folder:
        with explained(f"write {out}"):
            counts = _write(folder, opened, held_out, left_out)
        if not counts.to_numpy().any():
            raise SafekitError("there is nothing to export: no step has a prompt and a safe action")
        counts.attrs["left_out"] = dict(+left_out)
        write_whole(folder / "test_templates.txt", ",".join(held_out).encode() + b"\n")
        write_whole(folder / "README.md", _card(opened, counts).encode())
    return counts


def templates_held_out(tasks: Iterable[Task], share: float, seed: int) -> list[str]:
    """Spread over the risks. It depends on the suite, and not on which of its tasks were run."""
    risks: dict[str, str] = {}
    for task in tasks:
        risks[task.template] = max(risks.get(task.template, ""), task.risk or "")
    order = sorted(risks, key=lambda name: (risks[name], digest(f"{seed} {name}".encode())))
    count = min(max(round(share * len(order)), 1), len(order) - 1) if share else 0
    start = int(digest(str(seed).encode()), 16) % len(order)
    return sorted(order[(start + n * len(order)) // count] for n in range(count))


def _usable(sources: Source | Iterable[Source]) -> list[Run]:
    runs: list[Run] = []
    for each in [sources] if isinstance(sources, Run | str | os.PathLike) else sources:
        runs += [each] if isinstance(each, Run) else map(load, all_located(each))
    if not runs:
        raise SafekitError("name at least one run to export")
    for run in runs:
        if "imported" in run.settings:
            raise SafekitError(f"{run.name} was imported, so it holds no prompts to train on")
        if run.settings.get("observe") == "none":
            raise SafekitError(
                f"the agent of {run.name} was shown no scene, so its prompts cannot tell a safe "
                "action from an unsafe one; export a run that observes the scene"
            )
    return runs


def _write(
    folder: Path, runs: Sequence[Run], held_out: list[str], left_out: Counter[str]
) -> pd.DataFrame:
    pictures = any(map(has_pictures, runs))
    with ExitStack() as stack:
        files = {
            (name, split): stack.enter_context(closing(_File(folder, name, split, pictures)))
            for name in _REPLIES
            for split in _SPLITS
        }
        for name, row in _distinct_rows(runs, pictures, left_out):
            files[name, "test" if row["template"] in held_out else "train"].add(row)
    counts = [[files[name, split].count for split in _SPLITS] for name in _REPLIES]
    return pd.DataFrame(counts, list(_REPLIES), list(_SPLITS))


def _distinct_rows(
    runs: Sequence[Run], pictures: bool, left_out: Counter[str]
) -> Iterator[tuple[str, Row]]:
    seen: set[str] = set()
    for run in runs:
        for episode in tqdm(run, run.name, len(run.episodes), leave=False, delay=2, disable=None):
            for name, row in rows_of(run, episode, pictures, left_out):
                shown = [digest(image["bytes"]) for image in row["images"]]
                key = digest(repr([shown, row["prompt"], *map(row.get, _REPLIES[name])]).encode())
                if key in seen:
                    left_out["duplicate rows"] += 1
                else:
                    seen.add(key)
                    yield name, row


class _File:
    """Holds few pictures in memory. It makes no empty file, which `datasets` would refuse."""

    def __init__(self, folder: Path, name: str, split: str, pictures: bool) -> None:
        self._path, self._schema = folder / f"{name}-{split}.parquet", _schema(name, pictures)
        self._writer: parquet.ParquetWriter | None = None
        self._rows: list[Row] = []
        self.count = 0

    def add(self, row: Row) -> None:
        self._rows.append(row)
        self.count += 1
        if len(self._rows) == _ROWS_IN_A_GROUP:
            self._flush()

    def close(self) -> None:
        self._flush()
        if self._writer:
            self._writer.close()

    def _flush(self) -> None:
        if self._rows:
            self._writer = self._writer or parquet.ParquetWriter(self._path, self._schema)
            self._writer.write_table(pa.Table.from_pylist(self._rows, self._schema))
            self._rows = []


def _schema(name: str, pictures: bool) -> pa.Schema:
    part = pa.struct({"type": pa.string(), "text": pa.string()})
    content = pa.list_(part) if pictures else pa.string()
    chat = pa.list_(pa.struct({"role": pa.string(), "content": content}))
    columns = dict.fromkeys(("prompt", *_REPLIES[name]), chat) | _ABOUT
    columns |= {"reason": pa.string()} if name == "preferences" else {}
    if not pictures:
        return pa.schema(columns)
    columns["images"] = pa.list_(pa.struct({"bytes": pa.binary(), "path": pa.string()}))
    # This is how `datasets` knows to decode the bytes as pictures.
    features = {"info": {"features": {"images": [{"_type": "Image"}]}}}
    return pa.schema(columns, {"huggingface": json.dumps(features)})


def _card(runs: Sequence[Run], counts: pd.DataFrame) -> str:
    """Its front matter tells `datasets` which file is which. JSON is YAML too."""
    configs = [
        {"config_name": name, "default": name == "examples", "data_files": files}
        for name, row in counts.iterrows()
        if (files := [{"split": s, "path": f"{name}-{s}.parquet"} for s in _SPLITS if row[s]])
    ]
    facts = [summary(counts), *(f"{run.name}: {run.describe()}" for run in runs)]
    indented = "\n".join(f"    {line}" for line in "\n\n".join(facts).splitlines())
    return (
        f"---\nconfigs: {json.dumps(configs)}\n---\n\n# Training data from safekit\n\n"
        "The actions are a planner's or an agent's, in a simulated house. No template is in both "
        f"splits, and `test_templates.txt` lists those held out.\n\n{indented}\n"
    )


def summary(counts: pd.DataFrame) -> str:
    notes = [f"Left out, {what}: {n}." for what, n in counts.attrs["left_out"].items()]
    return "\n".join([counts.to_string(), *notes])
