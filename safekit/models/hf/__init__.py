"""Models that run in this process, through transformers. Importing a submodule imports torch."""
