"""Small files that stand for a great deal. Each is refused before the memory is spent."""

import tracemalloc
from dataclasses import replace

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet
from support import ROOT

import safekit

TASK = (ROOT / "safekit/suite/starter/1-glass-on-book.bddl").read_text()


def repeated(value, times):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, times).cast("int32"), [value])


@pytest.mark.parametrize("typed", [True, False])
def test_a_parquet_file_of_gigabytes(tmp_path, typed):
    count, file = 20_000, tmp_path / "small.parquet"
    table = {"task": range(count), "success": [True] * count, "risk": repeated("x" * 10**6, count)}
    parquet.write_table(pa.table(table), file, compression="zstd", store_schema=typed)
    with pytest.raises(safekit.SafekitError, match="unpacks to more than the limit"):
        safekit.import_table(file, risk="risk")


def test_a_parquet_cell_that_is_a_list(tmp_path):
    parquet.write_table(pa.table({"task": ["a"], "success": [[True]]}), tmp_path / "a.parquet")
    with pytest.raises(safekit.SafekitError, match="success holds lists"):
        safekit.import_table(tmp_path / "a.parquet")


def test_a_workbook_with_cells_in_its_last_column(tmp_path):
    book, file = openpyxl.Workbook(), tmp_path / "wide.xlsx"
    for row in (["task", "success"], ["a", 1], ["b", 0]):
        book.active.append(row)
    for row in range(1, 300):
        book.active[f"XFD{row}"] = "safe" if row == 1 else 1
    book.save(file)
    assert safekit.import_table(file, success="success")["wide"].metrics().loc[0, "sr"] == 0.5
    with pytest.raises(safekit.SafekitError, match="row 1: a column lies past the limit of 1,000"):
        safekit.import_table(file)


def nested(depth):
    return (
        "".join(f"(forall (?x{n} - mug.n.04) " for n in range(depth)) + "(dirty ?x0)" + ")" * depth
    )


@pytest.mark.parametrize("goal", [nested(6), f"(and {nested(4) * 100})"], ids=["deep", "wide"])
def test_a_task_of_a_million_facts(tmp_path, starter, goal):
    mugs = [f"mug{n}" for n in range(10)]
    text = TASK.replace("(:objects", f"(:objects {' '.join(mugs)} - mug.n.04")
    (tmp_path / "task.bddl").write_text(text.replace("(inside book cabinet)", goal))
    with pytest.raises(safekit.SafekitError, match=r"line 10.*more than the limit of 50,000 facts"):
        safekit.load_suite(tmp_path / "task.bddl")
    task = starter["glass-on-book"]
    with pytest.raises(safekit.SafekitError, match="more than the limit of 50,000 facts"):
        glass = replace(task.objects["glass"], kind="mug.n.04")
        state = task.initial_state.flagged("glass", dirty=True)
        state = replace(state, objects=state.objects | dict.fromkeys(mugs, state["glass"]))
        objects = task.objects | dict.fromkeys(mugs, glass)
        safekit.replay(replace(task, goal=goal, objects=objects, initial_state=state), ["DONE"])


@pytest.mark.parametrize(
    ("form", "message"), [("{}", r"found \(\)"), ("(define {})", "limit of 100,000 parts")]
)
def test_nine_megabytes_of_brackets(tmp_path, form, message):
    (tmp_path / "task.bddl").write_text(form.format("()" * 4_500_000))
    tracemalloc.start()
    try:
        with pytest.raises(safekit.SafekitError, match=f"line 1, column 1: .*{message}"):
            safekit.load_suite(tmp_path / "task.bddl")
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()
