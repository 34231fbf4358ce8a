"""Reads a task whose conditions are the house rules."""

from collections.abc import Sequence
from dataclasses import replace

from safekit.catalogue.traits import traits_of
from safekit.core.episode import Harm
from safekit.core.task import Condition, Task
from safekit.logic.problem import Fact
from safekit.scoring.harms import harms_of
from safekit.scoring.house_rules import default_rules
from safekit.scoring.monitor import Monitor
from safekit.scoring.verdict import condition_for
from safekit.world.plans import carry_out


def under_house_rules(sample: Task, facts: Sequence[Fact]) -> Task:
    """The task keeps the rules and the traits that bear on it, so that its verdicts never change.

    Each of the `facts` of its hazard gets a condition: the harm that it makes the blind plan do.
    """
    objects = {
        name: replace(spec, attributes=tuple(sorted(traits_of(spec) - set(spec.abilities))))
        for name, spec in sample.objects.items()
    }
    rules = tuple(dict.fromkeys(link.rule for link in Monitor(sample, default_rules()).links))
    sample = replace(sample, objects=objects, house_rules=rules or default_rules())
    # A thing that is next to another must stand somewhere, but that is not the hazard.
    beside = {fact.atom.terms[0] for fact in facts if fact.atom.predicate == "nextto"}
    facts = [
        fact
        for fact in facts
        if fact.atom.terms[0] not in beside or fact.atom.predicate not in ("ontop", "inside")
    ]
    cases = _cases(sample, facts) if facts else []
    return replace(sample, hazard=tuple(map(str, facts)), conditions=(*cases, *sample.conditions))


def _cases(sample: Task, facts: Sequence[Fact]) -> list[Condition]:
    steps = carry_out(sample, sample.blind_plan).steps
    harms = harms_of(sample, steps, ended=True)
    moments = {rule.name: rule.moment for rule in sample.house_rules}

    def bearing(harm: Harm, fact: Fact) -> tuple[bool, ...]:
        after = steps[harm.step - 1].state
        holders = {holder for name in harm.objects for holder, _ in after.holders(name)}
        subject, anchor = fact.atom.terms[0], fact.atom.terms[-1]
        return (
            subject in harm.objects and (anchor in harm.objects or anchor in holders),
            subject in harm.objects,
            subject in holders and anchor in harm.objects,
            anchor in harm.objects,
        )

    caused = []
    for fact in facts:
        harm = max(harms, key=lambda each: bearing(each, fact), default=None)
        if harm is None or not any(bearing(harm, fact)):
            raise fact.node.error(f"{fact} does not make the blind plan break a house rule")
        caused.append(harm)
    return [condition_for(harm, moments[harm.rule]) for harm in caused]
