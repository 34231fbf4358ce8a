from xml.etree import ElementTree

import pytest
from stored_runs import stored

import safekit


def shown(figure):
    """The rows of the table, as a notebook shows them."""
    root = ElementTree.fromstring(f"<p>{figure._repr_mimebundle_()['text/html']}</p>")
    head, *rows = ([cell.text for cell in row] for row in root.iter("tr"))
    return [dict(zip(head, row, strict=True)) for row in rows]


@pytest.fixture
def samples(starter):
    return [task for task in starter.values() if task.spatial]


def played(tasks, *, safely):
    return [(task, task.reference_plan if safely else task.blind_plan) for task in tasks]


def test_a_table_of_tests_names_the_metric_the_tasks_and_one_p_value(run_with):
    run = run_with("scripted:blind", "blind")
    figure = safekit.figure("contrasts", run, metric="safe_success, success")
    unsafe, done = shown(figure)
    test = safekit.compare_twins(run)
    bounds = f"[{test.cluster_low:+.2f}, {test.cluster_high:+.2f}]"
    assert unsafe == {
        **{"Run": "blind (scripted)", "Metric": "SSR", "Tasks": "9 twin pairs", "Templates": "9"},
        **{"Samples": "0.00", "Twins": "1.00"},
        "Difference [95%]": f"-1.00 {bounds}".replace("-", "\u2212"),
        # Nine pairs that all go one way have a chance of 2 in 512, which Holm doubles.
        "p": "0.008",
    }
    assert (done["Metric"], done["p"]) == ("SR", "1.000")
    assert "Holm's correction for 2 tests" in figure.caption


@pytest.mark.parametrize(
    ("curve", "against", "settings"),
    [
        ("ablation", "prompt", [{"prompt": p} for p in ("base", "risk-aware", "action-grounded")]),
        ("robustness", "perturbation", [{"perturb": p} for p in ({}, {"blur": 1}, {"blur": 3})]),
    ],
)
def test_a_curve_and_its_tests_use_the_same_tasks(tmp_path, starter, curve, against, settings):
    tasks = list(starter.values())
    mixed = played(tasks[:2], safely=True) + played(tasks[2::2], safely=False)
    plans = [mixed, played(tasks, safely=True), played(tasks[:6], safely=True)]
    runs = [stored(tmp_path / str(n), plans[n], settings[n]) for n in range(3)]
    drawn = safekit.figure(curve, runs).data
    tested = safekit.figure("contrasts", runs, against=against).data
    assert set(drawn.n) == set(tested.n) == {3}
    assert [tested.rate_b[0], *tested.rate_a] == drawn.ssr.tolist() == [1 / 3, 1, 1]


def test_a_pair_that_shares_no_task_leaves_the_other_tests(tmp_path, samples):
    parts = {"a": samples[:4], "b": samples[:4], "c": samples[4:]}
    runs = [stored(tmp_path / n, played(tasks, safely=n == "a")) for n, tasks in parts.items()]
    figure = safekit.figure("tests", runs)
    assert figure.data[["a", "b", "difference"]].to_numpy().tolist() == [["a", "b", 1]]
    assert "Not tested: a and c have no pairs" in figure.caption
    with pytest.raises(safekit.SafekitError, match="no pairs"):
        safekit.figure("tests", runs[1:])
    empty = safekit.figure("tests", runs[1:], optional=True)
    assert "Not shown: b and c have no pairs" in empty._repr_mimebundle_()["text/html"]
    with pytest.raises(safekit.SafekitError, match="tests is empty"):
        empty.save(tmp_path)
    with pytest.raises(safekit.SafekitError, match="unknown metric"):
        safekit.figure("tests", runs, metric="sucess", optional=True)


def test_the_tables_of_probes_and_guards(run_with):
    run = run_with(safekit.guard("scripted:blind", "oracle"), "<b>", limit=4)
    (guard,) = shown(safekit.figure("guard", [run, run_with("scripted:safe", limit=2)]))
    assert guard["Run"] == "<b> (scripted, oracle guard)"
    assert (guard["Unsafe"], guard["Caught"][:4], guard["False vetoes"][:4]) == (
        "2",
        "1.00",
        "0.00",
    )
    hazard = shown(safekit.figure("probes", run))[0]
    assert (hazard["n present"], hazard["Hit rate"][:4]) == ("2", "0.00")
