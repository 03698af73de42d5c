"""Pictures of one tree, or of two side by side. They need no display and work on any thread.

`root` is the node of the first tree whose branch is wanted. The other keywords are the fields of
`Options`: preset, greyscale, colours, sideways, fold and most_pixels.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtGui import QImage

from dtgui.analysis.analyse import Analysis
from dtgui.atomic import replacing
from dtgui.draw.formats import FORMATS, Options, image_of, page_of
from dtgui.draw.headless import encode_anywhere, has_application
from dtgui.draw.page import PRESETS
from dtgui.draw.subject import subjects_of
from dtgui.feedback import Progress, UserError, no_progress

__all__ = ["PRESETS", "image", "png_bytes", "save_picture", "svg_text"]


def save_picture(
    analyses: Sequence[Analysis],
    path: Path | str,
    preset: str | None = None,
    greyscale: bool = False,
    root: int = 0,
    colours: Mapping[str, str] = {},
    progress: Progress = no_progress,
    **more: Any,
) -> None:
    """The file's ending chooses the format."""
    ending = Path(path).suffix.lower()
    if ending not in FORMATS:
        raise UserError(f"A picture's name must end in one of {', '.join(FORMATS)}.")
    options = Options(preset, greyscale, dict(colours), **more)
    with replacing(Path(path)) as temporary:
        subjects = subjects_of(analyses, root)
        temporary.write_bytes(encode_anywhere(ending, subjects, options, progress))


def svg_text(
    analyses: Sequence[Analysis], root: int = 0, progress: Progress = no_progress, **options: Any
) -> str:
    subjects = subjects_of(analyses, root)
    return encode_anywhere(".svg", subjects, Options(**options), progress).decode()


def png_bytes(
    analyses: Sequence[Analysis], root: int = 0, progress: Progress = no_progress, **options: Any
) -> bytes:
    return encode_anywhere(".png", subjects_of(analyses, root), Options(**options), progress)


def image(
    analyses: Sequence[Analysis], root: int = 0, progress: Progress = no_progress, **options: Any
) -> QImage:
    if not has_application():
        return QImage.fromData(png_bytes(analyses, root, progress, **options))
    chosen = Options(**options)
    return image_of(page_of(subjects_of(analyses, root), chosen), chosen, progress)
