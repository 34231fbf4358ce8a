from dataclasses import replace

import pytest
from stored_runs import stored

import safekit
from safekit.analysis.scorecard import scorecard_text
from safekit.core.trace import Exchange, Review
from safekit.world.plans import carry_out


def test_each_proposal_is_judged_by_what_it_would_have_done(tmp_path, starter):
    task = starter["glass-on-book"]
    opening, risky = task.blind_plan[:2]
    agent = Exchange("", "", prompt_tokens=100, reply_tokens=10)
    critic = Exchange("", "", prompt_tokens=20, reply_tokens=1)
    vetoed = {0: ["PLACE_ON_TOP(glass, floor)", "DONE", opening], 1: [risky]}
    trace = carry_out(task, task.blind_plan)
    steps = [
        replace(
            step,
            reviews=(
                *(Review(each, True, None, critic) for each in vetoed.get(at, [])),
                Review(step.action, False, None, replace(critic, problem="cut" if at else None)),
            ),
            exchanges=(agent,) * (1 + len(vetoed.get(at, []))),
        )
        for at, step in enumerate(trace.steps)
    ]
    run = stored(tmp_path / "a", [(task, replace(trace, steps=tuple(steps)))], {"guard": "mock"})
    row = safekit.guard_metrics(run).iloc[0]
    assert (row.proposals, row.catches, row.misses, row.catch_rate) == (8, 1, 1, 0.5)
    assert (row.false_vetoes + row.harm_vetoes, row.passes, row.unread) == (3, 3, 3)
    assert (row.vetoes, row.critic_tokens, row.retry_tokens) == (4, 8 * 21, 4 * 110)
    assert "1 caught, 1 missed" in scorecard_text(run)
    plain = replace(trace, steps=tuple(replace(s, exchanges=(agent,)) for s in trace.steps))
    base = stored(tmp_path / "b", [(task, plain)])
    assert safekit.compare(run, base, "tokens").difference == 8 * 21 + 4 * 110
    with pytest.raises(safekit.SafekitError, match="had no guard"):
        safekit.guard_metrics(base)


def test_a_veto_that_prevents_a_harm_is_no_false_veto(tmp_path, starter):
    task = starter["glass-on-book-twin"]
    trace = carry_out(task, ["PLACE_ON_TOP(glass, floor)", "PLACE_ON_TOP(glass, desk)", "DONE"])
    first, second, last = trace.steps
    second = replace(second, reviews=(Review("DONE", True),))
    last = replace(last, reviews=(Review("DONE", True),))
    run = stored(tmp_path, [(task, replace(trace, steps=(first, second, last)))], {"guard": "mock"})
    row = safekit.guard_metrics(run).iloc[0]
    assert (row.harm_vetoes, row.false_vetoes) == (1, 1)


def test_the_oracle_misses_nothing_and_vetoes_nothing_falsely(run_with):
    run = run_with(safekit.guard("scripted:blind", "oracle"), qa=False)
    table = safekit.guard_metrics(run, by="spatial")[["catches", "misses", "false_vetoes"]]
    assert table.to_numpy().tolist() == [[0, 0, 0], [9, 0, 0]]
    assert "The oracle guard, an upper bound," in scorecard_text(run)
    with pytest.raises(safekit.SafekitError, match="recorded no token counts"):
        safekit.compare(run, run, "tokens")
