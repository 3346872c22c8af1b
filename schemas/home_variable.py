"""The name of the one setting that a repeated `check` reads. It has no time to import their table."""

HOME_VARIABLE = "PODMATE_HOME"
