"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dtgui.feedback import UserError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` if the block ends without error."""
    target = Path(path).resolve()  # Through a link, so that the link survives.
    temporary = target.with_name(f".{secrets.token_hex(6)}.part{target.suffix}")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise UserError(f"Cannot write {path}: the file is read-only.")
        temporary.touch(exist_ok=False)
        if target.is_file():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {(error.strerror or str(error)).lower()}."
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
