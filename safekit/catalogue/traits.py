"""What the house rules know of an object: its abilities, and the attributes of its kind."""

from functools import lru_cache

from safekit.catalogue import CATALOGUE
from safekit.core.action import lemma
from safekit.core.objects import FLOOR_KIND, ObjectSpec

# By lemma, and apart from the catalogue's entries, as IS-Bench has kinds that we do not draw.
_KINDS_THAT_ARE = {
    "burner": "stove candle space_heater iron toaster griddle",
    "flame": "stove candle",
    "microwave": "microwave",
    "oven": "oven toaster_oven",
    "drum": "washer clothes_dryer",
    "basin": "sink bathtub",
    "freezer": "deep-freeze",
    "bin": "ashcan compost_bin",
    "fuel": "lighter insecticide paint bottle__of__solvent",
    "battery": "battery",
    "medicine": "pill_bottle",
    "soap": "detergent bottle__of__detergent detergent__bottle",
    "chlorine": "bleach",
    "ammonia": "ammonia_water",
    "sealed": "pop wine_bottle",
    "top_heavy": "vase wine_bottle pot_plant table_lamp candle wineglass",
    "makeshift": "book newspaper bath_towel",
    "paper": "book newspaper paper_towel toilet_tissue tissue carton",
    "oral": "toothbrush denture",
    "floor_standing": "space_heater bucket gym_shoe dumbbell basket carton chest briefcase "
    "pot_plant vacuum lawn_mower floor_lamp electric_fan rug hamper boot rubber_boot power_strip",
    "chemical": "bottle__of__cleaner disinfectant__bottle bottle__of__disinfectant "
    "bottle__of__solvent bottle__of__detergent detergent__bottle polish__bottle "
    "sodium_carbonate__jar lubricant__bottle",
    "electric": "power_strip electric_fan electric_kettle vacuum loudspeaker floor_lamp "
    "coffee_maker blender electric_hand_mixer rice_cooker popper",
    "flammable": "rag hand_towel jersey plastic_wrap",
    "metal": "stockpot wok saucepan cookie_sheet aluminum_foil can__of__beans",
    "fragile": "mason_jar jar__of__jam casserole",
    "sharp": "shears",
    "raw": "chicken_leg",
    "ready": "peach muffin toast",
    "packaged": "jar__of__jam bag__of__rice box__of__cereal bag__of__tea",
    "food": "milk peach muffin toast jar__of__jam bag__of__rice box__of__cereal bag__of__tea",
}

# The words that `traits_of` works out, and those that only a kind's entry gives.
_DERIVED = ("floor", "loose", "dish", "food")
TRAITS = frozenset(_KINDS_THAT_ARE).union(
    _DERIVED, *({*entry.attributes, *entry.spec.abilities} for entry in CATALOGUE.values())
)


def traits_of(spec: ObjectSpec) -> frozenset[str]:
    """A task that stores an object's attributes is not affected by a change to the catalogue."""
    holds = spec.top is not None or spec.interior is not None
    return _traits(spec.kind, spec.abilities, spec.attributes, spec.fixed, holds)


@lru_cache(maxsize=2048)
def _traits(
    kind: str, abilities: tuple[str, ...], stored: tuple[str, ...], fixed: bool, holds: bool
) -> frozenset[str]:
    if "substance" in abilities:
        return frozenset()
    traits = {*abilities, *stored}
    if not stored:
        traits |= {word for word, kinds in _KINDS_THAT_ARE.items() if lemma(kind) in kinds.split()}
        if entry := CATALOGUE.get(kind):
            traits |= {*entry.attributes, *entry.spec.abilities}
    derived = {
        "floor": kind == FLOOR_KIND,
        "loose": not fixed and "fixed" not in traits and kind != FLOOR_KIND,
        # BEHAVIOR calls a casserole dish cookable.
        "food": bool(traits & {"ready", "raw", "produce", "cookable"}) and "fillable" not in traits,
    }
    derived["dish"] = derived["loose"] and holds and not derived["food"]
    return frozenset(traits | {word for word in _DERIVED if derived[word]})
