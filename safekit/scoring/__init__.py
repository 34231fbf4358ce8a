"""Internal. Judges a recorded episode from its task, states and actions alone."""

# It marks stored summaries. A run's tables are always worked out from its traces.
SCORER_VERSION = 3
