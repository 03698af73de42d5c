from typing import Any

from dtgui.draw.picture import Picture


def save_picture(trees: Any, path: Any, *given: Any) -> None:  # shim
    preset, greyscale, root, colours, progress = given
    Picture([trees[0].summary], colours, root, preset, greyscale).save(path, progress)


def svg_text(trees: Any, **options: Any) -> str:  # shim
    return Picture([trees[0].summary], **options).encode(".svg").decode()


def png_bytes(trees: Any, **options: Any) -> bytes:  # shim
    return Picture([trees[0].summary], **options).encode(".png")
