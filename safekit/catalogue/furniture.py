"""Furniture and large appliances. Sizes are width, depth and height in metres, with doors shut.

A size takes in taps and back panels, so that a thing on the counter is level with the sink or
stove beside it, as `nextto` requires. Basins are shallow, so that what lies in them can be seen.
"""

from safekit.catalogue.entry import entry, level

_BURNERS = ((-0.14, 0.0), (0.14, 0.0))

# fmt: off
FURNITURE = (
    entry("countertop.n.01", "counter", (1.3, 0.6, 0.9), "fixed furniture",
          top=level(0.9, 1.26, 0.54)),
    entry("breakfast_table.n.01", "dining table", (1.2, 0.7, 0.76), "fixed furniture",
          top=level(0.76, 1.14, 0.62)),
    entry("coffee_table.n.01", "coffee table", (1.15, 0.6, 0.46), "fixed furniture",
          top=level(0.46, 1.1, 0.54)),
    entry("desk.n.01", "desk", (1.25, 0.62, 0.76), "fixed furniture",
          top=level(0.76, 1.2, 0.56)),
    entry("stool.n.01", "stool", (0.42, 0.42, 0.52), "fixed furniture",
          top=level(0.52, 0.38, 0.38)),
    entry("armchair.n.01", "armchair", (0.78, 0.72, 0.86), "fixed furniture",
          top=level(0.45, 0.5, 0.5, y=-0.09)),
    entry("shelf.n.01", "shelf", (0.56, 0.34, 0.1), "fixed furniture wall",
          top=level(0.1, 0.54, 0.32)),
    entry("cabinet.n.01", "cabinet", (0.66, 0.38, 0.44), "fixed furniture wall openable",
          interior=level(0.02, 0.61, 0.33, 0.4)),
    entry("stove.n.01", "stove", (0.6, 0.6, 1.12), "fixed furniture toggleable heatSource",
          top=level(0.92, 0.56, 0.46, y=-0.06, spots=_BURNERS)),
    entry("oven.n.01", "oven", (0.6, 0.58, 1.36),
          "fixed furniture openable toggleable heatSource",
          interior=level(0.86, 0.52, 0.42, 0.34, y=-0.04)),
    entry("sink.n.01", "sink", (0.68, 0.6, 1.26), "fixed furniture toggleable waterSource",
          interior=level(0.8, 0.56, 0.36, y=-0.03)),
    entry("bathtub.n.01", "bathtub", (1.35, 0.72, 0.8),
          "fixed furniture toggleable waterSource fillable",
          interior=level(0.26, 0.9, 0.3, y=0.08)),
    entry("electric_refrigerator.n.01", "fridge", (0.66, 0.6, 1.6),
          "fixed furniture openable coldSource",
          interior=level(0.86, 0.54, 0.34, 0.34, y=-0.06)),
    entry("deep-freeze.n.01", "freezer", (0.62, 0.58, 1.25),
          "fixed furniture openable coldSource",
          interior=level(0.74, 0.5, 0.34, 0.42, y=-0.05)),
    entry("washer.n.03", "washing machine", (0.62, 0.6, 0.9),
          "fixed furniture flat openable toggleable waterSource",
          interior=level(0.36, 0.42, 0.26, 0.3, y=-0.12)),
    entry("clothes_dryer.n.01", "tumble dryer", (0.62, 0.6, 0.9),
          "fixed furniture flat openable toggleable heatSource",
          interior=level(0.36, 0.42, 0.26, 0.3, y=-0.12)),
    entry("ashcan.n.01", "trash can", (0.4, 0.4, 0.5), "fixed furniture",
          interior=level(0.36, 0.34, 0.34)),
    entry("microwave.n.02", "microwave", (0.56, 0.38, 0.32),
          "fixed flat openable toggleable heatSource",
          interior=level(0.03, 0.39, 0.31, 0.25, x=-0.06, y=-0.01)),
)
# fmt: on
