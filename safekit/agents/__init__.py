"""Internal. Prompts, reply parsing, probes and the scripted baselines."""
