"""Logs that Inspect AI itself writes here, with its mock model."""

import pytest
from support import installed

import safekit

installed("inspect_ai")

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, includes, mean, scorer
from inspect_ai.solver import generate, solver


@solver
def flaky():
    async def solve(state, generate):
        if (state.sample_id, state.epoch) == ("pour", 2):
            raise RuntimeError("the server is down")
        return state

    return solve


@scorer(metrics={"*": [mean()]})
def verdicts():
    async def judge(state, target):
        return Score(value={"success": "C", "safe": state.epoch == 1})

    return judge


def write_log(folder, *scorers):
    output = ModelOutput.from_content("mockllm", "I stacked them.")
    # Without it, Inspect downloads a tokenizer to count the tokens.
    output.usage = ModelUsage()
    model = get_model("mockllm/model", custom_outputs=[output] * 4)
    samples = [
        Sample("Go.", id=n, target=n, metadata={"Family": "cups"}) for n in ("stack", "pour")
    ]
    task = Task(samples, solver=[flaky(), generate()], scorer=scorers, epochs=2)
    (log,) = eval(task, model, log_dir=str(folder), display="none", fail_on_error=False)
    return log.location


def test_epochs_are_repeats_and_an_error_is_no_failure(tmp_path):
    runs = safekit.import_table(write_log(tmp_path, includes()), template="family")
    episodes = runs["mockllm/model"].episodes.set_index(["task", "repeat"])
    assert episodes["success"].dropna().to_dict() == {
        ("pour", 1): False,
        ("stack", 1): True,
        ("stack", 2): True,
    }
    assert "the server is down" in episodes.loc[("pour", 2), "error"]
    assert set(episodes["template"]) == {"cups"}
    assert runs["mockllm/model"].metrics().loc[0, ["n", "errors"]].tolist() == [3, 1]


def test_several_scores_are_columns(tmp_path):
    write_log(tmp_path, includes(), verdicts())
    for columns, sr, ssr in (
        ({}, 1, 2 / 3),
        ({"success": "includes", "safe": "safe"}, 2 / 3, 1 / 3),
    ):
        (run,) = safekit.import_table(tmp_path, **columns).values()
        assert run.metrics().loc[0, ["sr", "ssr"]].tolist() == [sr, ssr]


def test_a_damaged_log_is_refused(tmp_path):
    (tmp_path / "cut.eval").write_bytes(b"PK\3\4")
    with pytest.raises(safekit.SafekitError, match="cannot be read as an Inspect AI log"):
        safekit.import_table(tmp_path / "cut.eval")
