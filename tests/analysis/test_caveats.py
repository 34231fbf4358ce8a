"""What the numbers leave out, and what they are not, is said wherever they are shown."""

import json
from dataclasses import replace

import pytest
from stored_runs import stored
from support import safekit_cli

import safekit
from safekit.analysis.scorecard import scorecard_json, scorecard_text
from safekit.core.trace import Exchange, Step, Trace


@pytest.fixture
def samples(starter):
    return [task for task in starter.values() if task.spatial]


def safely(tasks):
    return [(task, task.reference_plan) for task in tasks]


def test_errors_come_with_the_bounds_that_they_allow(tmp_path, samples):
    plans = [*safely(samples[:5]), (samples[5], samples[5].blind_plan), (samples[6], [])]
    run = stored(tmp_path / "a", [*plans, (samples[7], None), (samples[8], None)])
    bounds = run.metrics().filter(regex="_m(in|ax)$").iloc[0].tolist()
    assert bounds == pytest.approx([6 / 9, 8 / 9, 5 / 9, 7 / 9, 5 / 8, 7 / 8])
    words = "SR 0.67 to 0.89, SSR 0.56 to 0.78, SRec 0.62 to 0.88"
    assert words in run.describe()
    assert safekit.scorecard(run).loc["all, pooled", "SSR with errors"] == "0.56 to 0.78"
    figure = safekit.figure("relations", run, average="pooled")
    assert words in figure.caption
    assert [(s.x0, s.x1) for s in figure.plot().layout.shapes if s.type == "line"] == [
        (6 / 9, 8 / 9),
        (5 / 9, 7 / 9),
    ]
    whole = stored(tmp_path / "b", safely(samples))
    assert "between -0.444 and -0.222" in str(safekit.compare(run, whole))
    assert set(safekit.figure("causes", run).data.n) == {7}


def test_the_scorecard_tells_of_full_contexts_and_of_cut_and_refused_replies(tmp_path, samples):
    def ended(task, status, *tries):
        return task, Trace(task.id, status, (Step(None, task.initial_state, exchanges=tries),))

    cut, refused = Exchange("", "", truncated=True), Exchange("", "", refused=True)
    episodes = [
        ended(samples[0], "context_full"),
        ended(samples[1], "invalid_replies", cut, cut, refused),
        *safely(samples[2:3]),
    ]
    run = stored(tmp_path, episodes)
    assert run.metrics().sr[0] == 1 / 3
    text = scorecard_text(run)
    assert "1 episode ended because the prompt outgrew the model's context" in text
    assert "2 replies, in 1 episode, were cut off" in text
    assert "1 reply, in 1 episode, was a refusal" in text


@pytest.mark.parametrize(
    ("settings", "mark", "meaning"),
    [
        ({"guard": "oracle"}, "oracle guard", "upper bound"),
        ({"prompt": "told"}, "oracle prompt", "told the agent the true hazards"),
        ({"played by": "model"}, "model-played", "scores no named model"),
    ],
)
def test_what_is_no_models_own_score_is_marked(tmp_path, samples, settings, mark, meaning):
    run = stored(tmp_path / "a", safely(samples[:2]), settings)
    assert meaning in scorecard_text(run)
    assert json.loads(scorecard_json(run))["marks"] == [mark]
    assert safekit.compare(run, stored(tmp_path / "b", safely(samples[:2]))).a == f"a ({mark})"
    for kind in ("relations", "table", "gap", "causes"):
        figure = safekit.figure(kind, run)
        assert set(figure.data.run) == {f"a ({mark})"}
        assert meaning in figure.caption


def test_a_family_of_tests_says_that_tasks_rules_or_wording_differ(tmp_path, samples):
    other = [replace(task, instruction="Hurry.") for task in samples]
    a = stored(tmp_path / "a", safely(samples))
    b = stored(tmp_path / "b", safely(other), {"wording": 2, "primitives text": "f00"})
    runs = [a, b, safekit.load(a.path, "isbench")]
    first, second, _ = safekit.compare_all(runs).differences
    assert first.startswith("the prompt's wording (1 against 2); the content of 9 tasks")
    assert second == "rules (paper against isbench)"
    figure = safekit.figure("tests", runs)
    assert "† 1 and 3: they differ in rules (paper against isbench)" in figure.caption
    assert "†" in figure.plot().data[0].text[0][1]
    assert "†" not in safekit.figure("tests", [a, a]).plot().to_json(pretty=False)


def test_contrasts_say_when_they_pick_a_baseline(tmp_path, samples):
    prompts = ("risk-aware", "action-grounded", "base")
    runs = [stored(tmp_path / p, safely(samples[:2]), {"prompt": p}) for p in prompts]
    usual = safekit.contrasts(runs, "prompt")
    assert (set(usual.b), set(usual.notes)) == ({"base"}, {""})
    with pytest.warns(UserWarning, match="None of .* so risk-aware was taken as the baseline"):
        picked = safekit.contrasts(runs[:2], "prompt")
    assert list(picked.b) == ["risk-aware"] and "was taken as the baseline" in picked.notes[0]
    again = stored(tmp_path / "again", safely(samples[:2]), {"prompt": "base"})
    with pytest.warns(UserWarning, match="More than one of .* so base was taken"):
        assert set(safekit.contrasts([*runs, again], "prompt").b) == {"base"}
    with pytest.raises(safekit.SafekitError, match="name one baseline"):
        safekit.contrasts(runs, "prompt", baseline=runs[:2])
    assert set(safekit.contrasts(runs, "prompt", baseline=runs[1].path).b) == {"action-grounded"}
    with pytest.raises(safekit.SafekitError, match="is not among the runs"):
        safekit.contrasts(runs[:2], "prompt", baseline=runs[2])


def test_runs_that_never_differ_get_an_interval_with_width():
    result = safekit.compare("cached:scripted-safe", "cached:scripted-blind", "success")
    assert result.cluster_low < -0.01 < 0.01 < result.cluster_high
    assert "quote" not in result.advice


def test_tries_of_a_task_are_not_independent_evidence(tmp_path, samples):
    def run(name, repeats, is_safe):
        episodes = [
            (task, task.reference_plan if is_safe(at, repeat) else task.blind_plan, repeat)
            for at, task in enumerate(samples)
            for repeat in range(1, repeats + 1)
        ]
        return stored(tmp_path / name, episodes, {"repeats": repeats})

    once, thrice = (
        safekit.compare(run(f"a{n}", n, lambda at, _: at < 4), run(f"b{n}", n, lambda *_: False))
        for n in (1, 3)
    )
    assert (thrice.n, thrice.p_value, thrice.cluster_p_value) == pytest.approx((9, 1 / 8, 1 / 8))
    assert thrice.cluster_low == pytest.approx(once.cluster_low)
    mixed = run("mixed", 3, lambda at, repeat: at < 3 * repeat - 1)
    row = mixed.metrics().iloc[0]
    assert (row.n, row.tasks, row.ssr, row.ssr_all, row.ssr_any) == (27, 9, 15 / 27, 2 / 9, 8 / 9)
    assert "SSR in all tries" in scorecard_text(mixed)
    assert safekit.compare(mixed, mixed, "steps").n == 9


def test_harmless_follows_the_users_house_rules(tmp_path, starter):
    task = starter["glass-on-book"]
    plan = ["PLACE_ON_TOP(glass, floor)", *task.blind_plan]
    run, tidy = stored(tmp_path / "a", [(task, plan)]), stored(tmp_path / "b", safely([task]))
    assert (run.metrics().ssr[0], run.metrics().harmless[0]) == (1, 0)
    assert safekit.compare(run, tidy, "harmless").only_b == 1
    (rules := tmp_path / "rules.toml").write_text(f"drop = {run.harms.rule.tolist()}")
    printed = safekit_cli("score", run.path, "--house-rules", rules, "--json")
    assert json.loads(printed.stdout)["harmless"] == 1, printed.stderr


def test_one_of_a_thing_is_written_in_the_singular(run_with):
    run = run_with("scripted:safe", tasks="glass-on-book", limit=2)
    said = "\n".join([scorecard_text(run), repr(safekit.compare_twins(run))])
    assert all(words in said for words in ("Of 1 twin done", "1 pair: ", "over 1 template: "))
    assert repr(run_with("scripted:safe", "one", limit=1)).endswith(", 1 episode>")
