"""Writing a file so that a crash or a full disk leaves either the old one or the new one."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

SUFFIX = ".partial"


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a file to write, which replaces `path` once it is wholly on the disk.

    If the old file cannot be replaced, it is left whole and a `PermissionError` names it.
    """
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    partial = path.with_name(path.name + SUFFIX)
    partial.unlink(missing_ok=True)  # one that a killed `link` left must not be written through
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_file(path: Path, content: bytes) -> Path:
    """Replace a file by that content, as `atomic_write` does, and return its path."""
    with atomic_write(path) as file:
        file.write(content)
    return path


def write_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write files by their names. One that is open elsewhere is named once the rest are written."""
    refused = None
    for name, content in contents.items():
        try:
            write_file(folder / name, content)
        except PermissionError as error:
            refused = refused or error
    if refused:
        raise refused


def link(source: Path, path: Path) -> None:
    """Replace `path` by a hard link to `source`, or by a copy on a disk that has no links."""
    partial = path.with_name(path.name + SUFFIX)
    partial.unlink(missing_ok=True)
    try:
        os.link(source, partial)
    except OSError:
        write_file(path, source.read_bytes())
    else:
        _replace(partial, path)
        partial.unlink(missing_ok=True)  # which stays if both were links to one file already


def _replace(partial: Path, path: Path) -> None:
    try:
        partial.replace(path)
    except PermissionError as error:  # Windows does not replace a file that is open
        raise PermissionError(
            f"cannot replace {path}: it is open in another program, or read-only. "
            "Close it, and try again"
        ) from error
