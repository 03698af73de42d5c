"""The open project: its edits, history and files."""
