"""Embedding pictures and files in a page, so that a mailed copy has them. See web/downloads.js."""

import io
import zlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from PIL import Image

from .figures import FOLDER, RenderedChart

_ALREADY_COMPRESSED = {"png": "image/png", "gif": "image/gif"}
_GZIP, _GZIP_WBITS, _LEVEL = "application/gzip", 31, 4
_CHUNK = 1 << 20
_SVG, _LARGEST_SVG = "image/svg+xml", 1_200_000


class Download(NamedTuple):
    """A file as a link offers it.

    Attributes
    ----------
    path
        Within the run folder.
    size
        In bytes, before compression.
    address
        A data URI, mostly of a gzip file. It is empty if the page has no room for it.
    """

    path: str
    size: int
    address: str

    @property
    def name(self) -> str:
        """The name under which a browser without scripts saves it."""
        return self.path.rpartition("/")[2] + ".gz" * self.address.startswith(f"data:{_GZIP}")


class Embedded:
    """What a page holds of some charts and other files. The largest are left out to fit.

    Pictures may take half of the `budget`, and with the files seven tenths.

    Attributes
    ----------
    pictures
        Each chart's, by its stem, as a data URI that is empty if there is no room.
    downloads
        By path in the run folder. A chart whose picture is its SVG has none for its SVG and PNG.
    size
        The bytes that all of those take.
    """

    def __init__(
        self, charts: Sequence[RenderedChart], others: Mapping[str, bytes], budget: int
    ) -> None:
        self.pictures = _within({chart.stem: _picture(chart) for chart in charts}, budget // 2)
        files = dict(others)
        for chart in charts:
            shown = ("svg", "png") if self.pictures[chart.stem].startswith(f"data:{_SVG}") else ()
            files |= {
                f"{FOLDER}/{chart.stem}.{k}": v for k, v in chart.files.items() if k not in shown
            }
        room = budget * 7 // 10 - sum(map(len, self.pictures.values()))
        kept = _within({path: _address(path, each, room) for path, each in files.items()}, room)
        self.downloads = {path: Download(path, len(files[path]), kept[path]) for path in files}
        self.size = sum(map(len, [*self.pictures.values(), *kept.values()]))


def data_uri(kind: str, content: bytes) -> str:
    """Return content of that media type as a data URI."""
    return f"data:{kind};base64,{b64encode(content).decode()}"


def image_uri(image: Image.Image, kind: str, **options: Any) -> str:
    """Return an image as a data URI, in a format such as "webp" and with Pillow's options."""
    image.save(file := io.BytesIO(), kind, **options)
    return data_uri(f"image/{kind}", file.getvalue())


def _picture(chart: RenderedChart) -> str:
    if len(chart.files["svg"]) <= _LARGEST_SVG:
        return data_uri(_SVG, chart.files["svg"])
    image = Image.open(io.BytesIO(chart.files["png"])).convert("RGB")
    image.thumbnail((4000, 4000))
    return image_uri(image, "webp", quality=80, method=2)


def _within(addresses: Mapping[str, str], budget: int) -> dict[str, str]:
    """Return the data URIs by name, with the largest made empty so that the rest fit the budget."""
    kept = {}
    # A large PNG is left out sooner than a table, since its SVG shows the same.
    for name in sorted(addresses, key=lambda n: len(addresses[n]) * (1 + 4 * n.endswith(".png"))):
        kept[name] = addresses[name] if len(addresses[name]) <= budget else ""
        budget -= len(kept[name])
    return kept


def _address(path: str, content: bytes, budget: int) -> str:
    """Return a file's data URI, or "" as soon as compressing it has passed the budget."""
    if kind := _ALREADY_COMPRESSED.get(path.rpartition(".")[2]):
        return data_uri(kind, content)
    compressor, packed = zlib.compressobj(_LEVEL, wbits=_GZIP_WBITS), bytearray()
    for start in range(0, len(content), _CHUNK):
        packed += compressor.compress(content[start : start + _CHUNK])
        if len(packed) > budget * 3 / 4:  # base64 adds a third
            return ""
    return data_uri(_GZIP, bytes(packed) + compressor.flush())
