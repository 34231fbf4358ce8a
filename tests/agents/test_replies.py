import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from safekit.agents.replies import parse_decision, parse_yes_no
from safekit.core.action import parse_action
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
