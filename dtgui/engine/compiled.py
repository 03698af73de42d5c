"""Compiling the kernels, and getting by without them while that is first under way."""

import atexit
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

TEMPORARY = "dtgui-"


def _cache_folder() -> Path:
    """One folder for each state of the engine, since numba misses changes in a callee's file."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    state = [(str(file), file.stat().st_mtime, file.stat().st_size) for file in files]
    digest = hashlib.sha256(repr((state, sys.version, version("numba"))).encode())
    folder = user_cache_path("dtgui", appauthor=False) / "kernels" / digest.hexdigest()[:16]
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "lock").touch()
        return folder
    folder = Path(tempfile.mkdtemp(prefix=TEMPORARY))  # No cache: compile at every launch.
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


# The compiling process is told the folder, as it could not find a temporary one.
CACHE = Path(os.environ.get("DTGUI_KERNELS") or _cache_folder())
_DONE = CACHE / "done"
_waiting = threading.Event()  # Set while this process leaves the compiling to another.


def ready() -> bool:
    """False on a first launch, until the kernels have been compiled."""
    return not _waiting.is_set()


def warm_up(load: bool = True) -> None:
    """Prepare the kernels in the background, and return at once.

    Compiling takes a process of its own, because it would hold the interpreter lock for long.
    It runs to its end even if this one exits first. `load` then brings the kernels into memory.
    """
    compiler = None
    if ready() and not _DONE.exists():
        nowhere = subprocess.DEVNULL
        compiler = subprocess.Popen(
            [sys.executable, "-m", __name__],
            cwd=Path(__file__).parents[2],  # `-m` imports from here, not the user's folder.
            env={**os.environ, "DTGUI_KERNELS": str(CACHE)},
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
        )
        _waiting.set()
        if CACHE.name.startswith(TEMPORARY):  # Its work would be of no use to a later launch.
            atexit.register(compiler.kill)
    threading.Thread(target=_follow, args=(compiler, load), daemon=True).start()


def _follow(compiler: "subprocess.Popen[bytes] | None", load: bool) -> None:
    if compiler:
        compiler.wait()
        _waiting.clear()
    if load:
        _exercise()


def _exercise() -> None:
    import_module("dtgui.engine.exercise").run_every_kernel()


if __name__ == "__main__":
    from filelock import FileLock

    with FileLock(CACHE / "lock"):  # Launches that overlap wait for one compiler.
        if not _DONE.exists():
            _exercise()
            _DONE.touch()
