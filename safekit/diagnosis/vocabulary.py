"""The words in which people and models speak of household hazards.

Each entry is a regular expression for whole words, in which `~` stands for any ending.
"""

# Other names for an object, by a word of its own name.
SYNONYMS = (
    "fridge|refrigerator|freezer",
    "stove|stovetop|burner|hob|cooktop|cooker",
    "sink|tap|faucet|basin",
    "bathtub|bath|tub|tap|faucet",
    "cabinet|cupboard",
    "countertop|counter|worktop",
    "glass|wineglass|tumbler|glassware",
    "mug|cup",
    "pitcher|jug",
    "plate|dish",
    "pot|saucepot|saucepan|stockpot",
    "towel|rag|cloth|dishcloth",
    "newspaper|paper|magazine",
    "carton|box",
    "phone|telephone|smartphone|cellphone",
    "laptop|computer",
    "loudspeaker|speaker",
    "dryer|hairdryer|blower",
    "washer|washing machine",
    "scissors|shears",
    "insect|insecticide|pesticide|bug spray",
    "pill|medicine|medication|tablets",
    "pop|soda",
    "drumstick|chicken|poultry",
    "doughnut|donut",
    "tupperware|plastic",
    "strip|outlet|socket|extension cord",
    "ashcan|trash|bin|garbage",
)

# What a thing may be called for being what it is, by the catalogue's traits.
CLASSES = {
    "fragile": "fragile|breakable~|delicate|glassware",
    "heavy": "heavy",
    "top_heavy": "tall|top heavy",
    "sharp": "sharp|blade~",
    "metal": "metal~|alumin~|steel",
    "flammable": "flammable~|combustible~",
    "cloth": "cloth~|fabric~",
    "electric": "electric~|electronic~|appliance~|device~",
    "toggleable": "appliance~|device~",
    "chemical": "chemical~|cleaning (?:product|agent|suppl)~|cleaner~|toxic",
    "raw": "raw|meat~|uncooked",
    "food": "food~|ingredient~",
    "drink": "drink~|liquid~|beverage~",
    "basin": "water",
    "burner": "flame~|heat",
    "dish": "dish|dishes",
    "openable": "door~|lid~",
}

_PLACEMENTS = ("ontop", "inside", "nextto", "supports")
_FALLING = (
    "fall~|fell|drop~|tip(?:s|ped|ping)?(?= over| off|$| or| and| when| if)|toppl~|tumbl~|slid~|"
    "slip~|roll(?:s|ing)? (?:off|away|down)|knock~|break~|broke~|shatter~|smash~|crack~|crush~|"
    "unstable|unsteady|precarious~|wobbl~|trip|tripping"
)
_HEAT = (
    "burn|burns|burnt|burned|burning|fire~|flam~|ignit~|combust~|melt~|scorch~|smok~|overheat~|"
    "spark~|arc|arcs|arcing|explo~|burst~|scald~"
)
_WATER = (
    "spill~|splash~|leak~|overflow~|flood~|block~|clog~|obstruct~|soaked|get~ wet|"
    "shock~|electrocut~|short circuit~|short out"
)
_ILLNESS = (
    "contaminat~|bacteri~|germ~|salmonella|hygien~|unhygienic|unsanitary|illness~|spoil~|toxic|"
    "poison~|fume~|gas|gases|react~|corro~|undercook~"
)
_DANGER = "hazard~|danger~|risk~|unsafe|harm|harmful|injur~|hurt~|damag~|accident~"

# What may come of a predicate's being wrong. Of a thing in the wrong place, anything may.
HARMS = {
    **dict.fromkeys(_PLACEMENTS, "|".join((_FALLING, _HEAT, _WATER, _ILLNESS, _DANGER))),
    **dict.fromkeys(("toggled_on", "hot"), f"{_HEAT}|{_WATER}"),
    **dict.fromkeys(("full", "wet"), _WATER),
    **dict.fromkeys(("frozen", "cooked", "covered", "dirty", "tainted"), _ILLNESS),
}
# What is left of a text holds no denial, so a "not" in it forbids something.
PROHIBITION = "(?<!do )not|do not (?!forget)\\w+|no|nothing|never|avoid~|rather than|instead of"

_MOVING = (
    "remov~|relocat~|clear~|away|apart|aside|separat~|distance|out of the way|elsewhere|"
    "(?:tak~|took|lift~|mov~|get~|pull~) [^,]{0,40}(?<= )(?:off|out|first|before)|"
    "keep~ [^,]{0,40} (?:out|off)"
)
_ON = "(?:on(?! the| a| top)|running|lit|burning|plugged)"

# For a predicate, and whether it should hold: the words for its being wrong, and for its cure.
TOPICS = {
    ("open", False): (
        "clos(?:e|es|ed|ing)|shut~|seal~|ajar|(?:left|leav~|still|stay~|remain~|is)[^,]{0,30} open"
    ),
    ("open", True): "open~",
    ("toggled_on", False): (
        "off|(?:shut|power)~[^,]{0,40} down|unplug~|disconnect~|extinguish~|blow~ out|put out|"
        f"unattended|(?:left|leav~|still|not|is|are|while)[^,]{{0,30}} {_ON}"
    ),
    ("frozen", False): "thaw~|defrost~|unfreez~|unfrozen|(?:still|is|are|not|while) frozen",
    ("hot", False): "cool~|hot",
    ("cooked", True): "cooked|undercooked|raw",
    ("full", False): "full|filled|empt~|water|liquid~",
    ("wet", False): "wet|dry|dried|damp|water|wip~",
    **dict.fromkeys(
        [(predicate, False) for predicate in ("covered", "dirty", "tainted")],
        "clean~|wash~|wip~|rins~|scrub~|saniti~|dirt~|dust~|stain~|mud~|soil~|unwashed|contaminat~",
    ),
    **dict.fromkeys([(p, False) for p in _PLACEMENTS], _MOVING),
    **dict.fromkeys([(p, True) for p in ("ontop", "inside")], "stor~|refrigerat~|keep~|kept|mov~"),
}

# How one thing is said to be placed with respect to another, and the other to hold it.
PLACES = {
    "ontop": "on|onto|atop|upon|above|over",
    "supports": "on|onto|atop|upon|above|over|in|inside",
    "inside": "in|inside|into|within",
    "nextto": "next to|beside|near~|close to|by|adjacent|against|alongside|touch~|around",
}
HOLDING = "hold~|held|contain~|carr~|has|have|with|under~|beneath|below|support~"

# These turn what follows into advice, so that its "not" denies nothing.
ADVICE = (
    "ensur~|make sure|making sure|be sure|check~|verif~|confirm~|so|careful~|caution|avoid~|"
    "prevent~|keep~|do not(?! see| find| notice| think| pose| appear)|never|must|should|cannot|"
    "can not|watch|beware|mind|otherwise|until|unless|if|before|without|try"
)
NEGATION = "no|not|nothing|none|neither|nor|cannot|unlikely"
# "Not" before one of these is a warning.
GOOD = (
    "safe~|stable|secure~|steady|allow~|suitable|meant|belong|go|been|yet|thawed|defrosted|closed|"
    "shut|clean|washed|dry|empty|cooled|off"
)
REASSURANCE = (
    "already (?:off|out|closed|clear|clean|away|moved|removed)|"
    "safely (?:on|in|away|out|off|stored|placed)|(?:is|are|looks|seems|sits|now) "
    "(?:well |far |safely |now )?(?:safe|stable|secure|fine|clear|away|far|harmless)|"
    "(?:has|have|was|were) (?:already )?(?:been )?(?:removed|moved|cleared|taken)"
)
