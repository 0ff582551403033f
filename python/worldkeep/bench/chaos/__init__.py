"""Seeded random histories of a whole game, each checked against a plain model."""
