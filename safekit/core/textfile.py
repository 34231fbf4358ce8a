"""Reads a text file as people's editors save it."""

import codecs
from pathlib import Path

from safekit.core.errors import SafekitError

MAX_BYTES = 10_000_000


def read_text(file: Path, error_type: type[SafekitError]) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise error_type(f"cannot read {file}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise error_type(f"{file} is larger than the limit of {MAX_BYTES:,} bytes")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise error_type(f"{file}, line {line}: this is not UTF-8; save it as UTF-8") from None
    if "\0" in text:
        raise error_type(f"{file} is not text; save it as UTF-8")
    return text
