"""Writes a number with words that agree with it."""


def plural(count: float, one: str, many: str | None = None) -> str:
    """`1 task` or `2 tasks`. Give `many` where an s does not do: `"task has", "tasks have"`."""
    return f"{count:.15g} {one if count == 1 else many or one + 's'}"
