"""The store of a run folder, in which a stretch of life stands once, under what shaped it.

``store/KEY/`` holds the checkpoint at each age at which some animal ends that stretch, and a file
for each reading taken along it. A file never changes, so whether work is left to do is one
question: is its file there?
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from ...analysis.probes.readings import Moment
from ...basics.atomic import link
from .moment import load_moment

FOLDER = "store"

MOMENT = ""
"""Stands for a probe in the entry of a moment itself, which has the neurons' ages and a digest."""


class Entry(NamedTuple):
    """One reading of an animal, which is taken or is to be.

    Attributes
    ----------
    end
        Whether it is of the animal as it is once its phase has ended.
    file
        From the run folder.
    tabulated
        Whether the tables hold it. No command may then write them without it.
    """

    age: int
    end: bool
    probe: str
    file: str
    tabulated: bool = False


class Stretch(BaseModel):
    """One phase of one animal's life, from the age `start` to the age `end`.

    Animals with one `key` are the same animal, until the first of them ends the phase.
    """

    key: str
    phase: str
    start: int
    end: int
    entries: list[Entry] = []

    def file(self, name: str) -> str:
        """Return the path, from the run folder, of a file of this stretch."""
        return f"{FOLDER}/{self.key}/{name}.npz"

    @property
    def checkpoint(self) -> str:
        """The file of the animal at its end."""
        return self.file(f"{self.end}-checkpoint")


class Store:
    """The files of one run folder. A damaged one counts as absent, and so is made again.

    Parameters
    ----------
    shared
        The files that other folders' stores are known to hold, to which this one adds its own. It
        takes any of them that it lacks, by a hard link.
    """

    def __init__(self, folder: Path, shared: dict[str, Path] | None = None) -> None:
        self.folder = folder
        self._shared = {} if shared is None else shared
        self._is_whole: dict[str, bool] = {}

    def has(self, file: str, read: Callable[[Path], object] = load_moment) -> bool:
        """Tell whether a file is there, and `read` can open it."""
        if file not in self._is_whole:
            try:
                read(self.folder / file)
                self._note(file)
            except (ValueError, FileNotFoundError):
                self._is_whole[file] = False
        if not self._is_whole[file] and file in self._shared:
            self.put(file, lambda path: link(self._shared[file], path))
        return self._is_whole[file]

    def put(self, file: str, write: Callable[[Path], object]) -> None:
        """Add a file, which `write` must write atomically."""
        (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
        write(self.folder / file)
        self._note(file)

    def drop_checkpoints(self) -> None:
        """Delete its checkpoints. Those that an animal's own folder holds stay there."""
        for path in self.folder.glob(f"{FOLDER}/*/*-checkpoint.npz"):
            path.unlink()

    def moment(self, file: str) -> Moment:
        """Load a moment, or one that holds only a reading."""
        return load_moment(self.folder / file)

    def _note(self, file: str) -> None:
        self._is_whole[file] = True
        if file.startswith(f"{FOLDER}/"):  # other names do not say what shaped the file
            self._shared.setdefault(file, self.folder / file)
