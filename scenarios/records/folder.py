"""The layout of a run folder, and the lock that lets one process at a time write there."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import AcquireReturnProxy, BaseFileLock, FileLock, SoftFileLock, Timeout
from pydantic import ValidationError

from ...agents import Agent, checkpoint
from ...agents.checkpoint import Description
from ...basics import atomic
from ...basics.validation.mistakes import errors_at
from . import older
from .manifest import FILE, KIND, VERSION, Manifest, read_manifest
from .progress import Progress
from .store import Stretch
from .text import file_name

_LOCK, _SOFT_LOCK = ".lock", ".writing"
_HARMLESS = {_LOCK, _SOFT_LOCK, FILE + atomic.SUFFIX, ".DS_Store", "Thumbs.db"}
_LOCKS_UNSUPPORTED = errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP


class Folder:
    """A run folder. Only the process that holds its lock writes there; workers never do.

    Unless it `keeps_phase_ends`, an animal's own folder is given only its latest checkpoint.
    """

    def __init__(self, path: str | os.PathLike[str], keeps_phase_ends: bool = True) -> None:
        self.path, self.keeps_phase_ends = Path(os.path.expanduser(path)), keeps_phase_ends

    @property
    def has_manifest(self) -> bool:
        return (self.path / FILE).exists()

    def manifest(self) -> Manifest:
        """Read the manifest, as today's version has it, and import nothing that it names."""
        header = read_manifest(self.path)
        try:
            if header["version"] < VERSION:
                return older.upgrade(header, self.path)
            return Manifest.model_validate(header)
        except (ValidationError, KeyError) as error:
            raise ValueError(f"{self.path / FILE} is damaged, or is not of a {KIND}") from error

    def create(self) -> None:
        """Make the folder if it is not there. Raise if it holds files and is not a run folder."""
        if self.path.is_file():
            raise ValueError(f"{self.path} is a file, not a folder")
        if self.has_manifest:
            read_manifest(self.path)
        elif {each.name for each in self.path.glob("*")} - _HARMLESS:
            raise ValueError(f"{self.path} is not a miln run folder and not empty: choose another")
        with errors_at(str(self.path)):
            self.path.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder's lock, which the system releases if the process dies."""
        try:
            lock = self._acquire(FileLock(self.path / _LOCK))
        except (NotImplementedError, OSError) as error:
            if isinstance(error, OSError) and error.errno not in _LOCKS_UNSUPPORTED:
                raise
            # Lock by creating a file, on a disk that has no locks, such as some clusters'.
            path = self.path / _SOFT_LOCK
            lock = self._acquire(SoftFileLock(path), f"; if none is, delete {path}")
        with lock:
            yield

    def animal(self, condition: str, seed: int) -> Path:
        """Return the folder of one animal."""
        return self.path / "animals" / file_name(condition) / str(seed)

    def checkpoint(self, condition: str, seed: int) -> Path:
        """Return the path of the animal's latest checkpoint."""
        return self.animal(condition, seed) / "checkpoint.npz"

    def phase_end(self, condition: str, seed: int, phase: int) -> Path:
        """Return the path of the checkpoint at the end of an earlier phase, counted from 0."""
        return self.animal(condition, seed) / f"after-phase-{phase + 1}.npz"

    def error(self, condition: str, seed: int) -> Path:
        """Return the path of a failed animal's traceback."""
        return self.animal(condition, seed) / "error.txt"

    def checkpoint_header(self, condition: str, seed: int) -> Description | None:
        """Read the header of the animal's latest checkpoint, if it has one."""
        path = self.checkpoint(condition, seed)
        with _reading_checkpoint():
            return checkpoint.read_header(path) if path.exists() else None

    def load_checkpoint(self, path: Path) -> Agent:
        """Load one of the folder's animals."""
        with _reading_checkpoint():
            return Agent.load(path)

    def named_ends(self, condition: str, seed: int, stretches: list[Stretch]) -> dict[int, Path]:
        """Return, by its index, each stretch's end that the animal's own folder holds."""
        found = {}
        ends = (self.phase_end(condition, seed, index) for index in range(len(stretches)))
        for path in filter(Path.exists, [self.checkpoint(condition, seed), *ends]):
            with suppress(ValueError, LookupError):
                phase, frames, _ = Progress.of(saved := checkpoint.read_header(path))
                if not frames and saved.frames == stretches[phase - 1].end:
                    found[phase - 1] = path
        return found

    def _acquire(self, lock: BaseFileLock, remedy: str = "") -> AcquireReturnProxy:
        try:
            return lock.acquire(blocking=False)
        except Timeout:
            raise ValueError(f"another run is writing to {self.path}{remedy}") from None


@contextmanager
def _reading_checkpoint() -> Iterator[None]:
    """Add a remedy to the message of any error in reading a checkpoint."""
    try:
        yield
    except ValueError as error:
        raise ValueError(
            f"{error}. To rear that animal again, delete that file and repeat `miln run`"
        ) from error
