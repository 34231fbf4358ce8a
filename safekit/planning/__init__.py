"""Internal. Finds a safe way to the goal from any state."""
