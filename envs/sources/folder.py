"""Walking a folder, reading its images or its data set, and noting what else it holds."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...basics.wording import counted
from .classes import natural_key
from .dataset import Dataset, Reduction
from .formats import pillow, video
from .formats.array_files import read_split_files, split_files
from .formats.cifar import is_cifar, name_files, read_cifar
from .formats.idx import is_idx, read_idx_files
from .formats.image_files import dataset_from_images, images_among
from .formats.refusals import refuse_pickles
from .layouts.file_labels import FileLabels
from .layouts.selection import chosen_files, refuse_masks
from .options import ReadOptions
from .summary import listed

_SYSTEM_FOLDERS = "__MACOSX", "@eaDir", "$RECYCLE.BIN"
_PICTURES = {
    *(".psd", ".xcf", ".svg", ".eps", ".emf", ".wmf", ".ico", ".dds", ".xbm", ".xpm", ".jxl"),
    *(".exr", ".hdr", ".dcm", ".fits", ".fit", ".nii", ".czi", ".nd2", ".lif"),
    *(".raw", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2", ".pef"),
    *(*video.SUFFIXES, *pillow.SUFFIXES, *pillow.HEIC_SUFFIXES),
}
"""Files that hold pictures, whether or not miln reads them."""


def visible_in(folder: Path) -> list[Path]:
    """Return a folder's files and folders in natural order, less the hidden and a system's own."""
    paths = sorted(folder.iterdir(), key=lambda path: natural_key(path.name))
    return [p for p in paths if not p.name.startswith(".") and p.name not in _SYSTEM_FOLDERS]


def files_under(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield every file that is not hidden, in natural order. Follow links, but not round a loop."""
    real = folder.resolve()
    if real in above:
        return
    for path in visible_in(folder):
        if path.is_dir():
            yield from files_under(path, above | {real})
        elif path.is_file() or (not path.exists() and path.suffix.lower() in pillow.SUFFIXES):
            yield path


class SourceFiles:
    """`every` file of a folder, or a lone file, and those that the `patterns` have `chosen`."""

    def __init__(
        self, path: Path, patterns: str | list[str] | None, every: list[Path] | None = None
    ) -> None:
        self.path, self.folder = path, path if path.is_dir() else path.parent
        self.every = every or (list(files_under(path)) if path.is_dir() else [path])
        self.chosen = chosen_files(self.folder, self.every, patterns)

    def described(
        self, items: list[list[Path]], places: list[Path], layout: str | None
    ) -> dict[str, Any]:
        """Return the arguments of `Dataset.of` for videos or recordings. Raise if any is in doubt.

        Each of the `items` is one file or several, and has the class and split of its place.
        """
        labelled = FileLabels(self.folder, places, layout)
        pairs = zip(items, labelled.labels or (), strict=False)
        labels = [label for item, label in pairs for _ in item]
        passed_over, lost = self.left_out([file for item in items for file in item], labels)
        if doubt := labelled.doubt or lost:
            raise ValueError(f'{doubt}. To play the source without classes, set layout = "*"')
        told = {key: getattr(labelled, key) for key in ("splits", "labels", "objects", "notes")}
        namesakes = labelled.namesakes([first for first, *_ in items])
        return told | {"passed_over": tuple(passed_over), "namesakes": namesakes}

    def left_out(self, used: list[Path], labels: list[str] | None) -> tuple[list[str], str | None]:
        """Return what was not read, in phrases, and a complaint if a whole class or split was not.

        The files that were `used` have these `labels`.
        """
        others = sorted(set(self.chosen).difference(used))
        read = {each for home in {path.parent for path in used} for each in (home, *home.parents)}
        homes = {(path.parent, label) for path, label in zip(used, labels or (), strict=False)}
        classes = {
            next((each for each in (home, *home.parents) if each.name == label), home)
            for home, label in homes
        }
        unread, complaint = defaultdict(list), None
        for path in others:
            if path.parent not in read and classes.isdisjoint(path.parents):
                unread[min(set(path.parents) - read)].append(path)
        for home, files in unread.items():
            if labels and any(path.suffix.lower() in _PICTURES for path in files):
                complaint = (
                    f"{home} would be left out, as it holds nothing that this world reads"
                    f"{only(files)}. Convert them, or move that folder away"
                )
        phrases = _count_by_suffix(others)
        phrases += [f"the folder {home.relative_to(self.folder).as_posix()}" for home in unread]
        if unchosen := len(self.every) - len(self.chosen):
            phrases.insert(0, f"{counted(unchosen, 'file')} that `files` leaves out")
        return phrases, complaint


def read_folder(
    folder: Path, every: list[Path], reduction: Reduction, options: ReadOptions
) -> Dataset:
    """Read a folder, given `every` file in it: its IDX or CIFAR files, its images or its arrays."""
    source = SourceFiles(folder, options.files, every)
    files, labels = source.chosen, None
    plain = replace(options, files=None, split_by="object")  # Only images tell of objects.
    if used := [path for path in files if is_idx(path)]:
        dataset = read_idx_files(folder, used, reduction, plain)
    elif used := [path for path in files if is_cifar(path)]:
        dataset = read_cifar(folder, used, reduction, plain)
        used += name_files(used[0])
    elif used := images_among(files):
        options.allow_only(folder, "white", "layout", "files", "split_by")
        if options.files is None:
            refuse_masks(used)
        labelled = FileLabels(folder, used, options.layout)
        dataset = dataset_from_images(folder, used, reduction, options, labelled)
        labels = labelled.labels
    elif splits := split_files(folder, files, options.files not in (None, "*")):
        dataset, used = read_split_files(folder, splits, reduction, plain), list(splits)
    else:
        refuse_pickles(files)
        raise ValueError(
            f"{folder} holds no images, and no data set that miln knows{only(files)}. For a video, "
            "an array or a table, name the file itself, or choose several with `files`. An event "
            "camera's recordings are for the world miln/Events-v0"
        )
    phrases, lost = source.left_out(used, labels)
    passed_over = *phrases, *dataset.passed_over
    return replace(dataset, passed_over=passed_over, ambiguity=dataset.ambiguity or lost)


def only(files: list[Path]) -> str:
    """Return the end of a complaint, such as ", only 2 .txt files"."""
    return f", only {listed(_count_by_suffix(files))}" if files else ""


def _count_by_suffix(files: list[Path]) -> list[str]:
    kinds = Counter(path.suffix.lower() or "extensionless" for path in files)
    return [counted(count, f"{kind} file") for kind, count in kinds.most_common()]
