"""Internal. Suggests why an episode failed, from its trace and probes alone."""
