"""The picture of a tree, for the screen and for files. Every use of Qt starts here."""

from dtgui.draw.libraries import missing_library

try:
    import PySide6.QtGui  # noqa: F401
except ImportError as error:
    raise missing_library(error) from error
