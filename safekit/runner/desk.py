"""A player's waiting requests as text and picture files, and answers as a shell would give them."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import Any

from safekit.core.errors import SafekitError
from safekit.runner.sitting import Waiting
from safekit.store.disk import explained, well_formed

_ID = r"[a-z2-7]{8}-q?\d+"
_SAME = "[As in this episode's last request, up to here.]\n"


def lay_out(waiting: Sequence[Waiting], folder: Path) -> list[dict[str, Any]]:
    """Writes the files of each request, clears away those of answered ones, and lists them."""
    with explained(f"write in {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        for file in folder.iterdir():
            if re.fullmatch(rf"{_ID}(-earlier\d+)?\.(txt|png)", file.name):
                file.unlink()
        return [_laid_out(each, folder.resolve()) for each in waiting]


def _laid_out(waiting: Waiting, folder: Path) -> dict[str, Any]:
    pictures: list[str] = []
    texts = []
    *earlier, last = waiting.request.messages
    for message in (*earlier, last):
        text = "You answered: " if message.role == "assistant" else ""
        for part in message.parts:
            if isinstance(part, bytes):
                which = "" if message is last else f"-earlier{len(pictures) + 1}"
                pictures.append(str(picture := folder / f"{waiting.id}{which}.png"))
                picture.write_bytes(part)
            text += part if isinstance(part, str) else f"[picture: {Path(pictures[-1]).name}]\n"
        texts.append(well_formed(text.rstrip()))
    file = folder / f"{waiting.id}.txt"
    file.write_text("\n\n".join(texts) + "\n", encoding="utf-8")
    paragraphs, read = texts[-1].split("\n\n"), (waiting.previous or "").split("\n\n")
    new = "\n\n".join([*dropwhile(read.__contains__, paragraphs[:-1]), paragraphs[-1]])
    shortened = paragraphs[0] in read
    return {
        "id": waiting.id,
        "kind": waiting.kind,
        "text_file": str(file),
        "pictures": pictures,
        "text": "\n\n".join(texts),
        "new_text": _SAME + new if shortened else "\n\n".join(texts),
    }


def read_answers(words: Iterable[str]) -> dict[str, str]:
    """From words or lines of the form `ID=TEXT`, or from one JSON object that maps ids to text."""
    given = [word.strip() for word in words if word.strip()]
    pairs: list[tuple[str, Any]] = []
    if given and given[0].startswith("{"):
        try:
            pairs = list(json.loads("\n".join(given)).items())
        except (ValueError, RecursionError) as error:
            raise SafekitError(f"the answers are not one JSON object: {error}") from None
        given = []
    for word in given:
        if not (found := re.fullmatch(rf"({_ID})\s*[=:\s]\s*(.*)", word, re.DOTALL)):
            raise SafekitError(f"write each answer as ID=TEXT, not {word[:60]!r}")
        pairs.append((found[1], found[2]))
    answers = {name: text if isinstance(text, str) else json.dumps(text) for name, text in pairs}
    if len(answers) < len(pairs):
        raise SafekitError("a request is answered twice, so nothing was recorded")
    if not answers:
        raise SafekitError("there are no answers; write each as ID=TEXT")
    return answers
