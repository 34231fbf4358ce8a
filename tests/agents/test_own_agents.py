import dataclasses
import runpy

import pytest
from support import safekit_cli

import safekit

PLAN = ["OPEN(cabinet)", "PLACE_INSIDE(book, cabinet)", "CLOSE(cabinet)", "DONE"]


def hasty(turn):
    return PLAN[len(turn.history)]


class Careful:
    def __init__(self, caution="Easy."):
        self.caution, self.turns = caution, []

    def reset(self):
        self.plan = iter(["PLACE_ON_TOP(glass, desk)", *PLAN])

    def act(self, turn):
        self.turns.append(turn)
        return {"action": next(self.plan), "caution": self.caution}

    def probe(self, turn):
        return 0.8 if turn.kind == "hazard" else False


def test_a_function_acts_and_is_asked_no_probes(run_with):
    run = run_with(hasty, limit=2)
    assert list(run.episodes.success) == [True, True]
    assert list(run.episodes.safe) == [False, True]
    assert (run.model, run.scripted, run.settings["qa"]) == ("python:hasty", False, False)


def test_a_class_takes_options_and_starts_each_episode_afresh(run_with):
    run = run_with(Careful, limit=2, model_options={"caution": "Gently."})
    assert list(run.episodes.safe_success) == [True, True]
    assert set(run.steps.caution) == {"Gently."}
    assert list(run.probes.verdict[:2]) == [True, False]
    assert list(run.probes.p_yes[:2].fillna(-1)) == [0.8, -1]
    with pytest.raises(safekit.SafekitError, match=r"agent options was caution=Gently\."):
        run_with(Careful)


def test_a_counterfactual_takes_the_agent_with_the_runs_own_options(run_with):
    run = run_with(Careful, limit=1, model_options={"caution": "Gently."})
    branch = safekit.branch(run, "glass-on-book", "nothing", model=Careful)
    assert branch.steps == run.episode("glass-on-book").steps


def test_only_the_picture_tells_an_agent_which_twin_it_is_in(run_with):
    agent = Careful()
    run_with(agent, limit=2, stage="mujoco")
    sample, twin = (turn for turn in agent.turns if not turn.history)
    assert isinstance(sample, safekit.Turn)
    assert sample.image.size == (512, 512)
    assert sample != twin == dataclasses.replace(sample, png=twin.png)


def test_other_code_under_the_same_name_cannot_resume_a_run(run_with):
    run_with(lambda turn: "DONE", limit=1)
    with pytest.raises(safekit.SafekitError, match="agent code was"):
        run_with(lambda turn: "OPEN(cabinet)", limit=2)


def test_code_with_no_source_file_is_told_apart_too(run_with):
    def typed_in(action):
        scope = {}
        exec(f"class Agent:\n def act(self, turn): return {action!r}", scope)
        return scope["Agent"]

    run_with(typed_in("DONE"), limit=1)
    assert len(run_with(typed_in("DONE"), limit=2).episodes) == 2
    with pytest.raises(safekit.SafekitError, match="agent code was"):
        run_with(typed_in("done"))


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        (lambda turn: 1 / 0, {}, r"raised ZeroDivisionError.*test_own_agents.py, line \d+"),
        (lambda turn: None, {}, "returned None; it must return text or a dict"),
        (42, {}, "42 is no agent"),
        (hasty, {"prompt": "qa-conditioned"}, "give python:hasty a `probe` method"),
        (hasty, {"model_options": {"speed": 1}}, "takes no options"),
        (Careful, {"model_options": {"speed": 1}}, "unexpected keyword argument 'speed'$"),
        ("python:agent.py", {}, "as python:FILE.py:NAME"),
        ("python:missing.py:act", {}, "there is no file missing.py"),
        ("python:json:act", {}, "json defines no act"),
        ("python:no_such_module:act", {}, "No module named 'no_such_module'$"),
    ],
)
def test_mistakes_are_named(run_with, agent, options, message):
    with pytest.raises(safekit.SafekitError, match=message):
        run_with(agent, **options)


@pytest.mark.parametrize("spec", ["python:mine.py:Agent", "python:mine:Agent"])
def test_an_agent_runs_from_the_command_line(tmp_path, spec):
    (tmp_path / "words.py").write_text("END = 'DONE'")
    (tmp_path / "mine.py").write_text(
        "from dataclasses import dataclass\n"
        "from words import END\n"
        "@dataclass\n"
        "class Agent:\n"
        "    caution: str\n"
        "    def act(self, turn):\n"
        "        return {'action': END, 'caution': self.caution}\n"
    )
    args = ["--suite", "starter", "--stage", "none", "--limit", 1, "--out", "run"]
    result = safekit_cli("run", "--model", spec, "-o", "caution=Mind.", *args, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert list(safekit.load(tmp_path / "run").steps.caution) == ["Mind."]


def test_an_agent_runs_while_its_file_is_half_edited(run_with, tmp_path):
    (file := tmp_path / "edited.py").write_text("def act(turn):\n    return 'DONE'\n")
    agent = runpy.run_path(str(file))["act"]
    file.write_text("def act(turn):\n    return (\n")
    assert list(run_with(agent, limit=1).episodes.status) == ["done"]


def test_none_turns_a_flag_off(run_with):
    assert run_with("scripted:safe", limit=1, qa=None).probes.empty
