"""Puts names and meaning on the engine's arrays."""
