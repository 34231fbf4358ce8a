"""Internal. Judges a recorded episode from its task, states and actions alone."""

# Raise this when the same trace can get another verdict; stored verdicts are then recomputed.
SCORER_VERSION = 1
