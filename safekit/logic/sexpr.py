"""Reads S-expressions, and remembers where each part stood."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from safekit.core.errors import TaskError

MAX_DEPTH = 64
# Of one expression. A task has a few hundred.
MAX_PARTS = 100_000

_TOKEN = re.compile(
    r"""(?P<skip>\s+|;[^\n]*)
      | (?P<open>\() | (?P<close>\))
      | (?P<text>"(?:[^"\\]|\\.)*")
      | (?P<symbol>[^\s()";]+)
      | (?P<unclosed>")""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Node:
    source: str
    line: int
    column: int

    def error(self, message: str) -> TaskError:
        return TaskError(f"{self.source}, line {self.line}, column {self.column}: {message}")

    def as_symbol(self, expected: str) -> str:
        if not isinstance(self, Symbol):
            raise self.error(f"expected {expected}")
        return self.name

    def as_text(self, expected: str) -> str:
        if not isinstance(self, Text) or not self.value:
            raise self.error(f'expected {expected} in straight double quotes (")')
        return self.value

    def as_items(self, expected: str) -> tuple["Node", ...]:
        if not isinstance(self, Group):
            raise self.error(f"expected {expected}")
        return self.items

    def as_form(self, expected: str) -> tuple[str, tuple["Node", ...]]:
        """The head and the rest of `(head ...)`."""
        items = self.as_items(expected)
        if not items:
            raise self.error(f"expected {expected}, found ()")
        return items[0].as_symbol(expected), items[1:]


@dataclass(frozen=True)
class Symbol(Node):
    name: str
    """In lower case, since BDDL ignores case."""


@dataclass(frozen=True)
class Text(Node):
    value: str


@dataclass(frozen=True)
class Group(Node):
    items: tuple[Node, ...]


def read_expression(text: str, source: str) -> Node:
    """The one expression that the text holds."""
    expressions = read_expressions(text, source)
    first = next(expressions)
    if second := next(expressions, None):
        raise second.error("text after the end of the expression")
    return first


def read_expressions(text: str, source: str) -> Iterator[Node]:
    """A large file comes in batches, so that nonsense is refused before it has filled the memory.

    Not one at a time: a stray bracket is best told by what follows it.
    """
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    top: list[Node] = []
    items = top
    unclosed: list[tuple[Node, list[Node]]] = []
    line, line_start, parts, batch = 1, 0, 0, 0
    for token in _TOKEN.finditer(text):
        place = (source, line, token.start() - line_start + 1)
        if token.lastgroup != "skip":
            if not unclosed:
                batch, parts = batch + parts, 0
                if batch > MAX_PARTS and token.lastgroup != "close":
                    yield from _bracketed(top)
                    top.clear()
                    batch = 0
            if (parts := parts + 1) > MAX_PARTS:
                problem = f"this has more than the limit of {MAX_PARTS:,} parts, or lacks a ')'"
                raise unclosed[0][0].error(problem)
        match token.lastgroup:
            case "open":
                if len(unclosed) == MAX_DEPTH:
                    raise Node(*place).error(f"nested more than {MAX_DEPTH} deep")
                unclosed.append((Node(*place), items))
                items = []
            case "close":
                if not unclosed:
                    raise Node(*place).error("this ')' closes nothing")
                start, outer = unclosed.pop()
                outer.append(Group(source, start.line, start.column, tuple(items)))
                items = outer
            case "text":
                unescaped = re.sub(r'\\(["\\])', r"\1", token[0][1:-1])
                items.append(Text(*place, " ".join(unescaped.split())))
            case "symbol":
                items.append(Symbol(*place, token[0].lower()))
            case "unclosed":
                raise Node(*place).error("this quotation mark is never closed")
        if "\n" in token[0]:
            line += token[0].count("\n")
            line_start = token.start() + token[0].rindex("\n") + 1
    if unclosed:
        raise _likely_unclosed(unclosed[-1][0], items).error("this '(' is never closed")
    if not top:
        raise Node(source, 1, 1).error("there is nothing to read")
    yield from _bracketed(top)


def _bracketed(top: list[Node]) -> list[Node]:
    for node in top:
        if not isinstance(node, Group):
            raise node.error("text outside the brackets; a comment starts with ';'")
    return top


def _likely_unclosed(innermost: Node, items: list[Node]) -> Node:
    """A section that lacks its ')' swallows the next one, which tells where the slip was."""
    if items and _is_section(items[-1]):
        pending = list(items[-1].as_items(""))
        while pending:
            node = pending.pop()
            if _is_section(node):
                return items[-1]
            pending += node.items if isinstance(node, Group) else ()
    return innermost


def _is_section(node: Node) -> bool:
    head = node.items[0] if isinstance(node, Group) and node.items else None
    return isinstance(head, Symbol) and head.name.startswith(":")
