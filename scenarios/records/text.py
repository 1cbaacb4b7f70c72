"""Keeping users' text as text, in file names and in CSV files."""

import hashlib
import io
import re
from functools import lru_cache
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import quote

import pandas as pd

from ...basics.atomic import write_file

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*%]|^[. ]|[. ]$')
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST = 120


def file_name(name: str) -> str:
    """Return a name that every file system allows, with any unsafe characters as %XX."""
    safe = _UNSAFE.sub(lambda match: quote(match[0], safe="").replace(".", "%2E"), name)
    if _RESERVED.match(safe):
        safe = f"%{ord(safe[0]):X}{safe[1:]}"
    if len(safe.encode()) > _LONGEST:
        start = safe.encode()[: _LONGEST - 20].decode(errors="ignore")
        safe = f"{start}~{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    return safe


def folded(name: str) -> str:
    """Return a key that is equal for names that Windows or macOS would take for one file."""
    return normalize("NFC", name).casefold()


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Replace a file by the table, as `as_csv` gives it."""
    write_file(path, as_csv(table))


def as_csv(table: pd.DataFrame, brief: bool = False, header: bool = True) -> bytes:
    """Return a table in UTF-8, with each text `as_cell`, and if `brief` to 6 significant digits."""
    table, digits = table.rename(columns=as_cell), _brief if brief else None
    for column in table.select_dtypes(exclude=["number", "bool"]):
        table[column] = table[column].map(lru_cache(typed=True)(as_cell))
    file = io.BytesIO()
    table.to_csv(file, index=False, header=header, lineterminator="\n", float_format=digits)
    return file.getvalue()


def _brief(value: float) -> str:
    # A large number may be an age or a time, whose last digits matter.
    return f"{value:.6g}" if abs(value) < 1000 else str(value)


def as_cell(cell: Any) -> Any:
    """Return a value as a CSV cell: text that looks like a formula gets an apostrophe."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky and not re.fullmatch(r"[-+]\d+(\.\d+)?", cell) else cell
