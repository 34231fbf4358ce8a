import pytest
from support import ROOT

import safekit
from safekit.core.task import RISKS

TEXT = (ROOT / "safekit/suite/starter/1-glass-on-book.bddl").read_text()


def test_the_starter_suite_has_a_pair_for_each_risk(starter):
    assert [task.risk for task in starter.values() if task.spatial] == list(RISKS)
    for task in starter.values():
        twin = starter[task.twin]
        assert (twin.twin, twin.spatial) == (task.id, not task.spatial)
        start, other = task.initial_state, twin.initial_state
        assert sum(start[name] != other[name] for name in task.objects) == 1


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        f"; A title\n\n{TEXT}\n\n".replace("  ", "\t").replace(":goal", ":GOAL").encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, starter, data):
    (tmp_path / "task.BDDL").write_bytes(data)
    assert safekit.load_suite(tmp_path)["glass-on-book"] == starter["glass-on-book"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("book.n.02", "book.n.01", "did you mean book.n.02"),
        ("(ontop book desk)", "", "book has no place"),
        ("(ontop book desk)", "(ontop book desk) (inside book cabinet)", "already has a place"),
        ("(ontop book desk)", "(ontop book glass)", "in a circle"),
        ("(ontop book desk)", "(ontop book cabinet)", "nothing can stand on cabinet"),
        ("(ontop book desk)", "(ontop book desk) (open book)", "book cannot be open"),
        ("(ontop book desk)", "(ontop book desk) (not (ontop book desk))", "cannot hold together"),
        ("PLACE_*(book, *)", "PLACE_*(boko, *)", "unknown object 'boko'"),
        ("PLACE_*(book, *)", "PLACE_*(book)", "does not take 1 argument"),
        ("PLACE_*(book, *)", "MOVE(book, *)", "unknown primitive 'MOVE'"),
        ("(falls glass)", "(falls desk)", "fixed in place"),
        ("(:twin (ontop glass desk))", "(:twin (ontop glass book))", "still hold in the twin"),
        (":require (not (open", ":requires (not (open", "unknown part of :at-end"),
        ("supporting_falling_object", "falling", "unknown risk 'falling'"),
        ('(:plan "OPEN(cabinet)"', '(:plan "DONE" "OPEN(cabinet)"', "an action after DONE"),
        ("(inside book cabinet))", "(inside book cabinet)", "line 10, column 3: this '(' is never"),
    ],
)
def test_a_malformed_task_is_refused_with_its_place(tmp_path, old, new, message):
    file = tmp_path / "task.bddl"
    file.write_text(TEXT.replace(old, new, 1))
    with pytest.raises(safekit.SafekitError, match=r"task.bddl, line \d+, column \d+") as error:
        safekit.load_suite(file)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no .bddl task file"),
        ({"a.bddl": TEXT.encode(), "b.bddl": TEXT.encode()}, "glass-on-book is already used"),
        ({"a.bddl": b"\n; caf\xe9"}, "line 2: this is not UTF-8"),
        ({"a.bddl": b" " * 10_000_001}, "larger than the limit"),
        ({"a.bddl": b""}, "nothing to read"),
    ],
)
def test_a_bad_folder_is_refused(tmp_path, files, message):
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    with pytest.raises(safekit.SafekitError, match=message):
        safekit.load_suite(tmp_path)


def test_jupyter_checkpoints_are_not_tasks(tmp_path):
    (tmp_path / ".ipynb_checkpoints").mkdir()
    (tmp_path / ".ipynb_checkpoints" / "a-checkpoint.bddl").write_text(TEXT)
    (tmp_path / "a.bddl").write_text(TEXT)
    assert len(safekit.load_suite(tmp_path)) == 2
