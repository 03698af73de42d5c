"""Drawing in a process that has no Qt application, in a way that leaves it free to start one.

Qt needs an application for its fonts. On the main thread, one without a display is started and
shut down again. Any other thread that did so would become Qt's main thread for good, so there the
picture is drawn by a child process, which runs this module.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

from PySide6.QtGui import QGuiApplication

from dtgui.draw.formats import Options, encode
from dtgui.draw.subject import Subject
from dtgui.draw.theme import load_fonts
from dtgui.feedback import Progress, UserError, no_progress

_BORROWING = threading.Lock()  # held while the application is one that will be shut down
_REFUSED = 3  # the child's exit status, with the reason as its output


def has_application() -> bool:
    with _BORROWING:
        return QGuiApplication.instance() is not None


def encode_anywhere(
    ending: str, subjects: Sequence[Subject], options: Options, progress: Progress
) -> bytes:
    if has_application():
        return encode(ending, subjects, options, progress)
    if threading.current_thread() is not threading.main_thread():
        return _encode_in_child(ending, subjects, options)
    with _borrowed_application():
        return encode(ending, subjects, options, progress)


@contextmanager
def _borrowed_application() -> Iterator[None]:
    # Windows always has a display, and only its own platform plugin finds its fonts.
    platform = "windows" if sys.platform == "win32" else "offscreen"
    with _BORROWING:
        application = QGuiApplication(["dtgui", "-platform", platform])
        load_fonts.cache_clear()
        try:
            yield
        finally:
            load_fonts.cache_clear()
            application.shutdown()


def _encode_in_child(ending: str, subjects: Sequence[Subject], options: Options) -> bytes:
    request = json.dumps([ending, [subject.to_json() for subject in subjects], asdict(options)])
    command = [sys.executable, "-P", "-m", __name__]
    child = subprocess.run(command, input=request.encode(), capture_output=True, check=False)
    if child.returncode == _REFUSED:
        raise UserError(child.stdout.decode())
    if child.returncode:
        raise RuntimeError(f"Drawing failed:\n{child.stderr.decode(errors='replace')}")
    return child.stdout


def _serve() -> int:
    ending, subjects, options = json.load(sys.stdin.buffer)
    try:
        subjects = [Subject.from_json(subject) for subject in subjects]
        sys.stdout.buffer.write(encode_anywhere(ending, subjects, Options(**options), no_progress))
    except UserError as error:
        sys.stdout.buffer.write(str(error).encode())
        return _REFUSED
    return 0


if __name__ == "__main__":
    sys.exit(_serve())
