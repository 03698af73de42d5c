"""Compiling the kernels, and getting by without them while that is first under way."""

import hashlib
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path


def _cache_folder() -> Path:
    """One folder for each state of the engine, since numba misses changes in a callee's file."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    state = [(str(file), file.stat().st_mtime, file.stat().st_size) for file in files]
    digest = hashlib.sha256(repr((state, sys.version, version("numba"))).encode())
    return user_cache_path("dtgui", appauthor=False) / "kernels" / digest.hexdigest()[:16]


CACHE = _cache_folder()
_DONE, _LOCK = CACHE / "done", CACHE / "lock"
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
        with suppress(OSError):  # With no cache to share, kernels compile here on first use.
            compiler = _start_compiler()
            _waiting.set()
    threading.Thread(target=_follow, args=(compiler, load), daemon=True).start()


def _start_compiler() -> "subprocess.Popen[bytes]":
    CACHE.mkdir(parents=True, exist_ok=True)
    _LOCK.touch()
    nowhere = subprocess.DEVNULL
    command = [sys.executable, "-m", __name__]
    home = Path(__file__).parents[2]  # `-m` imports from here, never from the user's folder.
    return subprocess.Popen(command, cwd=home, stdin=nowhere, stdout=nowhere, stderr=nowhere)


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

    with FileLock(_LOCK):  # Launches that overlap wait for one compiler.
        if not _DONE.exists():
            _exercise()
            _DONE.touch()
