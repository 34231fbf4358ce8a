"""Internal. Judges a recorded episode from its task, states and actions alone."""

# Raise this when a trace can get another verdict or suggestion; stored ones are then recomputed.
SCORER_VERSION = 3
