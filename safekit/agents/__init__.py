"""Internal. The Agent protocol, prompts, probes, replies, guards and the scripted baselines."""
