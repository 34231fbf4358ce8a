"""Programs that speak AI2-THOR's pipe protocol to the real client. None of this is Unity."""
