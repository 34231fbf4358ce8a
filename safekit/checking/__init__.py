"""Internal. Proves that a suite's tasks measure what they claim to."""
