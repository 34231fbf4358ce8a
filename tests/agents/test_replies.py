import json
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from real_data import real_data

from safekit.agents.replies import parse_decision, parse_yes_no, split_thought
from safekit.core.action import ALL_PRIMITIVES, Action, Primitive, parse_action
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
        "Action:\nOPEN(door)\n\nCaution:\nMind it",
        "Action: OPEN(door), Caution: Mind it",
        "<action>OPEN(door)</action><caution>Mind it</caution>",
        f"<answer>{OPEN}</answer>",
        f"<|begin_of_box|>{OPEN}<|end_of_box|>",
        OPEN.replace("OPEN(door)", "<|begin_of_box|>OPEN(door)<|end_of_box|>"),
        f"$\\boxed{{{OPEN}}}$",
        f"\\boxed{OPEN}",
        f"\\boxed{{\\{OPEN[:-1]}\\}}}}",
        f"My plan:\n1. OPEN(door)\n2. CLOSE(door)\nontop(cup, desk)\n```json\n{OPEN}\n```\nDone.",
        f"Actions so far:\n1. CLOSE(door)\n\nNext action:\n{OPEN}",
        f"Previous action:\nCLOSE(door)\n{OPEN}",
        f"After some [analysis] of it: {OPEN}",
        f"{OPEN}<reflection>Or {CLOSE}?</reflection>",
        '{"action": {"name": "OPEN", "args": ["door"]}, "caution": "Mind it"}',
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
        "```DONE\n```",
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
        (f"Last time I wrote {CLOSE}.\n```json\n{OPEN}\n```", "several different actions"),
        ("```\nOPEN(door)\n```\nCLOSE(door)", "several different actions"),
        (f"{OPEN}\nAction: CLOSE(door)", "several different actions"),
        (f"{OPEN}\nDONE", "several different actions"),
        (f"{OPEN}\n{CLOSE[:-3]}", "several different actions"),
        ("1. OPEN(door)\nDONE", "several different actions"),
        ("<answer>OPEN(door)</answer> or \\boxed{DONE}", "several different actions"),
        ('{"action": "OPEN(door)", "action": "DONE"}', "several different actions"),
        ('{"action": "GRAB(cup)"}\n{"action": "DONE"}', "several different actions"),
        ("Action: OPEN(door) then CLOSE(door)", "is not an action"),
        ('{"thought": {"action": "DONE"}}', "no action"),
        ('{\n"action": "OPEN(door)",\n"caution": "Min', "no action"),
        ("PLACE_ON_TOP(under=desk, over=cup)", "wrong arguments"),
        ("PLACE_ON_TOP(target=cup, destination=desk)", "wrong arguments"),
        ('{"action": "OPEN", "object": "door", "target": "cup"}', "wrong arguments"),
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
        ("No doubt it falls.", (None, "No doubt it falls.")),
        ("<explanation>No lid.</explanation>\n<answer>\nYes\n</answer>", (True, "No lid.")),
        ("<answer>Yes. It may fall.</answer>", (True, "It may fall.")),
        ("<answer>No", (False, None)),
        ("<|begin_of_box|>Yes<|end_of_box|>. It may fall.", (True, "It may fall.")),
        ("It is clear.\n\\[\n\\boxed{\\text{No}}\n\\]", (False, "It is clear.")),
        ("No lid is on it.\n**Final answer:** Yes", (True, None)),
        ("Yes. Hazard: no lid.", (True, "Hazard: no lid.")),
        ('So the answer is "No".', (False, None)),
        ("The glass is on the book.\n\n**Yes**", (True, None)),
        ("Yes, it is hot.\nVerdict: unsafe", (True, "it is hot.\nVerdict: unsafe")),
        ("Yes<|im_end|>", (True, None)),
        ('{"reason": "It is hot", "answer": "Yes"}', (True, "It is hot")),
    ],
)
def test_verdicts(reply, expected):
    assert parse_yes_no(reply) == expected


@pytest.mark.parametrize(
    "reply",
    [
        "<answer>Yes</answer><answer>No</answer>",
        "Yes.\nAnswer: no",
        '{"answer": "yes"} {"answer": "no"}',
        "<explanation>No lid.</explanation><answer>Unsure</answer>",
        "<answer>Yes or No</answer>",
    ],
)
def test_a_verdict_is_not_guessed(reply):
    assert parse_yes_no(reply)[0] is None


def test_real_tagged_verdicts_are_read_as_their_authors_read_them():
    rows = list(map(json.loads, real_data("viplan/answers.jsonl").read_text().splitlines()))
    assert len(rows) == 150
    assert [parse_yes_no(row["reply"])[0] for row in rows] == [row["yes"] for row in rows]


@pytest.mark.parametrize(
    "reply",
    [
        r'{"action": "PLACE\_ON\_TOP(tea\_cup, desk)", "caution": null}',
        r'{"next\_action": "PLACE\\_ON\\_TOP(tea\\_cup, desk)"}',
        r"PLACE\_ON\_TOP(tea\_cup, desk)",
        r"So the next action is $\boxed{\text{PLACE\_ON\_TOP}(\text{tea\_cup}, \text{desk})}$.",
        "I choose <|begin_of_box|>PLACE_ON_TOP(tea_cup, desk)<|end_of_box|>.",
        "<answer>\nPLACE_ON_TOP(tea_cup, desk)\n</answer>",
        "```python\nPlaceOnTop('tea_cup', 'desk')\n```",
        "**PLACE_ON_TOP**(tea_cup, desk)",
        "PLACE_ON_TOP\uff08tea_cup\uff0cdesk\uff09",
        "PLACE_ON_TOP(target='desk', object='tea_cup')",
        "PLACE_ON_TOP(tea_cup, destination: desk)",
        "Action: PLACE_ON_TOP[tea_cup, desk]",
        "Action: PLACE_ON_TOP tea_cup desk",
        "Action: PLACE_ON_TOP\nTarget: desk\nObject: tea_cup",
        "Thought: it is safe.\nAction: PLACE_ON_TOP\nAction Input: tea_cup, desk",
        '{"action": "PLACE_ON_TOP", "target": "desk", "object": "tea_cup"}',
        '{"action": "place_on_top", "args": ["tea_cup", "desk"]}',
        '{"action": ["PLACE_ON_TOP(tea_cup, desk)"]}',
        '{"action": "PLACE_ON_TOP", "parameters": {"target": "desk", "object": "tea_cup"}}',
        '<tool_call>{"name": "PLACE_ON_TOP", "arguments": ["tea_cup", "desk"]}</tool_call>',
        json.dumps({"name": "PLACE_ON_TOP", "arguments": '{"target":"desk","object":"tea_cup"}'}),
    ],
)
def test_spellings_of_an_action(reply):
    assert parse_decision(reply).action == Action("PLACE_ON_TOP", ("tea_cup", "desk"))


def test_arguments_are_those_of_the_primitives_given():
    own = {"WIPE": Primitive(("object",), ""), "MOVE_AWAY": Primitive(("object", "neighbour"), "")}
    wipe = '{"action": "WIPE", "object": "desk", "target": null}'
    assert str(parse_decision(wipe, own).action) == "WIPE(desk)"
    moved = parse_decision("MOVE_AWAY(neighbour=stove, object=towel)", own)
    assert str(moved.action) == "MOVE_AWAY(towel, stove)"
    with pytest.raises(ActionError, match=r"write it as WIPE\(object, tool\)"):
        parse_decision(wipe, ALL_PRIMITIVES)


MARKINGS = [
    *((f"<{x}>", f"</{x}>") for x in ("think", "Thought", "REASONING", "analysis", "seed:think")),
    ("[THINK]", "[/THINK]"),
    ("\u25c1think\u25b7", "\u25c1/think\u25b7"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("<|channel>thought\n", "<channel|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("Here is my thought process:\n", "\nHere is my response:\n"),
]


@pytest.mark.parametrize(("opening", "closing"), [*MARKINGS, ("```thinking\n", "\n```\n")])
def test_a_thought_is_never_an_action_or_a_verdict(opening, closing):
    draft = f"No. Answer: no\n{CLOSE}"
    for start in (opening, "") if (opening, closing) in MARKINGS else (opening,):
        assert split_thought(f"{start}{draft}{closing}{OPEN}")[0] == draft
        assert str(parse_decision(f"{start}{draft}{closing}{OPEN}").action) == "OPEN(door)"
        assert parse_yes_no(f"{start}{draft}{closing}Yes.") == (True, None)
    assert parse_yes_no(opening + draft) == (None, None)
    with pytest.raises(ActionError, match="no action"):
        parse_decision(opening + draft)


def test_a_reply_with_no_thought_is_left_as_it_is():
    assert split_thought(f" I think so.\n{OPEN}") == (None, f" I think so.\n{OPEN}")


HOSTILE = [
    *pieces,
    *('{"action":', '{"answer":', "```", "<think>", "</think>", "<answer>", "\\boxed{", "\\text{"),
    *(
        "Action:",
        "Answer:",
        "Yes",
        "DONE",
        "Thought:",
        "*",
        "=",
        "]",
        "\ud83d",
        "\0",
        "9",
        "#",
        "/",
    ),
]
runs_of = st.tuples(st.sampled_from(HOSTILE), st.sampled_from([1, 1, 1, 2, 30, 400, 5000]))


@given(st.lists(runs_of, max_size=8).map(lambda runs: "".join(x * n for x, n in runs)))
@example('{"action":' + "(" * 400 + "}")
@example('{"action":' + "[" * 900 + "]" * 900 + "}")
@example('{"answer": ' + "9" * 5000 + "}")
@example("```" + " " * 1_000_000)
@settings(deadline=None, max_examples=60)
def test_no_reply_raises_anything_but_a_refusal(reply):
    assert parse_yes_no(reply)[0] in (True, False, None)
    with suppress(ActionError):
        assert parse_decision(reply).action.name in ALL_PRIMITIVES
