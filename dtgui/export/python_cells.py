"""How exported Python reads a cell. These functions' own source is copied into the export."""

import math
import re
import unicodedata
from datetime import UTC, datetime
from typing import Any


def is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or str(cell).lower() in ("nan", "nat", "<na>")


def read_number(cell: Any, decimal_comma: bool = False) -> float:
    """NaN for a blank, and for a word in place of a number."""
    if is_blank(cell):
        return math.nan
    if not isinstance(cell, str):
        return float(cell)
    text = re.sub(r"[\s'$€£¥]", "", cell).replace("−", "-")
    text = re.sub(r"^\((.*)\)$", r"-\1", text).replace("%", "e-2")
    for group, point in ((".", ","), (",", "."))[:: 1 if decimal_comma else -1]:
        whole = rf"(\d*|[1-9]\d?\d?([{group}]\d\d\d)+)"
        if re.fullmatch(rf"[-+]?(?=.?\d){whole}([{point}]\d*)?([eE][-+]?\d+)?", text):
            return float(text.replace(group, "").replace(point, "."))
    if re.search(r"\d", text):
        raise ValueError(f"{cell!r} cannot be read as a number.")
    return float(text) if re.fullmatch(r"(?i)[-+]?inf(inity)?", text) else math.nan


def read_date(cell: Any, day_first: bool = False) -> float:
    """Days since 30 December 1899, as in a spreadsheet; NaN for a blank or a word."""
    text = str(cell).strip()
    if is_blank(cell) or not re.search(r"\d", text):
        return math.nan
    if match := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})( .*)?", text):
        day, month = (match[1], match[2]) if day_first else (match[2], match[1])
        text = f"{match[3]}-{month:0>2}-{day:0>2}{match[4] or ''}"
    moment = datetime.fromisoformat(text)
    seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return (seconds + 25569 * 86400) / 86400


def read_label(cell: Any, spellings: dict | None = None, words: dict | None = None) -> str:
    """The category as the tree spells it; "" for a blank. `words` match in any case."""
    if is_blank(cell):
        return ""
    text = str(cell)
    if not isinstance(cell, str):
        text = text.removesuffix(".0").removesuffix(" 00:00:00")
    text = re.sub("[\u00a0\u2007\u2009\u202f]", " ", text.replace("\r\n", "\n"))
    text = unicodedata.normalize("NFC", text.strip(" \t\r\n\u200b\u3000\ufeff"))
    text = (words or {}).get(text.lower().rstrip(".").replace("  ", " "), text)
    return (spellings or {}).get(text, text)
