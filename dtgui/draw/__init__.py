"""The picture of a tree, for the screen and for files."""
