"""A real package, since some libraries install a stray `tests` that would hide this folder."""
