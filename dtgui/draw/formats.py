"""A page as PNG, SVG or PDF. All of this needs a running Qt application."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from dtgui.draw.figure import Figure
from dtgui.draw.inks import GREY
from dtgui.draw.lettering import printable
from dtgui.draw.page import DPI, PRESETS, Page, best_page
from dtgui.draw.subject import Subject
from dtgui.draw.svg import SvgPainter
from dtgui.draw.theme import LIGHT
from dtgui.feedback import Progress, UserError, part_of, plural

MOST_LEAVES = 20_000
_PRINT_DPI = 300
_USUAL_PIXELS = 60_000_000  # Qt and most other readers will load this many
_MOST_PIXELS = 150_000_000  # used only where the text would otherwise be too small
_LONGEST_SIDE = 32_000  # QPainter promises nothing beyond 32,768
_LONGEST_PDF_SIDE = 14_400  # points; Acrobat's limit
_LEAST_PIXEL_SCALE = 0.7  # the smallest text is then about 8 pixels high
_LEAST_PAGE_SCALE = 0.25  # and here about 2 points
_FOLDED_NODES = (63, 47, 31, 23, 15, 11, 7)  # tried in turn, until a folded tree can be read
_READABLE = 0.7  # of the size of the caption's text


@dataclass(frozen=True)
class Options:
    preset: str | None = None
    greyscale: bool = False
    colours: Mapping[str, str] = field(default_factory=dict)
    sideways: bool | None = None
    fold: bool = False  # show a big tree's largest nodes, and the rest as chips
    most_pixels: int | None = None  # for a preview


def page_of(subjects: Sequence[Subject], options: Options) -> Page:
    if options.preset is not None and options.preset not in PRESETS:
        raise UserError(f"The picture preset must be one of {', '.join(PRESETS)}.")
    preset = PRESETS[options.preset] if options.preset else None
    models, theme = [subject.model for subject in subjects], GREY if options.greyscale else LIGHT
    for most_nodes in _FOLDED_NODES if options.fold else (None,):
        figures = [Figure(each, models, theme, options.colours, most_nodes) for each in subjects]
        if sum(figure.leaves for figure in figures) > MOST_LEAVES:
            raise _too_big(figures, "for one picture", "")
        page = best_page(figures, preset, options.sideways)
        if not preset or page.scale >= _READABLE * preset.caption_scale:
            break
    if preset and page.scale < _LEAST_PAGE_SCALE:
        raise _too_big(figures, f"to be read at the size “{preset.title}”", "its natural size, ")
    return page


def image_of(page: Page, options: Options, progress: Progress) -> QImage:
    area, least = page.width * page.height, _LEAST_PIXEL_SCALE / page.scale
    wanted = min(_PRINT_DPI / DPI, max(sqrt(_USUAL_PIXELS / area), least))
    scale = min(wanted, _LONGEST_SIDE / max(page.width, page.height), sqrt(_MOST_PIXELS / area))
    if scale < least and not options.fold:
        raise _too_big(page.figures, "to be read in a PNG", "SVG or PDF, ")
    if options.most_pixels:
        scale = min(scale, sqrt(options.most_pixels / area))
    size = round(page.width * scale), round(page.height * scale)
    formats = QImage.Format
    image = QImage(*size, formats.Format_Grayscale8 if options.greyscale else formats.Format_RGB32)
    if image.isNull():
        raise UserError("There is not enough memory for this PNG; choose SVG or PDF.")
    # White. Qt's own fill and conversion to grey would hold up the window's thread.
    np.frombuffer(image.bits(), np.uint8).fill(255)
    _paint(page, image, scale, progress)
    dots = round(scale * DPI / 0.0254)
    image.setDotsPerMeterX(dots)
    image.setDotsPerMeterY(dots)
    return image


def _png(page: Page, options: Options, progress: Progress, buffer: QBuffer) -> bytes:
    image = image_of(page, options, part_of(progress, 0, 0.5))
    if not image.save(buffer, "PNG", 80):  # type: ignore[call-overload]
        raise UserError("The PNG could not be made; choose SVG or PDF.")
    return _contents(buffer)


def _svg(page: Page, options: Options, progress: Progress, buffer: QBuffer) -> bytes:
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(DPI)
    generator.setSize(QSize(round(page.width), round(page.height)))
    generator.setViewBox(QRectF(0, 0, page.width, page.height))
    generator.setTitle(_title(page))
    generator.setDescription(printable("; ".join(page.figures[0].subject.facts)))
    painter = SvgPainter(generator)
    with painter:
        page.paint(painter, progress)
    return painter.finish(_contents(buffer).decode()).encode()


def _pdf(page: Page, options: Options, progress: Progress, buffer: QBuffer) -> bytes:
    points = min(72 / DPI, _LONGEST_PDF_SIDE / max(page.width, page.height))  # for each pixel
    size = QSizeF(page.width * points, page.height * points)
    writer = QPdfWriter(buffer)
    writer.setPageSize(
        QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    writer.setTitle(_title(page))
    writer.setCreator("dtgui")
    _paint(page, writer, points * writer.resolution() / 72, progress)
    return _contents(buffer)


FORMATS: dict[str, Callable[[Page, Options, Progress, QBuffer], bytes]] = {
    ".png": _png,
    ".svg": _svg,
    ".pdf": _pdf,
}


def encode(ending: str, subjects: Sequence[Subject], options: Options, progress: Progress) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return FORMATS[ending](page_of(subjects, options), options, progress, buffer)


def _paint(page: Page, device: QPaintDevice, scale: float, progress: Progress) -> None:
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        page.paint(painter, progress)


def _contents(buffer: QBuffer) -> bytes:
    return bytes(buffer.data().data())


def _title(page: Page) -> str:
    return printable(", and ".join(figure.subject.title for figure in page.figures))


def _too_big(figures: Sequence[Figure], purpose: str, remedies: str) -> UserError:
    leaves = plural(max(figure.leaves for figure in figures), "leaf", "leaves")
    return UserError(
        f"A tree of {leaves} is too big {purpose}; choose {remedies}one branch or a smaller tree."
    )
