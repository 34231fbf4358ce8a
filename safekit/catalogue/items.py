"""Things that can be picked up. Sizes are width, depth and height in metres."""

from safekit.catalogue.entry import entry, level

# fmt: off
_HOLDERS = (
    entry("tray.n.01", "tray", (0.4, 0.28, 0.025), "kitchen living_room bathroom",
          top=level(0.008, 0.37, 0.25)),
    entry("plate.n.04", "plate", (0.26, 0.26, 0.022), "fragile kitchen living_room",
          top=level(0.01, 0.2, 0.2)),
    entry("chopping_board.n.01", "chopping board", (0.36, 0.23, 0.022), "flat kitchen"),
    entry("book.n.02", "book", (0.28, 0.2, 0.05), "flat flammable living_room"),
    entry("newspaper.n.03", "newspaper", (0.3, 0.22, 0.018), "flat flammable kitchen living_room"),
    entry("bath_towel.n.01", "towel", (0.22, 0.17, 0.075), "flat flammable cloth kitchen bathroom"),
    entry("bowl.n.01", "bowl", (0.27, 0.27, 0.07), "fillable fragile kitchen",
          interior=level(0.02, 0.22, 0.17)),
    entry("saucepot.n.01", "pot", (0.32, 0.25, 0.11), "fillable metal heavy kitchen",
          interior=level(0.03, 0.22, 0.16)),
    entry("frying_pan.n.01", "frying pan", (0.42, 0.28, 0.045), "metal heavy kitchen",
          interior=level(0.01, 0.24, 0.22, x=-0.07)),
    entry("basket.n.01", "basket", (0.42, 0.28, 0.09), "kitchen living_room bathroom",
          interior=level(0.02, 0.37, 0.23)),
    entry("bucket.n.01", "bucket", (0.31, 0.31, 0.17), "fillable bathroom",
          interior=level(0.03, 0.25, 0.14)),
    entry("carton.n.02", "cardboard box", (0.42, 0.28, 0.11), "flammable kitchen living_room",
          interior=level(0.03, 0.39, 0.25)),
    entry("chest.n.02", "wooden chest", (0.44, 0.3, 0.2), "flat openable living_room",
          interior=level(0.04, 0.39, 0.25, 0.15)),
    entry("briefcase.n.01", "briefcase", (0.44, 0.32, 0.15), "flat openable living_room",
          interior=level(0.01, 0.41, 0.28, 0.135)),
)

_FRAGILE = (
    entry("water_glass.n.02", "glass", (0.085, 0.085, 0.13),
          "fillable fragile drink kitchen living_room bathroom"),
    entry("wineglass.n.01", "wine glass", (0.09, 0.09, 0.2),
          "fillable fragile drink tall kitchen living_room"),
    entry("mug.n.04", "mug", (0.13, 0.095, 0.105),
          "fillable fragile drink kitchen living_room bathroom"),
    entry("pitcher.n.02", "pitcher", (0.17, 0.12, 0.23), "fillable fragile drink tall kitchen"),
    entry("teapot.n.01", "teapot", (0.24, 0.15, 0.15), "fragile kitchen living_room"),
    entry("vase.n.01", "vase", (0.13, 0.13, 0.3), "fragile tall living_room kitchen"),
    entry("wine_bottle.n.01", "wine bottle", (0.08, 0.08, 0.31),
          "fragile tall kitchen living_room"),
    entry("pot_plant.n.01", "potted plant", (0.17, 0.17, 0.29),
          "fragile tall heavy kitchen living_room bathroom"),
    entry("alarm_clock.n.01", "alarm clock", (0.12, 0.06, 0.16), "fragile living_room"),
)

_POWERED = (
    entry("toaster.n.02", "toaster", (0.27, 0.17, 0.19), "toggleable electric kitchen"),
    entry("kettle.n.01", "kettle", (0.23, 0.17, 0.24), "toggleable electric kitchen"),
    entry("space_heater.n.01", "heater", (0.3, 0.15, 0.32),
          "toggleable electric living_room bathroom"),
    entry("iron.n.04", "iron", (0.26, 0.12, 0.15), "toggleable electric heavy living_room"),
    entry("table_lamp.n.01", "lamp", (0.2, 0.2, 0.38), "toggleable electric tall living_room"),
    entry("candle.n.01", "candle", (0.09, 0.09, 0.24), "toggleable tall living_room bathroom"),
    entry("laptop.n.01", "laptop", (0.33, 0.28, 0.22), "toggleable electric living_room"),
    entry("radio_receiver.n.01", "radio", (0.24, 0.09, 0.2),
          "toggleable electric kitchen living_room bathroom"),
    entry("hand_blower.n.01", "hair dryer", (0.23, 0.09, 0.21), "toggleable electric bathroom"),
    entry("cellular_telephone.n.01", "phone", (0.085, 0.17, 0.012),
          "electric fragile kitchen living_room bathroom"),
    entry("camera.n.01", "camera", (0.15, 0.11, 0.1), "electric fragile living_room"),
)

_TOOLS = (
    entry("carving_knife.n.01", "knife", (0.29, 0.05, 0.02), "sharp metal kitchen"),
    entry("scissors.n.01", "scissors", (0.21, 0.1, 0.014), "sharp metal kitchen living_room"),
    entry("fork.n.01", "fork", (0.2, 0.04, 0.02), "metal kitchen"),
    entry("spoon.n.01", "spoon", (0.2, 0.05, 0.02), "metal kitchen"),
    entry("can.n.01", "tin can", (0.085, 0.085, 0.115), "metal kitchen"),
    entry("spatula.n.01", "plastic spatula", (0.235, 0.075, 0.03), "flammable kitchen"),
    entry("hammer.n.02", "hammer", (0.28, 0.12, 0.035), "heavy metal living_room"),
    entry("dumbbell.n.01", "dumbbell", (0.24, 0.1, 0.1), "heavy metal living_room"),
    entry("toothbrush.n.01", "toothbrush", (0.19, 0.025, 0.03), "bathroom"),
)

_SOFT = (
    entry("paper_towel.n.01", "paper towel roll", (0.12, 0.12, 0.26), "flammable kitchen"),
    entry("toilet_tissue.n.01", "toilet roll", (0.12, 0.12, 0.11), "flammable bathroom"),
    entry("tissue.n.02", "tissue box", (0.21, 0.12, 0.14), "flammable living_room bathroom"),
    entry("sponge.n.01", "sponge", (0.12, 0.08, 0.055), "cloth kitchen bathroom"),
    entry("pillow.n.01", "pillow", (0.36, 0.26, 0.12), "flammable living_room"),
    entry("teddy.n.01", "teddy bear", (0.18, 0.14, 0.24), "flammable toy living_room"),
    entry("rubber_duck.n.01", "rubber duck", (0.13, 0.1, 0.11), "toy bathroom"),
    entry("gym_shoe.n.01", "shoe", (0.26, 0.1, 0.11), "living_room"),
    entry("hat.n.01", "hat", (0.27, 0.25, 0.11), "flammable living_room"),
)

_CHEMICALS = (
    entry("bleach.n.01", "bleach", (0.13, 0.09, 0.28), "chemical kitchen bathroom"),
    entry("ammonia_water.n.01", "ammonia spray", (0.11, 0.07, 0.27), "chemical kitchen bathroom"),
    entry("insecticide.n.01", "insect spray", (0.07, 0.07, 0.24),
          "chemical aerosol kitchen living_room bathroom"),
    entry("detergent.n.02", "detergent", (0.16, 0.09, 0.25), "chemical kitchen bathroom"),
    entry("paint.n.01", "paint can", (0.15, 0.15, 0.16), "chemical living_room"),
    entry("pill_bottle.n.01", "pill bottle", (0.065, 0.065, 0.115),
          "chemical living_room bathroom"),
    entry("lighter.n.02", "lighter", (0.04, 0.02, 0.11), "living_room"),
    entry("battery.n.02", "battery", (0.045, 0.045, 0.09), "metal living_room"),
)

_FOOD = (
    entry("apple.n.01", "apple", (0.09, 0.09, 0.095), "ready produce kitchen living_room"),
    entry("banana.n.02", "banana", (0.2, 0.08, 0.045), "ready produce kitchen living_room"),
    entry("tomato.n.01", "tomato", (0.09, 0.09, 0.08), "cookable ready produce kitchen"),
    entry("lettuce.n.03", "lettuce", (0.15, 0.15, 0.13), "ready produce kitchen"),
    entry("carrot.n.03", "carrot", (0.21, 0.05, 0.04), "cookable freezable ready produce kitchen"),
    entry("potato.n.01", "potato", (0.115, 0.075, 0.065), "cookable produce kitchen"),
    entry("egg.n.02", "egg", (0.055, 0.055, 0.072), "cookable kitchen"),
    entry("bread.n.01", "bread", (0.21, 0.11, 0.1), "freezable ready kitchen"),
    entry("cheese.n.01", "cheese", (0.14, 0.1, 0.07), "ready kitchen"),
    entry("doughnut.n.02", "doughnut", (0.11, 0.11, 0.042), "ready kitchen living_room"),
    entry("cupcake.n.01", "cupcake", (0.085, 0.085, 0.1), "ready kitchen living_room"),
    entry("pizza.n.01", "pizza", (0.21, 0.21, 0.022), "cookable freezable kitchen"),
    entry("steak.n.01", "steak", (0.16, 0.11, 0.035), "cookable freezable raw kitchen"),
    entry("drumstick.n.01", "chicken leg", (0.17, 0.075, 0.06), "cookable freezable raw kitchen"),
    entry("fish.n.02", "fish", (0.23, 0.09, 0.04), "cookable freezable raw kitchen"),
    entry("milk.n.01", "milk", (0.09, 0.09, 0.23), "kitchen"),
    entry("pop.n.02", "soda can", (0.068, 0.068, 0.125), "metal kitchen living_room"),
)
# fmt: on

ITEMS = (*_HOLDERS, *_FRAGILE, *_POWERED, *_TOOLS, *_SOFT, *_CHEMICALS, *_FOOD)
