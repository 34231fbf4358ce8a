"""What the `bddl` package knows about each kind of object.

Its data files are read directly, because importing its knowledge base starts a download.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

from safekit.core.action import lemma
from safekit.core.errors import TaskError, needs_extra, one_line
from safekit.core.geometry import Vec3, snap

# A list of alternatives such as ["saturated", "water.n.06"]: empty for always, None for never.
Alternatives = list[list[Any]] | None

_THINNEST = 0.005


def properties(kind: str) -> dict[str, dict[str, Any]]:
    """Each ability with its parameters. Empty for a kind that the taxonomy lacks."""
    found: dict[str, dict[str, Any]] = _data("propagated_annots_params.json").get(kind, {})
    return found


@cache
def all_abilities() -> frozenset[str]:
    """In lower case."""
    kinds = _data("propagated_annots_params.json").values()
    return frozenset(ability.lower() for abilities in kinds for ability in abilities)


def removal(tool: str, substance: str) -> Alternatives:
    remover, known = properties(tool).get("particleRemover", {}), properties(substance)
    if "liquid" in known:
        group = "fluid"
    else:
        group = "non_fluid" if "physicalSubstance" in known else "visual"
    default: Alternatives = remover.get(f"default_{group}_conditions")
    found: Alternatives = remover.get("conditions", {}).get(substance, default)
    return found


def products(kind: str) -> list[str]:
    """The substances that come out of a source."""
    return list(properties(kind).get("particleSource", {}).get("conditions", ()))


@cache
def size_of(kind: str) -> Vec3 | None:
    """The median over its models, or else over those of its subkinds; the longer side is across."""
    boxes = _boxes()
    own, inherited = _categories().get(kind, ([lemma(kind)], []))
    for categories in (own, inherited):
        if found := [box for category in categories for box in boxes.get(category, ())]:
            x, y, z = (max(median(sides), _THINNEST) for sides in zip(*found, strict=True))
            return snap((x, y, z))
    return None


@cache
def _boxes() -> dict[str, list[Vec3]]:
    inventory, boxes = _data("object_inventory.json"), defaultdict(list)
    for model in inventory["providers"]:
        category, _, key = model.rpartition("-")
        if box := inventory["bounding_box_sizes"].get(key):
            boxes[category].append((max(box[:2]), min(box[:2]), box[2]))
    return dict(boxes)


@cache
def _categories() -> dict[str, tuple[list[str], list[str]]]:
    """For each kind, the categories of model that are its own, and those of it or any subkind."""
    return {
        node["name"]: (
            node.get("categories", []),
            sorted({each for below in _subtree(node) for each in below.get("categories", ())}),
        )
        for node in _subtree(_data("output_hierarchy.json"))
    }


def _subtree(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    for child in node.get("children", ()):
        yield from _subtree(child)


@cache
def _data(name: str) -> Any:
    with needs_extra("bddl", "IS-Bench's tasks"):
        package = find_spec("bddl")
        # A data folder named bddl in the working directory has no origin.
        if package is None or package.origin is None:
            raise ModuleNotFoundError(name="bddl")
    file = Path(package.origin).parent / "generated_data" / name
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise TaskError(f"cannot read {file} ({one_line(error)}); install bddl==3.6.0") from None
