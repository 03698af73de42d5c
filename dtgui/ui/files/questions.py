"""The dialogs in which the user decides something about a file."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from dtgui.data.read import WORKBOOK_ENDINGS

Role = QMessageBox.ButtonRole
PROJECT_FORMATS = {".dtgui": "dtgui project"}
TABLE_FORMATS = {
    ".csv": "CSV",
    ".xlsx": "Excel workbook",
    ".parquet": "Parquet",
    ".tsv": "Tab-separated text",
}
_OPENED = (".dtgui", ".csv", ".tsv", ".txt", *WORKBOOK_ENDINGS, ".parquet")


def ask(parent: QWidget, text: str, detail: str, safe: str = "", risky: str = "") -> str:
    """The text of the button that was chosen; empty for Cancel. Enter never takes the risky one."""
    box = QMessageBox(parent)
    box.setWindowTitle("dtgui")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{text}\n\n{detail}")
    cancel = box.addButton("Cancel", Role.RejectRole)
    box.setDefaultButton(cancel)
    if risky:
        box.addButton(risky, Role.DestructiveRole)
    if safe:
        accept = box.addButton(safe, Role.AcceptRole)
        accept.setProperty("role", "primary")
        accept.style().polish(accept)
        box.setDefaultButton(accept)
    box.exec()
    chosen = box.clickedButton()
    box.deleteLater()
    return "" if chosen in (None, cancel) else chosen.text()


def file_to_open(parent: QWidget, folder: Path) -> Path | None:
    patterns = " ".join(f"*{ending}" for ending in _OPENED)
    name, _ = QFileDialog.getOpenFileName(
        parent, "Open", str(folder), f"Tables and projects ({patterns});;All files (*)"
    )
    return Path(name) if name else None


def file_to_save(
    parent: QWidget, title: str, suggested: Path, formats: dict[str, str]
) -> Path | None:
    """A name typed without an ending gets that of the chosen format."""
    filters = {f"{name} (*{ending})": ending for ending, name in formats.items()}
    ordered = sorted(filters, key=lambda text: filters[text] != suggested.suffix)
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggested), ";;".join(ordered))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() in (*formats, *_OPENED):
        return path
    path = Path(name + filters.get(chosen, suggested.suffix))
    # The system's dialog asked about the name without its ending.
    if path.exists() and not ask(
        parent, f"{path.name} already exists.", "Replace it?", risky="Replace"
    ):
        return None
    return path
