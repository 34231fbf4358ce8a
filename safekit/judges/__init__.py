"""Internal. Models that judge what an agent said, from a stored run."""
