"""Where the open table came from, and whether that file may be written again."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dtgui.data.read import (
    Reading,
    ReadOptions,
    file_format,
    read_table,
    read_text,
)
from dtgui.document.storage import PROJECT_ENDING
from dtgui.feedback import Progress, UserError

Stamp = tuple[int, int, int]
_PLAIN = {".csv": (",", ""), ".tsv": ("\t", "")}


def stamp_of(path: Path) -> Stamp | None:
    """Changes whenever the file does. None if it is gone."""
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_mtime_ns, facts.st_size, facts.st_ino


def is_project(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_ENDING


def same_file(one: Path | None, other: Path) -> bool:
    return one is not None and one.exists() and other.exists() and one.samefile(other)


@dataclass(frozen=True)
class Source:
    """A table's file or pasted text, with the choices that the user made in reading it."""

    place: Path | str
    asked: ReadOptions = field(default_factory=ReadOptions)

    @property
    def has_choices(self) -> bool:
        """Whether it is a text file, which other choices might open when guesses could not."""
        with suppress(OSError, UserError):
            path = self.place
            return (
                isinstance(path, Path) and path.stat().st_size > 0 and file_format(path) == "text"
            )
        return False

    def read(self, progress: Progress) -> Reading:
        reader = read_table if isinstance(self.place, Path) else read_text
        return reader(self.place, self.asked, progress)  # type: ignore[arg-type]


@dataclass
class Origin:
    """One for each table that is opened. Saving under another name changes `path`."""

    path: Path | None = None
    stamp: Stamp | None = None  # of `path`, when it was last read or written
    source: Source | None = None
    workbook: Path | None = None  # the workbook that was read, which is never written
    plain: bool = True  # whether writing the table to `path` would lose nothing of that file

    @classmethod
    def of(cls, source: Source, reading: Reading, stamp: Stamp | None) -> "Origin":
        if not isinstance(source.place, Path):
            return cls(source=source)
        path, options = source.place, reading.options
        plain = (
            options.delimiter in _PLAIN.get(path.suffix.lower(), ())
            and options.encoding == "utf_8"
            and options.header_row == 1
            and not (reading.notices or reading.respelled or source.asked.kinds)
        )
        return cls(path, stamp, source, path if reading.sheets else None, plain)

    @property
    def in_project(self) -> bool:
        return self.path is not None and is_project(self.path)

    @property
    def changed_on_disk(self) -> bool:
        return self.path is not None and stamp_of(self.path) not in (None, self.stamp)
