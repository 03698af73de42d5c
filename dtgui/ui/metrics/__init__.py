"""Scores and their charts."""
