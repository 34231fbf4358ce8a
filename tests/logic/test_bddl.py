from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from safekit.core.errors import TaskError
from safekit.logic.evaluate import evaluate
from safekit.logic.parser import parse_formula
from safekit.logic.problem import build_problem
from safekit.logic.sexpr import read_expression
from safekit.logic.wording import in_words

KINDS = {"a1": "apple", "a2": "apple", "a3": "apple", "b1": "bowl", "b2": "bowl"}
PAIRS = "(?a - apple) (?b - bowl) (inside ?a ?b))"


def truth(formula, facts):
    return evaluate(
        parse_formula(formula), KINDS, lambda name, args: " ".join((name, *args)) in facts
    )


@pytest.mark.parametrize(
    ("formula", "facts", "expected"),
    [
        ("(and (hot a1) (hot a2))", ["hot a1"], False),
        ("(and (hot a1) (not (hot a2)))", ["hot a1"], True),
        ("(or (hot a2) (hot ?a1))", ["hot a1"], True),
        ("(or (hot a2) (hot a3))", ["hot a1"], False),
        ("(imply (hot a1) (hot a2))", [], True),
        ("(imply (hot a1) (hot a2))", ["hot a1"], False),
        ("(forall (?b - bowl) (hot ?b))", ["hot b1"], False),
        ("(forall (?b - bowl) (hot ?b))", ["hot b1", "hot b2"], True),
        ("(exists (?b - bowl) (hot ?b))", ["hot a1"], False),
        ("(exists (?b - bowl) (hot ?b))", ["hot b2"], True),
        ("(forn (2) (?a - apple) (hot ?a))", ["hot a1", "hot a3"], True),
        ("(forn (2) (?a - apple) (hot ?a))", ["hot a1", "hot a2", "hot a3"], False),
        (f"(forpairs {PAIRS}", ["inside a1 b1", "inside a3 b2"], True),
        (f"(forpairs {PAIRS}", ["inside a1 b1", "inside a2 b1"], False),
        (f"(fornpairs (1) {PAIRS}", ["inside a1 b1"], True),
        (f"(fornpairs (2) {PAIRS}", ["inside a1 b1", "inside a1 b2"], False),
    ],
)
def test_connectives_and_quantifiers(formula, facts, expected):
    assert truth(formula, facts) is expected


@given(st.sets(st.sampled_from([f"inside a{a} b{b}" for a in "123" for b in "12"])))
def test_forpairs_agrees_with_trying_every_pairing(facts):
    pairings = permutations("123", 2)
    expected = any({f"inside a{x} b1", f"inside a{y} b2"} <= facts for x, y in pairings)
    assert truth(f"(forpairs {PAIRS}", facts) is expected


formulas = st.recursive(
    st.sampled_from(["(hot a1)", "(inside a1 b1)"]),
    lambda inner: st.one_of(
        st.builds("(not {})".format, inner),
        st.builds("({} {} {})".format, st.sampled_from(["and", "or", "imply"]), inner, inner),
        st.builds("(forn (2) (?x - apple) (and (hot ?x) {}))".format, inner),
    ),
    max_leaves=8,
)


@given(formulas)
def test_a_formula_prints_as_it_was_written(text):
    assert str(parse_formula(text)) == text


@given(formulas, st.data())
def test_a_missing_bracket_is_never_passed_over(text, data):
    at = data.draw(st.sampled_from([i for i, char in enumerate(text) if char in "()"]))
    with pytest.raises(TaskError, match=r"line 1, column \d+"):
        parse_formula(text[:at] + " " + text[at + 1 :])


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("(hto a1)", "line 4, column 8: unknown predicate 'hto'"),
        ("(hot a9)", "line 4, column 13: unknown object 'a9'"),
        ("(hot a1 a1)", "line 4, column 8: 'hot' takes 1 object"),
        ("(not (hot a1) (hot a1))", "line 4, column 8: 'not' takes 1"),
        ("(hot a1) (hot a1)", "line 4, column 17: :goal takes exactly one"),
        ("(forall (?x - aple) (hot ?x))", "line 4, column 16: no object is of the kind 'aple'"),
        ("(forn (two) (?x - apple) (hot ?x))", "line 4, column 14: expected a count"),
        ("(and)", "line 4, column 8: 'and' takes at least 1"),
        ("(not " * 100, "nested more than 64 deep"),
    ],
)
def test_errors_give_line_and_column(goal, message):
    text = f"(define (problem p)\n(:objects a1 - apple)\n(:init)\n(:goal {goal}))"
    with pytest.raises(TaskError) as error:
        build_problem(read_expression(text, "p.bddl"), {"hot": 1})
    assert message in str(error.value)


def test_negation_reads_naturally():
    formula = parse_formula("(not (or (nextto bath_towel.n.01_1 stove) (toggled_on lamp_2)))")
    assert in_words(formula) == (
        "the bath towel is not next to the stove and the lamp 2 is not switched on"
    )
