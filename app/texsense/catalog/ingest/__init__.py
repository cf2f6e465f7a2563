"""An import in four parts: follow moves, plan what is new, read it, and record it."""
