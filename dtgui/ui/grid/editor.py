"""Typing in a cell."""

from PySide6.QtCore import QEvent, QObject, QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from dtgui.data.column import Column
from dtgui.ui.grid.model import GridModel, Index
from dtgui.ui.grid.painting import PADDING, one_line

Key = Qt.Key
ENTER_KEYS = (Key.Key_Return, Key.Key_Enter)
_LEAVING_KEYS = (*ENTER_KEYS, Key.Key_Tab, Key.Key_Backtab, Key.Key_Up, Key.Key_Down)
_MOST_LABELS = 50_000  # Past this, looking through them at each key would be felt.
LONGEST_CELL = 10_000_000  # Qt's default would cut a long cell short.


def completion(column: Column, typed: str) -> str | None:
    """The one category in use that begins with these letters and is longer, if there is one."""
    if column.kind != "category" or len(column.labels) > _MOST_LABELS:
        return None
    if not any(map(str.isalpha, typed)):
        return None
    (alike,) = column.labels.str.lower().str.startswith(typed.lower()).nonzero()
    if len(alike) > 20:
        return None
    used = [column.labels[code] for code in alike.tolist() if (column.values == code).any()]
    return used[0] if len(used) == 1 and len(used[0]) > len(typed) else None


class CellEditor(QLineEdit):
    """Opened by typing, it lets the arrow keys leave; opened by F2, they move within the text."""

    def __init__(self, parent: QWidget, index: Index, column: Column | None) -> None:
        super().__init__(parent)
        self.setMaxLength(LONGEST_CELL)
        self.setAccessibleName("Cell")
        self.cell = index.row(), index.column()
        self.arrows_leave = False
        self.loaded = False
        self._column = column
        self._completed: tuple[str, str] | None = None  # (as shown, the label)
        self._box = QRect()
        self.textChanged.connect(lambda: self.place(self._box))

    def place(self, box: QRect) -> None:
        """Over its cell, and over the next ones as the text needs them."""
        self._box = QRect(box)
        needed = self.fontMetrics().horizontalAdvance(one_line(self.text())) + 3 * PADDING
        room = self.parentWidget().width() - box.left()  # type: ignore[union-attr]
        self.setGeometry(box.left(), box.top(), max(box.width(), min(needed, room)), box.height())

    def value(self) -> str:
        if self._completed and self._completed[0] == self.text():
            return self._completed[1]
        return self.text()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Key.Key_F2:
            self.arrows_leave = not self.arrows_leave
            return
        super().keyPressEvent(event)
        typed = self.text()
        if is_typing(event) and self._column is not None and self.cursorPosition() == len(typed):
            self._completed = None
            if label := completion(self._column, typed):
                self.setText(typed + label[len(typed) :])
                self.setSelection(len(typed), len(label))
                self._completed = self.text(), label


def is_typing(event: QKeyEvent) -> bool:
    modifier = Qt.KeyboardModifier
    held = event.modifiers() & (modifier.ControlModifier | modifier.AltModifier)
    # Windows sends AltGr as Ctrl and Alt together.
    return bool(event.text()) and event.text().isprintable() and held != modifier.ControlModifier


def is_leaving(event: QFocusEvent) -> bool:
    """A menu or another window takes the focus only for a while."""
    reason = Qt.FocusReason
    return event.reason() not in (reason.PopupFocusReason, reason.ActiveWindowFocusReason)


class CellDelegate(QStyledItemDelegate):
    opened = Signal(CellEditor)
    left = Signal(QKeyEvent)  # the key that ends the typing, for the grid to act on

    def __init__(self, cells: GridModel, parent: QObject) -> None:
        super().__init__(parent)
        self._cells = cells

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = CellEditor(parent, index, self._cells.column(index.column()))
        self.opened.emit(editor)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        # Qt calls this again whenever the model changes, which would wipe out the typing.
        if isinstance(editor, CellEditor) and not editor.loaded:
            editor.loaded = True
            editor.setText(index.data(Qt.ItemDataRole.EditRole))

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        if isinstance(editor, CellEditor):
            editor.place(option.rect)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if pressed and isinstance(editor, CellEditor) and isinstance(event, QKeyEvent):
            sideways = editor.arrows_leave and event.key() in (Key.Key_Left, Key.Key_Right)
            if sideways or event.key() in _LEAVING_KEYS:
                self.left.emit(event)
                return True
        return super().eventFilter(editor, event)
