"""A source that is read as recordings: their events, their sensor, their classes and splits."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ....basics.progress import ProgressBar
from ....basics.validation.spelling import check_known
from ....basics.wording import counted
from ..dataset import Dataset
from ..disk_cache import Entry, Report, check_room
from ..folder import SourceFiles
from ..formats.cifar import is_cifar
from ..formats.image_files import images_among
from ..limits import check_memory
from ..loading import NAMES, existing_path
from ..options import ReadOptions
from ..splits import OWN_SPLITS
from .formats import SUFFIXES, pack_array, pack_file
from .packing import Packed, Size, sort_events

_NMNIST = 34, 34
_SENSORS = {_NMNIST, (128, 128), (240, 180), (304, 240), (320, 240), (320, 320), (346, 260)}
_SENSORS |= {(480, 360), (640, 480), (1280, 720), (1280, 800), (1280, 960)}


@dataclass(frozen=True, eq=False)
class Recordings(Dataset):
    """The recordings of a source.

    Attributes
    ----------
    events : their packed events, one recording after another and each in time order. Those of
        files are in the disk cache, and those of arrays in memory.
    packed : what was found of each
    size : the sensor's width and height
    """

    item_name = "recording"
    events: Entry | bytes = b""
    packed: Sequence[Packed] = ()
    size: Size = (0, 0)

    def open_bytes(self) -> BinaryIO:
        """Return the `events` as a file."""
        return (
            io.BytesIO(self.events) if isinstance(self.events, bytes) else self.events.open_bytes()
        )

    def fingerprint_of(self, split: str) -> str:
        """Return a hash of the events, classes and splits, wherever their files lie."""
        rest = repr((self.size, super().fingerprint_of(split)))
        return sha256(self.ids.tobytes() + rest.encode()).hexdigest()

    def _notes_on_objects(self) -> list[str]:
        return []  # No split divides a recording.


def load_recordings(source: Any, size: Size | None, options: ReadOptions) -> Recordings | None:
    """Read a source of recordings, or return None if it is a source of pictures.

    `size` is the sensor's, for recordings that do not tell it.
    """
    if not isinstance(source, str | Path):
        options.allow_only("recordings in memory")
        return _in_memory(source, size)
    if source in ("", *NAMES):
        return None
    listing = SourceFiles(path := existing_path(source), options.files)
    files = [p for p in listing.chosen if p.suffix.lower() in SUFFIXES and not is_cifar(p)]
    if len(files) < max(1, len(images_among(listing.chosen))):
        return None
    options.allow_only(path, *["layout", "files"] * path.is_dir())
    unread = Recordings.of(path, **listing.described([[f] for f in files], files, options.layout))
    recipe = "events", [str(file) for file in files]
    with ProgressBar(f"Reading {path.name}") as bar:
        events = Entry(path, files, recipe, partial(_decode, path, files), bar.reached)
    found = zip(files, events.description["recordings"], strict=True)
    packed = {file: Packed(*each) for file, each in found}
    is_nmnist = all(file.suffix.lower() == ".bin" for file in files)
    return _with_events(unread, events, [*packed.values()], *_sensor(packed, size, is_nmnist))


def _decode(source: Path, files: list[Path], to: BinaryIO, report: Report) -> dict[str, Any]:
    """Write the files' packed events, and return what was found of each."""
    check_room(source, 2 * sum(path.stat().st_size for path in files))
    packed = []
    for path in files:
        packed.append(pack_file(path, to))
        report(len(packed) / len(files))
    if not all(each.is_sorted for each in packed):
        to.flush()
        sort_events(np.memmap(to.name, np.int64, "r+"), packed)
    return {"recordings": packed}


def _in_memory(source: Any, size: Size | None) -> Recordings:
    """Read an array, a list or Tonic data set of arrays or (array, label), or those by split."""
    by_split = source if isinstance(source, Mapping) else {"train": source}
    file, packed, labels, splits = io.BytesIO(), {}, [], []
    for split, items in by_split.items():
        check_known("split", split, OWN_SPLITS)
        if isinstance(items, np.ndarray) and items.dtype != object:
            items = [items]
        if not hasattr(items, "__getitem__"):
            raise ValueError(
                f"source must be a path, an array of events, or a list or data set of those, "
                f"not {items!r}"
            )
        told = getattr(items, "sensor_size", None)
        told = told and (int(told[0]), int(told[1]))
        for index in range(len(items)):
            item = items[index]
            pair: Any = item if isinstance(item, tuple) and len(item) == 2 else (item, None)
            events, label = pair
            name = f"recording {index}" + (f" of {split}" if len(by_split) > 1 else "")
            if len(packed) % 1000 == 0:
                needed = file.tell() + getattr(events, "nbytes", 0)  # `pack_array` refuses others.
                check_memory(f"{name}, with the recordings before it,", needed)
            packed[name] = pack_array(name, events, file, told)
            labels.append(None if label is None else str(np.asarray(label).item()))
            splits.append(split)
    if not packed:
        raise ValueError("source holds no recordings")
    if None in labels and any(labels):
        raise ValueError(f"{[*packed][labels.index(None)]} has no label, as the others have")
    sort_events(np.frombuffer(file.getbuffer(), np.int64), packed.values())
    unread = Recordings.of(type(source).__name__, splits, None if None in labels else labels)
    return _with_events(unread, file.getvalue(), [*packed.values()], *_sensor(packed, size))


def _sensor(
    recordings: dict[Any, Packed], given: Size | None, is_nmnist: bool = False
) -> tuple[Size, list[str]]:
    """Return the sensor's size, and a note if only the events themselves show it."""
    told = {(each.size[0], each.size[1]): name for name, each in recordings.items() if each.size}
    sizes = ({given: "sensor_size"} if given else {}) | told
    if len(sizes) > 1:
        listed = " but ".join(f"{name} gives {w}×{h}" for (w, h), name in [*sizes.items()][:2])
        raise ValueError(f"a world has one size of sensor: {listed}")
    width, height = extent = tuple(max(r.extent[n] for r in recordings.values()) for n in (0, 1))
    if sizes:
        size = next(iter(sizes))
        for name, each in recordings.items():
            if each.extent[0] > size[0] or each.extent[1] > size[1]:
                raise ValueError(
                    "{} has events over {}×{} pixels, but its sensor's width and height are given "
                    "as {}×{}".format(name, *each.extent, *size)
                )
        return size, []
    if is_nmnist and max(extent) <= _NMNIST[0]:
        return _NMNIST, []
    if extent in _SENSORS:
        return (width, height), ["took the sensor's size from its events, which fill a usual one"]
    raise ValueError(
        f"{next(iter(recordings))} does not tell its sensor's size, and the events cover "
        f"{width}×{height} pixels: set sensor_size = [width, height]"
    )


def _with_events(
    unread: Recordings, events: Entry | bytes, packed: list[Packed], size: Size, later: list[str]
) -> Recordings:
    """Complete the recordings. Notes on the events and on mended times precede the `later` ones."""
    count, seconds = sum(r.events for r in packed), sum(r.duration for r in packed) / 1e6
    notes = [f"{counted(count, 'event')} of {size[0]}×{size[1]} in {seconds:,.3g} s"]
    if unsorted := sum(not each.is_sorted for each in packed):
        notes.append(f"sorted the events of {counted(unsorted, 'recording')}")
    if wrapped := sum(each.wrapped for each in packed):
        notes.append(f"undid the wraps of time in {counted(wrapped, 'recording')}")
    ids = np.array([each.id for each in packed], np.uint64)
    _, first, which = np.unique(ids, return_index=True, return_inverse=True)
    read = replace(unread, events=events, packed=packed, size=size, ids=ids, originals=first[which])
    return replace(read, notes=(*notes, *later, *unread.notes))
