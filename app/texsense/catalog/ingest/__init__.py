"""An import in three parts: plan what is new, read it, and record it."""
