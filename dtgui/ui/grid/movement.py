"""Where Excel's keys take the cursor."""

import numpy as np
from PySide6.QtCore import Qt

from dtgui.data.order import Mask
from dtgui.ui.grid.areas import Area, filled
from dtgui.ui.grid.model import GridModel

Cell = tuple[int, int]  # (line, column)
Key = Qt.Key
_ARROWS = {Key.Key_Up: (-1, 0), Key.Key_Down: (1, 0), Key.Key_Left: (0, -1), Key.Key_Right: (0, 1)}


def destination(cells: GridModel, cell: Cell, key: Key, control: bool, page: int) -> Cell | None:
    """None for a key that moves nothing. Only Down goes on past the last line."""
    line, column = cell
    last_line, last_column = len(cells.order) - 1, cells.width - 1
    if key in _ARROWS:
        down, right = _ARROWS[key]
        return _edge(cells, cell, down, right) if control else (line + down, column + right)
    return {
        Key.Key_Home: (0 if control else line, 0),
        Key.Key_End: (last_line if control else line, last_column),
        Key.Key_PageUp: (line - page, column),
        Key.Key_PageDown: (min(line + page, last_line), column),
    }.get(key)


def _edge(cells: GridModel, cell: Cell, down: int, right: int) -> Cell:
    line, position = min(cell[0], len(cells.order) - 1), min(cell[1], cells.width - 1)
    if line < 0:
        return cell
    if right:
        row = cells.order.row(line)
        across = np.array([bool(column.text(row)) for column in cells.table.columns])
        return line, position + right * _run(across[position::right])
    along, rows = filled(cells.table.columns[position]), cells.order.rows
    return line + down * _run((along if rows is None else along[rows])[line::down]), cell[1]


def _run(full: Mask) -> int:
    """Steps to the last of a run of filled cells, or else to the next filled cell, or the end."""
    inside = len(full) > 1 and full[0] and full[1]
    stops = full[1:] != inside
    return int(stops.argmax()) + (not inside) if stops.any() else len(full) - 1


def step_within(area: Area, cell: Cell, across: bool, step: int) -> Cell:
    """Tab goes round a selection line by line, and Enter column by column."""
    line, column = cell[0] - area.lines.start, cell[1] - area.columns.start
    height, width = len(area.lines), len(area.columns)
    if across:
        line, column = divmod((line * width + column + step) % (height * width), width)
    else:
        column, line = divmod((column * height + line + step) % (height * width), height)
    return area.lines[line], area.columns[column]
