"""Internal. Applies an action to a state."""

# Raise this when the same action can lead to another state; older runs then refuse to resume.
WORLD_VERSION = 1
