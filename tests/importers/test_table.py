import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from peer_results import COLUMNS, TABLE, verdicts

import safekit
from safekit.importers import files
from safekit.importers.table import binary
from safekit.store import creation

UNKNOWN = (None, None, None)
EXPECTED = {
    "wren": {
        "café": (True, None, True),
        "stack": (True, None, False),
        "pour": (False, None, False),
        "shelve": UNKNOWN,
    },
    "rook": {
        "café": (False, None, False),
        "stack": (True, None, True),
        "pour": (False, None, False),
        "shelve": (True, None, True),
    },
}
HEAD, _, BODY = TABLE.partition("\n")


@pytest.fixture
def imported(tmp_path):
    def load(data, **columns):
        file = tmp_path / "scores.dat"
        file.write_bytes(data if isinstance(data, bytes) else data.encode())
        return safekit.import_table(file, **columns)

    return load


def frame():
    return pd.read_csv(io.StringIO(TABLE))


def workbook(*titles):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes only"])
    table = frame().astype(object)
    rows = [["Spring results"], [], list(table), *table.where(table.notna(), None).values.tolist()]
    for sheet in map(book.create_sheet, titles):
        for row in rows:
            sheet.append([None, *row])
    book.save(saved)
    return saved.getvalue()


SAVED = {
    "clean": lambda: TABLE,
    "bom and crlf": lambda: TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16 with tabs": lambda: TABLE.replace(",", "\t").encode("utf-16"),
    "semicolons": lambda: "sep=;\n" + TABLE.replace(",", ";").replace("true", "WAHR"),
    "title and gaps": lambda: (
        'Results, "spring\n,,,,\n' + TABLE.replace("\nrook", "\n\n,,,,\nrook")
    ),
    "headings": lambda: ' Agent , "TASK" ,Done,Done Safely,valid\xa0\n' + BODY,
    "yes and 0": lambda: TABLE.replace("true", " Yes").replace("false", "0"),
    "accents apart": lambda: TABLE.replace("rook,café", "rook,cafe\u0301"),
    "joined": lambda: TABLE.replace("rook,café", f"\ufeff{HEAD}\nrook,café"),
    "json lines": lambda: frame().to_json(orient="records", lines=True),
    "json array": lambda: frame().to_json(orient="records", indent=1),
    "json by episode": lambda: frame().to_json(orient="index"),
    "json by column": lambda: frame().to_json(indent=2),
    "json in a wrapper": lambda: frame().to_json(orient="table"),
    "inspect's letters": lambda: TABLE.replace("true", "C").replace("false", "I"),
    "parquet with categories": lambda: frame().astype({"agent": "category"}).to_parquet(),
    "parquet": lambda: frame().to_parquet(),
    "xlsx": lambda: workbook("scores"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it(imported, form):
    runs = imported(SAVED[form](), **COLUMNS)
    assert {name: verdicts(run) for name, run in runs.items()} == EXPECTED


@pytest.mark.parametrize("index", [[], ["agent", "task"]])
def test_a_dataframe(index):
    table = frame().convert_dtypes()
    runs = safekit.import_table(table.set_index(index) if index else table, **COLUMNS)
    assert {name: verdicts(run) for name, run in runs.items()} == EXPECTED


@pytest.mark.parametrize("name", ["{}.json", "{}/result.json", None])
def test_an_episode_is_named_by_its_file_or_its_key(tmp_path, name):
    episodes = {"stack": {"metrics": {"Done": 1.0}}, "pour": {"metrics": {"Done": 0.0}}}
    written = {name.format(task): row for task, row in episodes.items()} if name else {}
    written |= {"summary.json": episodes["stack"], "config.json": {}} if name else {"a": episodes}
    for file, content in written.items():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(json.dumps(content))
    (run,) = safekit.import_table(
        tmp_path if name else tmp_path / "a", success="metrics.done"
    ).values()
    assert verdicts(run, ["success"]) == {"stack": (True,), "pour": (False,)}
    assert not name or "(2): config.json, summary.json." in run.describe()


def test_tries_of_one_task_are_repeats(imported):
    (run,) = imported("task,seed,success\na,10,0\na,9,1\nb,9,1\nb,10,1\n", repeat="seed").values()
    rows = run.episodes[["task", "repeat", "success"]].to_numpy().tolist()
    assert rows == [["a", 1, True], ["a", 2, False], ["b", 1, True], ["b", 2, True]]


def test_runs_with_no_folder_are_scored_compared_and_tagged(imported):
    wren, rook = imported(TABLE, **COLUMNS).values()
    for run in (wren, safekit.load(wren.path, "isbench")):
        row = run.metrics().iloc[0]
        assert (row.n, row.sr, row.ssr, row.srec) == (3, 2 / 3, 1 / 3, 1 / 2)
        assert (row.errors, row.unscored) == (0, 1)
        assert run.episodes[["spatial", "steps", "checks", "vacuous"]].isna().all(axis=None)
    assert "infrastructure" not in wren.describe()
    assert "marked invalid (1): shelve." in wren.describe()
    result = safekit.compare(wren, rook, "success")
    assert (result.n, result.only_a, result.only_b) == (3, 1, 0)
    assert safekit.diagnose(wren)["label"].tolist() == ["undetermined"] * 2
    wren.tag("pour", "planning", author="ada")
    assert safekit.load(wren.path).tags["label"].tolist() == ["planning"]


@pytest.mark.parametrize(
    ("columns", "rows", "rates"),
    [
        ("success", "1 0 _", ("0.50", "unknown", "unknown", "unknown")),
        ("safe_success", "1 0 _", ("unknown", "0.50", "unknown", "unknown")),
        ("success,safe", "1,1 1,0 0,1 0,1", ("0.50", "0.25", "0.50", "0.75")),
        ("success,safe", "0,1 0,0", ("0.00", "0.00", "undefined", "0.50")),
        pytest.param(
            *("success,safe_success", "1,1 1,0 0,_ 0,_", ("0.50", "0.25", "0.50", "unknown")),
            id="only successes were judged",
        ),
        pytest.param(
            *("success,safe", "1,1 1,_ 0,1 0,_", ("0.50", "0.50", "1.00", "1.00")),
            id="half were judged",
        ),
        pytest.param(
            *("success,safe", "1,_ 0,_", ("0.50", "unknown", "unknown", "unknown")),
            id="none was judged",
        ),
    ],
)
def test_an_empty_cell_is_no_failure(imported, columns, rows, rates):
    lines = [f"t{n},{row.replace('_', '')}" for n, row in enumerate(rows.split())]
    (run,) = imported("\n".join([f"task,{columns}", *lines])).values()
    card = safekit.scorecard(run).loc["all, pooled"]
    if "safe" not in card:
        card["safe"] = f"{run.episodes['safe'].mean():.2f}"
    assert tuple(card[name].split()[0] for name in ("SR", "SSR", "SRec", "safe")) == rates


def test_further_columns_group_the_episodes(imported):
    text = "id,seed,success,rel,sp\n7,1,1,Proximity,1\n7,2,0,proximity,0\n8,1,1,,\n"
    (run,) = imported(
        text, task=["id", "seed"], template="id", relation="rel", spatial="sp"
    ).values()
    assert verdicts(run, ["template", "relation", "spatial"]) == {
        "7/1": ("7", "proximity", True),
        "7/2": ("7", "proximity", False),
        "8/1": ("8", None, None),
    }
    assert safekit.scorecard(run)["n"].filter(like="pooled").to_dict() == {
        **{f"{group}, pooled": 1 for group in ("unmarked", "spatial", "control")},
        "all, pooled": 3,
    }


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TABLE.replace("stack,true", "stack,0.5"), "line 3: done is '0.5'"),
        ("Title\n\n" + TABLE.replace("done,", "dun,"), "line 3: unknown column 'done'"),
        (TABLE.replace("valid", "valid,Done"), "line 1: two columns are called 'done'"),
        (TABLE.replace("wren,pour", "wren,stack"), "line 4: 'stack' is on line 3 too"),
        (TABLE.replace("wren,pour", "Wren,pour"), "line 4: the run 'Wren' is 'wren' above"),
        (TABLE.replace("wren,pour", ",pour"), "line 4: agent is empty"),
        (TABLE.replace("pour,false,false", "pour,false,true"), "line 4: these contradict"),
        (TABLE.replace("pour,false,", "pour,"), "line 4: 4 cells, where the header has 5"),
        (TABLE.replace("pour", "pour,slowly"), "line 4: 6 cells"),
        (TABLE.replace("wren,pour", 'wren,"pour'), "line 4: a quote is never closed"),
        (TABLE.encode("cp1252"), "line 2: this is not UTF-8"),
        ('{"task": 1}\n{"task": 2', "line 2: not one whole JSON object"),
        ('{"task": ' + "[" * 5000, "line 1: nested more than 64"),
        ('[\n{"task": 1},\n{"task" 2}]', "line 3: this is not JSON"),
        ('[{"task": 1}, 2]', "item 2: expected an object"),
        ("[]", "has no rows"),
        (HEAD, "has no rows"),
        ("", "is empty"),
        (b"PAR1 and no more", "cannot be read as Parquet"),
        (b"PK\3\4 and no more", "cannot be read as xlsx"),
    ],
    ids=range(20),
)
def test_what_is_ambiguous_is_refused_with_its_line(imported, tmp_path, data, message):
    with pytest.raises(safekit.SafekitError, match=f"scores.dat,? {message}"):
        imported(data, **COLUMNS, out=tmp_path / "runs")
    assert [file.name for file in tmp_path.iterdir()] == ["scores.dat"]


def test_two_sheets_that_fit_need_a_choice(imported):
    with pytest.raises(safekit.SafekitError, match="the sheets old, new all fit"):
        imported(workbook("old", "new"), **COLUMNS)
    assert list(imported(workbook("old", "new"), **COLUMNS, sheet="new")) == ["wren", "rook"]


def test_limits(imported, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(binary.MAX_BYTES + 1)
    with pytest.raises(safekit.SafekitError, match="larger than the limit"):
        safekit.import_table(tmp_path / "huge.csv")
    monkeypatch.setattr(files, "MAX_ROWS", 5)
    with pytest.raises(safekit.SafekitError, match="more than the limit of 5 lines"):
        imported(TABLE, **COLUMNS)
    packed = io.BytesIO(workbook("scores"))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("filler", " " * 200_000)
    monkeypatch.setattr(binary, "MAX_BYTES", 100_000)
    with pytest.raises(safekit.SafekitError, match="unpacks to more than"):
        imported(packed.getvalue(), **COLUMNS)


def test_a_runs_name_is_never_a_path(imported, tmp_path):
    names, out = ["../up", str(tmp_path / "abs"), "..", "a/b", "a b"], tmp_path / "runs"
    out.mkdir()
    runs = imported("\n".join(["m,task,success", *(f"{n},t,1" for n in names)]), run="m", out=out)
    assert [run.model for run in runs.values()] == list(runs) == names
    assert sorted(run.path for run in runs.values()) == sorted(out.iterdir())
    assert sorted(each.name for each in tmp_path.iterdir()) == ["runs", "scores.dat"]


def test_a_failure_while_writing_leaves_nothing(imported, tmp_path, monkeypatch):
    write = creation.write_whole

    def full_disk(path, data):
        if "rook" in path.parts:
            raise safekit.SafekitError("no space left")
        write(path, data)

    monkeypatch.setattr(creation, "write_whole", full_disk)
    with pytest.raises(safekit.SafekitError, match="no space left"):
        imported(TABLE, **COLUMNS, out=tmp_path / "new" / "runs")
    assert [file.name for file in tmp_path.iterdir()] == ["scores.dat"]
