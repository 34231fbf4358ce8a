"""Internal. A stored run as researchers use it: `Run`, its tables and its frames."""
