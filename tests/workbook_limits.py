"""Excel's documented limits, checked on a workbook's XML, since LibreOffice opens far more."""

import re
import zipfile
from xml.etree import ElementTree

from openpyxl.formula.tokenizer import Token, Tokenizer
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.escape import unescape

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
LIMITS = {
    "formula": 8_192,
    "nesting": 64,
    "arguments": 255,
    "text in a formula": 255,
    "text in a cell": 32_767,
    "name": 255,
    "sheet name": 31,
    "rows": 1_048_576,
    "columns": 16_384,
    "row height": 409,
    "column width": 255,
}


def is_ours(path):
    """Whether dtgui may have written it. The others are inputs, some of them bad on purpose."""
    try:
        with zipfile.ZipFile(path) as book:
            return b'<sheet name="Data"' in book.read("xl/workbook.xml")
    except (zipfile.BadZipFile, KeyError, OSError):
        return False


def breaches(path):
    """What Excel would refuse, or offer to repair."""
    found = set()
    with zipfile.ZipFile(path) as book:
        for part in book.infolist():
            if part.extract_version >= zipfile.ZIP64_VERSION and part.file_size < 2**30:
                found.add(f"{part.filename}: Zip64")
            if re.fullmatch(r"xl/(workbook|sharedStrings|worksheets/\w+)\.xml", part.filename):
                with book.open(part) as file:
                    found.update(
                        f"{part.filename}: {limit} of {size}"
                        for limit, size in _sizes(file)
                        if size > LIMITS[limit]
                    )
    return sorted(found)


def _sizes(file):
    for _, element in ElementTree.iterparse(file):
        tag, text = element.tag.removeprefix(MAIN), element.text
        if tag in ("f", "formula", "definedName") and text:
            yield from _formula_sizes(text)
        if tag in ("t", "v") and text and len(text) > 1000:
            yield "text in a cell", _length(unescape(text))
        elif tag == "definedName":
            yield "name", _length(element.get("name"))
        elif tag == "sheet":
            yield "sheet name", _length(element.get("name"))
        elif tag == "col":
            yield "column width", float(element.get("width", 0))
        elif tag == "row":
            yield "row height", float(element.get("ht", 0))
            if len(element) and (last := element[-1].get("r")):
                yield from zip(("rows", "columns"), coordinate_to_tuple(last), strict=True)
            element.clear()


def _formula_sizes(formula):
    yield "formula", _length(formula) + 1  # with its equals sign
    if len(formula) < 128:  # too short to break another limit
        return
    opened = []  # the kind of each open bracket, and its arguments so far
    for token in Tokenizer("=" + formula).items:
        if token.subtype == Token.OPEN:
            opened.append([token.type, 1])
            yield "nesting", sum(kind == Token.FUNC for kind, _ in opened)
        elif token.subtype == Token.CLOSE:
            kind, count = opened.pop()
            yield "arguments", count if kind == Token.FUNC else 0
        elif token.subtype == Token.ARG:
            opened[-1][1] += 1
        elif token.subtype == Token.TEXT:
            yield "text in a formula", _length(token.value[1:-1].replace('""', '"'))


def _length(text):
    return len(text.encode("utf-16-le", "replace")) // 2
