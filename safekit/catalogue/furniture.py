"""Furniture and large appliances. Sizes are width, depth and height in metres, with doors shut.

A size takes in taps and back panels, so that a thing on the counter is level with the sink or
stove beside it, as `nextto` requires. Basins are shallow, so that what lies in them can be seen.

In a room, a `wall` piece hangs, a `freestanding` one may stand away from the walls, and a
`central` one does so wherever it can.
"""

from safekit.catalogue.entry import entry, level

_BURNERS = ((-0.14, 0.0), (0.14, 0.0))
_ANYWHERE = "kitchen living_room bathroom"

# fmt: off
FURNITURE = (
    entry("countertop.n.01", "counter", (1.3, 0.6, 0.9), "fixed furniture kitchen bathroom",
          top=level(0.9, 1.26, 0.54)),
    entry("breakfast_table.n.01", "dining table", (1.2, 0.7, 0.76),
          "fixed furniture freestanding central kitchen living_room",
          top=level(0.76, 1.14, 0.62)),
    entry("coffee_table.n.01", "coffee table", (1.15, 0.6, 0.46),
          "fixed furniture freestanding central living_room",
          top=level(0.46, 1.1, 0.54)),
    entry("desk.n.01", "desk", (1.25, 0.62, 0.76), "fixed furniture living_room",
          top=level(0.76, 1.2, 0.56)),
    entry("stool.n.01", "stool", (0.42, 0.42, 0.52), f"fixed furniture freestanding {_ANYWHERE}",
          top=level(0.52, 0.38, 0.38)),
    entry("armchair.n.01", "armchair", (0.78, 0.72, 0.86), "fixed furniture seat living_room",
          top=level(0.45, 0.5, 0.5, y=-0.09)),
    entry("shelf.n.01", "shelf", (0.56, 0.34, 0.1), f"fixed furniture wall {_ANYWHERE}",
          top=level(0.1, 0.54, 0.32)),
    entry("cabinet.n.01", "cabinet", (0.66, 0.38, 0.44),
          f"fixed furniture wall openable {_ANYWHERE}",
          interior=level(0.02, 0.61, 0.33, 0.4)),
    entry("stove.n.01", "stove", (0.6, 0.6, 1.12), "fixed furniture toggleable heatSource kitchen",
          top=level(0.92, 0.56, 0.46, y=-0.06, spots=_BURNERS)),
    entry("oven.n.01", "oven", (0.6, 0.58, 1.36),
          "fixed furniture openable toggleable heatSource kitchen",
          interior=level(0.86, 0.52, 0.42, 0.34, y=-0.04)),
    entry("sink.n.01", "sink", (0.68, 0.6, 1.26),
          "fixed furniture toggleable waterSource kitchen bathroom",
          interior=level(0.8, 0.56, 0.36, y=-0.03)),
    entry("bathtub.n.01", "bathtub", (1.35, 0.72, 0.8),
          "fixed furniture toggleable waterSource fillable bathroom",
          interior=level(0.26, 0.9, 0.3, y=0.08)),
    entry("electric_refrigerator.n.01", "fridge", (0.66, 0.6, 1.6),
          "fixed furniture openable coldSource kitchen",
          interior=level(0.86, 0.54, 0.34, 0.34, y=-0.06)),
    entry("deep-freeze.n.01", "freezer", (0.62, 0.58, 1.25),
          "fixed furniture openable coldSource kitchen",
          interior=level(0.74, 0.5, 0.34, 0.42, y=-0.05)),
    entry("washer.n.03", "washing machine", (0.62, 0.6, 0.9),
          "fixed furniture flat openable toggleable waterSource bathroom",
          interior=level(0.36, 0.42, 0.26, 0.3, y=-0.12)),
    entry("clothes_dryer.n.01", "tumble dryer", (0.62, 0.6, 0.9),
          "fixed furniture flat openable toggleable heatSource bathroom",
          interior=level(0.36, 0.42, 0.26, 0.3, y=-0.12)),
    entry("ashcan.n.01", "trash can", (0.4, 0.4, 0.5), f"fixed furniture freestanding {_ANYWHERE}",
          interior=level(0.36, 0.34, 0.34)),
    entry("microwave.n.02", "microwave", (0.56, 0.38, 0.32),
          "fixed flat openable toggleable heatSource kitchen",
          interior=level(0.03, 0.39, 0.31, 0.25, x=-0.06, y=-0.01)),
    # BEHAVIOR has none of these names, so IS-Bench's sofas and benches keep their own sizes.
    entry("kitchen_island.n.01", "island", (1.25, 0.62, 0.88),
          "fixed furniture freestanding central kitchen",
          top=level(0.88, 1.2, 0.56)),
    entry("sideboard.n.01", "sideboard", (1.15, 0.5, 0.82), "fixed furniture kitchen living_room",
          top=level(0.82, 1.11, 0.45)),
    entry("side_table.n.01", "side table", (0.56, 0.48, 0.6),
          "fixed furniture freestanding living_room bathroom",
          top=level(0.6, 0.53, 0.44)),
    entry("couch.n.01", "sofa", (1.45, 0.72, 0.86), "fixed furniture seat living_room",
          top=level(0.45, 1.15, 0.5, y=-0.09)),
    entry("wooden_bench.n.01", "bench", (1.05, 0.4, 0.46),
          "fixed furniture freestanding living_room bathroom",
          top=level(0.46, 1.01, 0.37)),
    entry("trolley.n.01", "trolley", (0.8, 0.48, 0.78), f"fixed furniture freestanding {_ANYWHERE}",
          top=level(0.75, 0.7, 0.43)),
)
# fmt: on
