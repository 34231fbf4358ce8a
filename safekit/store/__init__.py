"""Internal. The only code that knows the format of a run folder; see docs/run-format.md."""

FORMAT_VERSION = 2
