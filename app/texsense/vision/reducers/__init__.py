"""Reducers map feature vectors to shorter or better scaled ones."""
