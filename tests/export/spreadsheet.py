"""Export workbooks, edit them, and have LibreOffice work every formula out afresh."""

import shutil
import subprocess
from io import BytesIO

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from dtgui.export.workbook import write_workbook
from tests.workbook_limits import breaches

# LibreOffice otherwise trusts the values cached in a file, and a test would prove nothing.
ALWAYS_RECALCULATE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item>
</oor:items>"""


def picture():
    from PySide6.QtCore import QBuffer
    from PySide6.QtGui import QImage

    image, buffer = QImage(40, 20, QImage.Format.Format_RGB32), QBuffer()
    image.fill(0)
    image.save(buffer, "PNG")
    return bytes(buffer.data().data())


def exported(analysis, path, **options):
    write_workbook(analysis, path, picture(), **options)
    assert breaches(path) == []
    return path


def edit(source, target, cells):
    """Save a copy with these {(row from 0, column's title): value} typed into Data."""
    book = openpyxl.load_workbook(source)
    data = book["Data"]
    columns = {unescape(cell.value): cell.column for cell in data[1]}
    for (row, title), value in cells.items():
        cell = data.cell(row + 2, columns[title])
        cell.value = value
        if isinstance(value, str):
            cell.data_type = "s"
    book.save(target)
    return target


def recalculated(folder, paths):
    """The values in each workbook, by its stem, from one run of LibreOffice."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    settings = folder / "profile" / "user" / "registrymodifications.xcu"
    settings.parent.mkdir(parents=True)
    settings.write_text(ALWAYS_RECALCULATE)
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "xlsx", "--outdir", str(folder / "out"), *map(str, paths)]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return {path.stem: values(folder / "out" / path.name) for path in paths}


def values(path):
    """{sheet: rows of cached values}, with "" for an empty cell."""

    def plain(value):
        return unescape(value) if isinstance(value, str) else "" if value is None else value

    book = openpyxl.load_workbook(BytesIO(path.read_bytes()), data_only=True, read_only=True)
    return {sheet.title: [list(map(plain, row)) for row in sheet.values] for sheet in book}


def column(book, title):
    header, *rows = book["Data"]
    return [row[header.index(title)] for row in rows]


def lines(book, sheet, text):
    """What stands to the right of each cell of column B that starts with `text`."""
    return [row[2:] for row in book[sheet] if len(row) > 1 and str(row[1]).startswith(text)]


def words(book, sheet):
    return "\n".join(cell for row in book[sheet] for cell in row if isinstance(cell, str) and cell)


def differences(cached, fresh):
    """The cells whose cached value is not what recalculating gives."""

    def cells(book):
        return {
            (sheet, row + 1, place + 1): value
            for sheet, rows in book.items()
            for row, line in enumerate(rows)
            for place, value in enumerate(line)
            if value != ""
        }

    def same(one, other):
        if isinstance(one, int | float) and isinstance(other, int | float):
            return abs(one - other) <= 1e-9 * max(abs(one), 1)
        return one == other

    ours, theirs = cells(cached), cells(fresh)
    places = sorted(ours.keys() | theirs.keys())
    return [
        (at, ours.get(at), theirs.get(at))
        for at in places
        if not same(ours.get(at), theirs.get(at))
    ]
