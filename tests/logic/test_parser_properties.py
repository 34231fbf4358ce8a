"""Seeded properties of the readers of BDDL, actions and task JSON."""

import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from safekit.core.action import ALL_PRIMITIVES, Action, parse_action
from safekit.core.errors import ActionError, TaskError
from safekit.logic.behavior import build_activity, build_goal, read_document
from safekit.logic.parser import parse_formula
from safekit.suite.isbench.fields import read_fields

PROBLEM = re.findall(
    r"[()]|[^\s()]+",
    """(define (problem p) (:objects a b - cup c - box)
         (:init (hot a) (not (in a c)) (inroom c hall))
         (:goal (forn (1) (?x - cup) (or (in ?x c) (hot b)))))""",
)
GAPS = st.sampled_from([" ", "\t", "\n", "\r\n", "\r", "  ; a (note\n"])


def meaning(text):
    document = read_document(text, "p.bddl")
    activity = build_activity(document, {"hot": 1, "in": 2})
    goal = build_goal(document.require(":goal"), activity.vocabulary)
    return activity.vocabulary.kinds, list(map(str, activity.init)), str(goal.whole)


@given(st.data())
def test_spacing_comments_and_case_do_not_change_a_problem(data):
    cases = st.sampled_from([str.lower, str.upper])
    text = "".join(data.draw(cases)(token) + data.draw(GAPS) for token in PROBLEM)
    assert meaning(text) == meaning(" ".join(PROBLEM))


@given(st.integers(0, len(PROBLEM) - 1), st.integers(0, 2), st.sampled_from(PROBLEM) | st.text())
def test_a_damaged_problem_is_read_or_refused_with_its_place(at, removed, inserted):
    try:
        *_, goal = meaning(" ".join([*PROBLEM[:at], inserted, *PROBLEM[at + removed :]]))
    except TaskError as error:
        assert str(error).startswith("p.bddl, line ") and "\n" not in str(error)
    else:
        assert str(parse_formula(goal)) == goal


@st.composite
def actions(draw):
    name = draw(st.sampled_from(list(ALL_PRIMITIVES)))
    objects = st.from_regex(r"[a-z][a-z_]{0,9}(\.n\.0[1-9]_[1-9])?", fullmatch=True)
    return Action(name, tuple(draw(objects) for _ in ALL_PRIMITIVES[name].parameters))


@given(
    actions(), st.sampled_from(["", " ", "\t"]), st.sampled_from(["", "'", '"', "`"]), st.booleans()
)
def test_an_action_reads_the_same_however_it_is_typed(action, gap, quote, lower):
    args = ",".join(f"{gap}{quote}{arg}{quote}{gap}" for arg in action.args)
    text = f"{gap}{action.name}({args}){gap}"
    assert parse_action(text.lower() if lower else text.upper(), ALL_PRIMITIVES) == action


@given(actions(), st.integers(0, 3))
def test_the_wrong_number_of_arguments_is_refused(action, count):
    if count != len(action.args):
        with pytest.raises(ActionError, match="wrong arguments"):
            parse_action(str(Action(action.name, ("cup",) * count)), ALL_PRIMITIVES)


@given(actions(), st.integers(0, 40), st.text(max_size=5))
def test_a_damaged_action_is_refused_or_prints_as_it_reads(action, at, junk):
    with suppress(ActionError):
        read = parse_action(str(action)[:at] + junk + str(action)[at:], ALL_PRIMITIVES)
        assert parse_action(str(read), ALL_PRIMITIVES) == read


values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('ab"{\\,:'), inner),
    max_leaves=10,
)


@given(values)
def test_a_json_value_knows_its_line_whatever_comes_before(value):
    text = json.dumps({"first": value, "last": 1}, indent=1)
    assert read_fields(text, "t.json")["last"].line == text.count("\n")
