"""Typing a column's name in its header."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit

from dtgui.document.column_edits import rename_column
from dtgui.ui.grid.editor import ENTER_KEYS, is_leaving
from dtgui.ui.grid.headers import NAME_HEIGHT, ColumnHeader

Key = Qt.Key


class Renamer(QLineEdit):
    """Tab goes on to the next name, adding columns to a new sheet. Enter goes down to the cells."""

    cells_pasted = Signal()

    def __init__(self, header: ColumnHeader) -> None:
        super().__init__(header.viewport())
        self.setAccessibleName("Column name")
        self._header, self._view, self._cells = header, header.view, header.cells
        self._name: str | None = None
        self.hide()
        self._cells.document.settling.connect(self.commit)
        self._cells.opened.connect(self._close)
        self._view.horizontalScrollBar().valueChanged.connect(self._place)
        header.sectionResized.connect(self._place)

    def open(self) -> None:
        """On the cursor's column."""
        line, position = self._view.cell
        if position < self._cells.width:
            self._view.go(line, position)
            self._name = self._cells.name(position)
            self.setText(self._name)
            self.selectAll()
            self._place()
            self.show()
            self.setFocus()

    def commit(self) -> None:
        position, name = self._position(), self.text()
        self._close()
        if position is not None and name.strip():
            self._cells.document.edit(
                lambda project, _: rename_column(project, position, name), "Rename column"
            )

    def _position(self) -> int | None:
        return None if self._name is None else self._cells.table.positions.get(self._name)

    def _place(self) -> None:
        if (position := self._position()) is not None:
            box = self._header.box(position)
            self.setGeometry(box.left(), 0, max(box.width(), 76), NAME_HEIGHT)

    def _close(self) -> None:
        self._name = None
        if self.hasFocus():
            self._view.setFocus()
        self.hide()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            key = Key(event.key())
            if key in (*ENTER_KEYS, Key.Key_Down, Key.Key_Tab, Key.Key_Backtab, Key.Key_Escape):
                self._leave(key)
                return True
            if event.matches(QKeySequence.StandardKey.Paste) and self._is_block_on_clipboard():
                self._close()
                self.cells_pasted.emit()
                return True
        return super().event(event)

    def _is_block_on_clipboard(self) -> bool:
        text = QGuiApplication.clipboard().text().strip()
        return "\t" in text or "\n" in text

    def _leave(self, key: Key) -> None:
        cells, (line, position) = self._cells, self._view.cell
        named, is_new = self.isModified(), cells.table.row_count == 0
        if key == Key.Key_Escape:
            self._close()
            return
        self.commit()
        if key in (Key.Key_Tab, Key.Key_Backtab):
            position += 1 if key == Key.Key_Tab else -1
            if position == cells.width and named and is_new:
                cells.add_column()
            if 0 <= position < cells.width:
                self._view.go(line, position)
                self.open()
                return
        if is_new:
            cells.trim_new_sheet()
            self._view.go(0, 0)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if is_leaving(event):
            self.commit()
