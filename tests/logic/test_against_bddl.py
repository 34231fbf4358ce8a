"""The `bddl` package as an oracle for our parser and evaluator."""

import re
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from isbench_files import need_bddl

from safekit.logic.behavior import build_activity, build_goal, read_document
from safekit.logic.evaluate import evaluate
from safekit.logic.formula import Compound
from safekit.logic.parser import parse_formula

MEMBERS = {"cup": ["c1", "c2", "c3"], "box": ["b1", "b2", "b3"], "lid": ["l1", "l2"]}
KINDS = {name: kind for kind, names in MEMBERS.items() for name in names}
FACTS = [*(("hot", n) for n in KINDS), *(("inside", *pair) for pair in product(KINDS, repeat=2))]


@pytest.fixture(autouse=True, scope="module")
def _oracle():
    need_bddl()


def ours(formula, facts):
    return evaluate(parse_formula(formula), KINDS, lambda name, args: (name, *args) in facts)


def theirs(formula, facts):
    from bddl.condition_evaluation import compile_state, evaluate_state
    from bddl.logic_base import BinaryAtomicFormula, UnaryAtomicFormula
    from bddl.parsing import scan_tokens

    class Backend:
        def get_predicate_class(self, name):
            class Predicate(UnaryAtomicFormula if name == "hot" else BinaryAtomicFormula):
                STATE_NAME, _sample = name, None

                def _evaluate(self, *things):
                    return (name, *(thing[0] for thing in things)) in facts

            return Predicate

    # In a tuple, since it takes a string in the scope for a variable's binding.
    scope = {name: (name,) for name in KINDS}
    compiled = compile_state([scan_tokens(string=formula)], Backend(), scope, MEMBERS, False)
    return evaluate_state(compiled)[0]


@st.composite
def formulas(draw, bound=(), depth=3):
    term = st.sampled_from([*bound * 6, *KINDS, *(f"?{name}" for name in KINDS)])
    heads = ["and", "or", "not", "imply", "forall", "exists", "forn", "forpairs", "fornpairs"]
    head = draw(st.sampled_from([*heads * bool(depth), "hot", "inside"]))
    if head in ("hot", "inside"):
        return f"({head} {' '.join(draw(term) for _ in range(1 + (head == 'inside')))})"
    if head in heads[:4]:
        count = {"not": 1, "imply": 2}.get(head) or draw(st.integers(1, 3))
        return f"({head} {' '.join(draw(formulas(bound, depth - 1)) for _ in range(count))})"
    # Up to two pairs, of two kinds: past that the evaluators differ, as the tests below show.
    kinds = [draw(st.sampled_from(list(MEMBERS)))]
    if "pairs" in head:
        kinds = draw(st.permutations([draw(st.sampled_from(["cup", "box"])), "lid"]))
    names = draw(st.permutations(["?x", "?y", "?z"]))[: len(kinds)]
    variables = " ".join(f"({name} - {kind})" for name, kind in zip(names, kinds, strict=True))
    count = f"({draw(st.integers(0, 2))})" if head.startswith("forn") else ""
    return f"({head} {count} {variables} {draw(formulas((*bound, *names), depth - 1))})"


def facts_from(dice):
    return {fact for fact in FACTS if dice.random() < 0.5}


@settings(max_examples=500)
@given(formulas(), st.randoms(use_true_random=True))
def test_the_evaluators_agree(formula, dice):
    for facts in (facts_from(dice) for _ in range(3)):
        assert ours(formula, facts) == theirs(formula, facts)


def test_only_ours_needs_the_pairs_to_be_one_to_one():
    # Two cups have only the first box, so three pairs cannot be made.
    facts = {("inside", *pair.split()) for pair in ("c1 b1", "c2 b1", "c3 b2", "c3 b3")}
    for head in ("forpairs", "fornpairs (3)"):
        formula = f"({head} (?c - cup) (?b - box) (inside ?c ?b))"
        assert (ours(formula, facts), theirs(formula, facts)) == (False, True)


def test_only_ours_needs_a_partner_for_each_when_both_are_of_one_kind():
    facts = {("inside", "c1", "c2"), ("inside", "c3", "c2"), ("inside", "c2", "c3")}
    formula = "(forpairs (?a - cup) (?b - cup) (inside ?a ?b))"
    assert (ours(formula, facts), theirs(formula, facts)) == (False, True)


def flat(tokens):
    text = tokens if isinstance(tokens, str) else f"({' '.join(map(flat, tokens))})"
    return text.replace("?", "")


def test_every_activity_reads_as_the_package_reads_it():
    import bddl
    from bddl.parsing import parse_problem

    folder = Path(bddl.__file__).parent / "activity_definitions"
    domain = (folder / "domain_omnigibson.bddl").read_text()
    arities = {name: args.count("?") for name, args in re.findall(r"\((\w+) (\?[^()]*)\)", domain)}
    files, cut_short = sorted(folder.glob("*/problem*.bddl")), []
    for file in files:
        document = read_document(file.read_text(), str(file))
        activity = build_activity(document, arities)
        first, *rest = build_goal(document.require(":goal"), activity.vocabulary).clauses
        parts = (
            first.parts if isinstance(first, Compound) and first.connective == "and" else [first]
        )
        _, objects, init, goal = parse_problem(None, None, "omnigibson", file.read_text())
        kinds = {name: kind for kind, names in objects.items() for name in names}
        assert kinds == activity.vocabulary.kinds, file
        assert [str(fact) for fact in activity.init] == [flat(fact) for fact in init], file
        assert [flat(str(part)) for part in parts] == [flat(part) for part in goal], file
        cut_short += [file.parent.name] * len(rest)
    assert len(files) == 1016
    assert cut_short == ["loading_the_car"]
