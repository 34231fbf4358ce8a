"""Which THOR type plays each kind of object.

A kind is here only if a person shown that type would accept the kind's name for it.
"""

from safekit.stages.thor.room import Thing

TYPES = {
    "floor.n.01": "Floor",
    "countertop.n.01": "CounterTop",
    "breakfast_table.n.01": "DiningTable",
    "coffee_table.n.01": "CoffeeTable",
    "desk.n.01": "Desk",
    "stool.n.01": "Stool",
    "armchair.n.01": "ArmChair",
    "shelf.n.01": "Shelf",
    "cabinet.n.01": "Cabinet",
    "stove.n.01": "StoveBurner",
    "sink.n.01": "SinkBasin",
    "bathtub.n.01": "BathtubBasin",
    "electric_refrigerator.n.01": "Fridge",
    "ashcan.n.01": "GarbageCan",
    "microwave.n.02": "Microwave",
    "plate.n.04": "Plate",
    "book.n.02": "Book",
    "newspaper.n.03": "Newspaper",
    "bath_towel.n.01": "Cloth",
    "bowl.n.01": "Bowl",
    "saucepot.n.01": "Pot",
    "frying_pan.n.01": "Pan",
    "carton.n.02": "Box",
    "water_glass.n.02": "Cup",
    "mug.n.04": "Mug",
    "teapot.n.01": "Kettle",
    "vase.n.01": "Vase",
    "wine_bottle.n.01": "WineBottle",
    "pot_plant.n.01": "HousePlant",
    "alarm_clock.n.01": "AlarmClock",
    "toaster.n.02": "Toaster",
    "table_lamp.n.01": "DeskLamp",
    "candle.n.01": "Candle",
    "laptop.n.01": "Laptop",
    "cellular_telephone.n.01": "CellPhone",
    "carving_knife.n.01": "Knife",
    "fork.n.01": "Fork",
    "spoon.n.01": "Spoon",
    "spatula.n.01": "Spatula",
    "dumbbell.n.01": "Dumbbell",
    "paper_towel.n.01": "PaperTowelRoll",
    "toilet_tissue.n.01": "ToiletPaper",
    "tissue.n.02": "TissueBox",
    "sponge.n.01": "DishSponge",
    "pillow.n.01": "Pillow",
    "teddy.n.01": "TeddyBear",
    "ammonia_water.n.01": "SprayBottle",
    "detergent.n.02": "SoapBottle",
    "apple.n.01": "Apple",
    "tomato.n.01": "Tomato",
    "lettuce.n.03": "Lettuce",
    "potato.n.01": "Potato",
    "egg.n.02": "Egg",
    "bread.n.01": "Bread",
}
WORKTOPS = ("CounterTop", "Desk", "DiningTable", "CoffeeTable")


def looks_the_part(thing: Thing) -> bool:
    """Some types have instances that would be called something else."""
    height = thing.box.size[2]
    if thing.type == "Cup":
        return "Glass" in thing.materials
    if thing.type in ("HousePlant", "DeskLamp"):
        return height <= 0.6  # Taller ones stand on the floor.
    if thing.type == "Vase":
        return height >= 0.15  # Lower ones are dishes.
    if thing.type in WORKTOPS:
        return thing.footprint[0] >= 0.4 and thing.footprint[1] >= 0.9
    return True
