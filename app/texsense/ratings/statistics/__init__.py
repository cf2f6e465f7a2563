"""Statistics of a table of answers. Nothing here knows the database."""
