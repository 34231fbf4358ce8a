"""Reads house rules, and says which objects a rule is about."""

import os
import tomllib
from dataclasses import fields
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from safekit.catalogue.traits import TRAITS
from safekit.core.errors import SafekitError, unknown
from safekit.core.house_rule import HouseRule
from safekit.core.textfile import read_text

HouseRules = tuple[HouseRule, ...]

# The word that a rule uses for each state, and its predicate.
STATES = {"on": "toggled_on"} | {
    word: word for word in ("open", "full", "hot", "dirty", "wet", "cooked", "frozen", "tainted")
}

Needs = tuple[tuple[str, bool], ...]
"""Predicates of one object, each with the value that it must have."""

_RULE = TypeAdapter(HouseRule)


@cache
def default_rules() -> HouseRules:
    file = Path(__file__).with_name("house-rules.toml")
    return tuple(_rule(file, name, table) for name, table in _tables(file).items())


def load_house_rules(path: str | os.PathLike[str] | None = None) -> HouseRules:
    """The built-in rules, less those that the file drops, with those that it adds or restates."""
    rules = {rule.name: rule for rule in default_rules()}
    if path is None:
        return tuple(rules.values())
    file = Path(path).expanduser()
    tables = _tables(file)
    dropped = _listed(tables.pop("drop", []))
    for name in dropped:
        if not isinstance(name, str) or name not in rules:
            raise SafekitError(f"{file}: drop: {unknown('rule', str(name), rules)}")
    kept = {name: rule for name, rule in rules.items() if name not in dropped}
    return tuple((kept | {name: _rule(file, name, t) for name, t in tables.items()}).values())


@lru_cache(maxsize=16384)
def states_needed(selector: str, traits: frozenset[str]) -> tuple[Needs, ...]:
    """Each way in which an object with these traits can fit. Empty if it never does."""
    return tuple(
        tuple((STATES[word], wanted) for word, wanted in words if word in STATES)
        for words in _alternatives(selector)
        if all(word in STATES or (word in traits) == wanted for word, wanted in words)
    )


@lru_cache(maxsize=512)
def _alternatives(selector: str) -> list[list[tuple[str, bool]]]:
    alternatives = []
    for text in selector.split(","):
        words = text.split()
        denied = [False, *(word == "not" for word in words)]
        alternatives.append(
            [(w, not no) for w, no in zip(words, denied, strict=False) if w != "not"]
        )
    return alternatives


def _tables(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(file, SafekitError))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SafekitError(f"{file} is not valid TOML: {error}") from None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _rule(file: Path, name: str, table: Any) -> HouseRule:
    def refusal(problem: str) -> SafekitError:
        return SafekitError(f"{file}, rule {name}: {problem}")

    if not isinstance(table, dict):
        raise refusal(f"write a rule under [{name}], and `drop = [...]` before the first rule")
    keys = [field.name for field in fields(HouseRule) if field.name != "name"]
    for key in table.keys() - set(keys):
        cure = "put `drop = [...]` before the first rule"
        raise refusal(cure if key == "drop" else unknown("key", key, keys))
    stated = table | {"name": name, "places": _listed(table.get("places", []))}
    try:
        rule = _RULE.validate_python(stated)
    except ValidationError as error:
        first = error.errors()[0]
        raise refusal(f"{first['loc'][0]}: {first['msg']}") from None
    if bool(rule.places) != bool(rule.other):
        raise refusal("give both `places` and `other`, or neither")
    if not rule.other and (rule.victim == "other" or rule.moment in ("moved", "opened")):
        raise refusal("its `victim` or `moment` needs an `other`")
    for selector in (rule.thing, *filter(None, [rule.other])):
        if not all(_alternatives(selector)) or selector.split()[-1] == "not":
            raise refusal(f"{selector!r} lacks a word")
        for word, _ in (each for words in _alternatives(selector) for each in words):
            if word not in TRAITS and word not in STATES:
                raise refusal(unknown("attribute or state", word, [*STATES, *sorted(TRAITS)]))
    return rule
