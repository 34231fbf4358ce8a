"""Internal. The closed loop, and resuming it."""
