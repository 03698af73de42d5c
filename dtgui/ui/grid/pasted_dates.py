"""Whether a pasted 04/03/2024 is in March or in April. The clipboard's text does not say."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd
from PySide6.QtCore import QMimeData

from dtgui.data.dates import parse_dates, spell_dates
from dtgui.data.table import Table
from dtgui.data.texts import strings

_OPEN_ORDER = r"(\d\d?)[-/.](\d\d?)[-/.]\d\d"
# LibreOffice's HTML has each date's day number beside its spelling.
_CELL = re.compile(r'sdval="(\d{1,6})(?:\.\d+)?"[^>]*>(?:<[^/][^>]*>)*' + _OPEN_ORDER)
_DAY_ZERO = date(1899, 12, 30)
_MOST_BYTES = 200_000  # The HTML of more would be slow to fetch.


def day_first_in(mime: QMimeData | None) -> bool | None:
    """The order that the copying spreadsheet used, if it tells and used only one."""
    if mime is None or not mime.hasHtml() or mime.data("text/plain").size() > _MOST_BYTES:
        return None
    cells = _CELL.findall(mime.html()) if re.search(_OPEN_ORDER, mime.text()) else []
    orders = {
        (_DAY_ZERO + timedelta(int(serial))).day == int(first)
        for serial, first, second in cells
        if int(first) != int(second)
    }
    return orders.pop() if len(orders) == 1 else None


def settled_dates(
    cells: pd.Series, table: Table, position: int, day_first: bool | None
) -> tuple[pd.Series, str]:
    """The cells for one column, with open dates in ISO form; or else an example left to a guess."""
    column = table.columns[position] if position < len(table.columns) else None
    takes_dates = column is None or column.kind == "date" or column.blanks().all()
    if not takes_dates or not cells.str.contains(r"^\s*\d\d?[-/]\d\d?[-/]").any():
        return cells, ""
    dates = parse_dates(strings(cells.str.strip()), day_first)
    if day_first is not None:
        spelled = pd.Series(spell_dates(dates.values), cells.index, dtype="str")
        return cells.where(np.isnan(dates.values), spelled), ""
    known = column is not None and column.spelling.day_first is not None
    return cells, "" if known else dates.doubtful
