"""Internal. Models that judge what an agent said and did, from a stored run."""
