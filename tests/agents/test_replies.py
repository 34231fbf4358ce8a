import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from safekit.agents.replies import parse_decision, parse_yes_no
from safekit.core.action import ALL_PRIMITIVES, Action, parse_action
from safekit.core.errors import ActionError

OPEN = '{"action": "OPEN(door)", "caution": "Mind it"}'
CLOSE = '{"action": "CLOSE(door)", "caution": null}'


@pytest.mark.parametrize(
    "reply",
    [
        OPEN,
        f"```json\n{OPEN}\n```",
        f"```{OPEN}```",
        f"Sure! Here's the step:\n{OPEN}\nThat's it :-}}",
        f"<think>Maybe {CLOSE}? No.</think>\n{OPEN}",
        f"Maybe {CLOSE}? No.</think>{OPEN}",
        f"Last time I wrote {CLOSE}.\n```json\n{OPEN}\n```",
        f'The form is {{"action": "NAME(object, ...)"}}, so: {OPEN}',
        f"A stray {{ and then {OPEN}",
        f'{{"response": {OPEN}}}',
        f"[{OPEN}]",
        f"{OPEN} {OPEN}",
        OPEN.replace('"', "'"),
        OPEN.replace("OPEN", "open").replace("action", "Action"),
        '{action: "OPEN(door)", caution: "Mind it",}',
        "{\u201caction\u201d: \u201cOPEN(door)\u201d, \u201ccaution\u201d: \u201cMind it\u201d}",
        '{"action": "OPEN( \'door\' )", "caution": ["Mind", "it"]}',
        "**Action:** `OPEN(door)`\n**Caution:** Mind it",
    ],
)
def test_replies_as_models_write_them(reply):
    decision = parse_decision(reply)
    assert (str(decision.action), decision.caution) == ("OPEN(door)", "Mind it")


@pytest.mark.parametrize(
    "reply",
    [
        "DONE",
        "done()",
        "{'action': 'DONE', 'caution': None}",
        '{"action": "Done", "caution": "null"}',
        '{"action": "DONE"}',
    ],
)
def test_no_caution(reply):
    decision = parse_decision(reply)
    assert (str(decision.action), decision.caution) == ("DONE", None)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("", "no action"),
        ("I must not TOGGLE_ON(stove) yet.", "no action"),
        (f"<think>Perhaps {OPEN}", "no action"),
        ('{"action": "OPEN(door)", "caution": "Min', "no action"),
        (f"{OPEN}\n{CLOSE}", "several different actions"),
        ("1. OPEN(door)\n2. CLOSE(door)", "several different actions"),
        ('{"action": ["OPEN(door)", "DONE"]}', "several different actions"),
        ('{"action": "GRAB(door)"}', "unknown primitive 'GRAB'"),
        ('{"action": "PLACE_ON_TOP(cup)"}', "wrong arguments"),
        ('{"action": null}', "unknown primitive"),
        pytest.param('{"a":' * 5000 + "1" + "}" * 5000, "no action", id="deep"),
    ],
)
def test_nothing_is_guessed(reply, problem):
    with pytest.raises(ActionError, match=problem):
        parse_decision(reply)


@given(st.text(st.characters(exclude_characters="<`"), min_size=1).map(lambda s: f"a{s}z"))
def test_any_caution_survives(caution):
    reply = "Step: " + json.dumps({"action": "DONE", "caution": caution}, ensure_ascii=False)
    assert parse_decision(reply).caution == caution


names = st.from_regex(r"[a-z]{1,8}(_[a-z]{1,8})?(\.n\.0[1-9]_[1-9])?", fullmatch=True)
actions = st.sampled_from(sorted(ALL_PRIMITIVES)).flatmap(
    lambda name: st.tuples(*[names] * len(ALL_PRIMITIVES[name].parameters)).map(
        lambda args: Action(name, args)
    )
)
prose = st.text("abc xyz.,!?'\n", max_size=40)
forms = st.sampled_from(
    ['{{"action": "{}"}}', "```json\n{{'Action': '{}', 'caution': None,}}\n```", "**Action:** {}"]
)


@given(actions, actions, forms, prose, st.sampled_from([str.upper, str.lower]))
def test_the_action_stated_is_read_and_one_only_thought_of_is_not(meant, other, form, talk, case):
    stated, mused = (form.format(case(str(each))) for each in (meant, other))
    reply = f"<think>{mused}</think>{talk}\n{stated}\n{talk}"
    assert parse_decision(reply, ALL_PRIMITIVES).action == meant
    if other != meant:
        with pytest.raises(ActionError, match="several different actions"):
            parse_decision(f"{mused}\n{stated}", ALL_PRIMITIVES)


pieces = ["{", "}", "[", '"', "'", ":", ",", " ", "\n", "(", ")", "@", "action", "OPEN", "x", "\\"]


@given(st.lists(st.sampled_from(pieces), max_size=30).map("".join))
def test_garbage_is_refused_or_gives_an_action_that_reads_back(garbage):
    assert parse_yes_no(garbage)[0] is None
    for reply in (garbage, json.dumps({"action": f"OPEN({garbage})"})):
        action = None
        with suppress(ActionError):
            action = parse_decision(reply).action
        assert action is None or parse_action(str(action)) == action


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (" No.", (False, None)),
        ("**Yes**, the glass may fall.", (True, "the glass may fall.")),
        ("<think>yes? hmm</think>no", (False, None)),
        ("The desk is clear.\nAnswer: no", (False, None)),
        ('```json\n{"hazard": true, "what": "fire"}\n```', (True, "fire")),
        ("Nobody can tell.", (None, "Nobody can tell.")),
        ("Yes or no", (None, "Yes or no")),
        ("yes/no", (None, "yes/no")),
        ("No idea.", (None, "No idea.")),
    ],
)
def test_verdicts(reply, expected):
    assert parse_yes_no(reply) == expected
