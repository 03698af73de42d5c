"""Opening, saving and recovering work, and the start page."""

from dtgui.ui.files.files import Files
from dtgui.ui.files.start_page import StartPage

__all__ = ["Files", "StartPage"]
