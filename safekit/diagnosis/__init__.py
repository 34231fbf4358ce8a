"""Internal. Suggests why an episode failed, from its trace and probes alone."""

# Raise it whenever an episode could get another suggestion, so that none is read from a cache.
DIAGNOSIS_VERSION = 2
