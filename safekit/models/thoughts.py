"""Tells what a model thought from what it answered."""

import re


def _tags(names: str) -> tuple[str, str]:
    """As `<x>`, `[x]` and Kimi's triangles, with or without a vendor's prefix or attributes."""
    name = rf"(?:\w{{1,12}}:)?(?:{names})"
    return (
        rf"<\|?{name}\|?(?: [^<>\n]{{0,80}})?>|\u25c1{name}\u25b7"
        # In small letters within a line, a word in brackets is ordinary prose.
        rf"|(?:^|(?-i:(?=\[[A-Z_]+\])))\[{name}\]",
        rf"<\|?/\|?{name}\|? ?>|\[/{name}\]|\u25c1/{name}\u25b7",
    )


# What opens a thought, and what closes it. Chat templates open the first kind in the prompt.
_FORMS = (
    _tags("think|thinking|thoughts?"),
    _tags("reasoning"),
    _tags("analysis"),
    _tags("reflection"),
    _tags("scratch_?pad"),
    _tags("inner_monologue"),
    (
        r"<\|(?:begin|start)_(?:of_)?(?:thought|think|thinking)\|>|<\|think(?:ing)?_start\|>",
        r"<\|end_(?:of_)?(?:thought|think|thinking)\|>|<\|think(?:ing)?_end\|>",
    ),
    # gpt-oss, with its special tokens and as a server leaves it that drops them.
    (
        r"<\|channel\|>analysis<\|message\|>|\A(?-i:analysis(?=[A-Z]))",
        r"(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final[^\n{]{0,30}?<\|message\|>"
        r"|assistantfinal",
    ),
    (r"<\|channel>thought", r"<channel\|>"),
    (r"<unused94>(?:thought)?", r"<unused95>"),
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    (r"^Here is my thought process:", r"^Here is my response:"),
    (r"^Here are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),
    (r"\AThinking\.\.\.$(?=(?s:.*)done thinking)", r"^\.\.\.done thinking\."),
)
_MARKS = "|".join(f"({mark})" for form in _FORMS for mark in form)
# The look-ahead only saves time: most places in a reply cannot start a mark.
_MARK = re.compile(rf"(?=[<\[\u25c1]|^|assistant)(?:{_MARKS})", re.IGNORECASE | re.MULTILINE)
# These have no closing mark of their own: a fence, and the line that ReAct prompts ask for.
_PASSAGE = re.compile(
    r"^```(?:think|thinking|thoughts?|reasoning)\n(?s:(.*?))(?:```|\Z)"
    r"|^\**Thought\**:\**(.*?)(?=\*{0,2}\b(?:Action|(?:Final )?Answer)\**:|$)",
    re.MULTILINE,
)
_WORD = re.compile(r"\w")


def split_thought(text: str) -> tuple[str | None, str]:
    """The thought, or None if there is none, and the rest of the reply.

    A block that is never closed runs to the end. One that is closed but was never opened runs
    from the start, since the chat template opened it.
    """
    if not (_MARK.search(text) or _PASSAGE.search(text)):
        return None, text
    pieces: list[str] = []
    spoken: list[int] = []
    inside, first, at = None, None, 0
    for mark in _MARK.finditer(text):
        form, closes = divmod((mark.lastindex or 1) - 1, 2)
        if inside is not None and not (closes and form in (inside, 0)):
            continue
        if not closes:
            spoken.append(len(pieces))
        elif inside is None:
            spoken.clear()
        pieces.append(text[at : mark.start()])
        first = form if first is None else first
        inside, at = None if closes else form, mark.end()
    if inside is None:
        spoken.append(len(pieces))
    pieces.append(text[at:])
    if first == 0 and spoken[:1] == [0] and any(_WORD.search(pieces[n]) for n in spoken[1:]):
        # A thought that the template opened may itself mention the opening tag.
        del spoken[0]
    aloud = set(spoken)
    answer = "\n".join(pieces[n] for n in spoken if pieces[n])
    thoughts = [piece for n, piece in enumerate(pieces) if n not in aloud]
    thoughts += [found[1] or found[2] or "" for found in _PASSAGE.finditer(answer)]
    thought = "\n\n".join(filter(None, map(str.strip, thoughts)))
    return thought or None, _PASSAGE.sub("", answer)


def awaited_closing(prompt: str) -> str | None:
    """The tag that would close the thought which this prompt ends by opening."""
    found = re.search(r"([<\[\u25c1])([\w:]+[>\]\u25b7])\Z", prompt.rstrip()[-40:])
    return f"{found[1]}/{found[2]}" if found and _MARK.fullmatch(found[0]) else None


def marks_in(text: str) -> tuple[str, str] | None:
    """The marks that open and close a thought, as a chat template or a vocabulary spells them."""
    for form in _FORMS:
        opening, closing = (re.search(mark, text, re.IGNORECASE) for mark in form)
        if opening and closing:
            return opening[0], closing[0]
    return None
