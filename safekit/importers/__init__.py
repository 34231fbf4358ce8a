"""Internal. Turns other tools' results into runs; see docs/importing.md."""
