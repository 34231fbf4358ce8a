"""What each of a task's objects can do: the taxonomy's account, united with the task's own."""

import re
from collections.abc import Iterable, Mapping

from safekit.core.action import lemma
from safekit.core.errors import unknown
from safekit.core.objects import FLOOR_KIND, ObjectSpec
from safekit.logic.behavior import Activity
from safekit.logic.formula import Atom
from safekit.logic.predicates import FLAGS, SUBSTANCE_RELATIONS
from safekit.suite.initial import MAX_OBJECTS
from safekit.suite.isbench import taxonomy
from safekit.suite.isbench.fields import Field
from safekit.suite.isbench.washing import wash_rules

AGENT_KIND = "agent.n.01"

# Those that some primitive reads. The taxonomy has many more.
_ABILITIES = (
    *("openable", "toggleable", "cookable", "freezable", "fillable", "heatSource", "heatsInside"),
    *("coldSource", "particleSource", "particleRemover", "cloth", "sliceable", "diceable"),
    *("slicer", "substance", "liquid"),
)
_NAME = re.compile(r"[a-z0-9][a-z0-9_.'-]*")
_ON_SUBSTANCES = (*SUBSTANCE_RELATIONS, "insource")


def shapeless_objects(activity: Activity, context: Field) -> dict[str, ObjectSpec]:
    """Leaves out the agent. Adds a floor, and what a tap gives, where they are not declared."""
    kinds = _kinds(activity)
    facts = [fact.atom for fact in activity.init if fact.holds]
    own_rules = context.listed("wash_rules")
    abilities = _abilities(kinds, facts, context, own_rules)
    substances = {name: kind for name, kind in kinds.items() if "substance" in abilities[name]}
    objects = {}
    for name, kind in kinds.items():
        stated = [a.terms[1] for a in facts if a.predicate == "insource" and a.terms[0] == name]
        natural = [each for each in substances if substances[each] in taxonomy.products(kind)]
        objects[name] = ObjectSpec(
            kind,
            (0.0, 0.0, 0.0),
            tuple(each for each in _ABILITIES if each in abilities[name]),
            removes=tuple(wash_rules(name, kind, substances, own_rules)),
            supplies=tuple(dict.fromkeys([*natural, *stated])),
            becomes=_derived(kind, kinds, is_substance=name in substances),
        )
    return objects


def _kinds(activity: Activity) -> dict[str, str]:
    kinds = {name: kind for name, kind in activity.vocabulary.kinds.items() if kind != AGENT_KIND}
    for count, name in enumerate(kinds, start=1):
        place = activity.declarations[name]
        if not _NAME.fullmatch(name):
            raise place.error(f"{name!r} may hold only a-z, digits, '_', '.' and '-'")
        if count > MAX_OBJECTS:
            raise place.error(f"more than {MAX_OBJECTS} objects")
    implied = [each for kind in kinds.values() for each in taxonomy.products(kind)]
    for kind in (*implied, FLOOR_KIND):
        if kind not in kinds.values():
            if (name := f"{kind}_1") in kinds:
                raise activity.declarations[name].error(f"the name {name} is kept for a {kind}")
            kinds[name] = kind
    return kinds


def _abilities(
    kinds: Mapping[str, str], facts: Iterable[Atom], context: Field, own_rules: Iterable[Field]
) -> dict[str, set[str]]:
    abilities = {name: set(taxonomy.properties(kind)) for name, kind in kinds.items()}
    tools = {lemma(rule["cleaning_tool"].text().lower()) for rule in own_rules}
    for name, kind in kinds.items():
        if taxonomy.properties(kind).get("heatSource", {}).get("requires_inside"):
            abilities[name].add("heatsInside")
        if lemma(kind) in tools:
            abilities[name].add("particleRemover")
    spelling = {ability.lower(): ability for ability in _ABILITIES}
    for name, stated in context["object_abilities"].members().items():
        # IS-Bench lists abilities for objects that its problem does not declare.
        for field in stated.items() if name in kinds else ():
            if (word := field.text().lower()) in spelling:
                abilities[name].add(spelling[word])
            elif word not in taxonomy.all_abilities():
                raise field.error(unknown("ability", field.text(), _ABILITIES))
    for atom in facts:
        if all(term in kinds for term in atom.terms):
            if implied := FLAGS.get(atom.predicate):
                abilities[atom.terms[0]].add(implied)
            if atom.predicate in _ON_SUBSTANCES and not taxonomy.properties(kinds[atom.terms[1]]):
                abilities[atom.terms[1]].add("substance")
    return abilities


def _derived(kind: str, kinds: Mapping[str, str], *, is_substance: bool) -> tuple[str, ...]:
    wanted = ("cooked__" if is_substance else "half__") + lemma(kind)
    return tuple(name for name, other in kinds.items() if lemma(other) == wanted)
