"""How a world prints, and what a notebook shows of it."""

import io
import reprlib
from base64 import b64encode
from collections.abc import Callable, Sequence
from copy import copy
from html import escape
from typing import Any

import gymnasium as gym
import numpy as np
from PIL import Image

from ..basics.frames import bounded_images, picture
from ..basics.frames.axes import images_in
from ..basics.wording import counted

_SAMPLES = 8

_SHOWN_PIXELS, _KEPT_PIXELS = 96, 256


class Displayed:
    """Makes a world or a restriction print in a line, and show a few frames in a notebook."""

    def _samples(self) -> Sequence[Any]:
        """Return a few observations, taken without changing the world, or none."""
        return ()

    def __repr__(self) -> str:
        *wrappers, env = wrapper_stack(self)
        facts = [_describe_space(env.observation_space)]
        if items := getattr(env, "items", 0):
            facts.append(counted(items, getattr(env, "item_name", "picture")))
        if classes := len(getattr(env, "shown_classes", ())):
            facts.append(counted(classes, "class", "classes"))
        worn = ", ".join(map(_describe_wrapper, reversed(wrappers)))
        through = f"; through {worn}" if worn else ""
        return f"<{type(env).__name__}: {', '.join(facts)}{through}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        env: Any = self
        boxes, samples = images_in(env.observation_space), self._samples()
        rows = [
            "".join(_img_tag(each if key is None else each[key], boxes[key]) for each in samples)
            for key in bounded_images(env.observation_space)
        ]
        return "".join(f"<p>{row}</p>" for row in [escape(repr(self)), *rows] if row)


def wrapper_stack(env: Any) -> list[Any]:
    """Return the wrappers from the outermost in, then the world."""
    return [env, *wrapper_stack(env.env)] if isinstance(env, gym.Wrapper) else [env]


def film_samples(film: Callable[[int, int, int], Any], world: Any) -> list[np.ndarray]:
    """Return a passive world's `typical_frames` from its film, or from one through restrictions."""
    return [film(0, frame, 1).frames[0] for frame in world.typical_frames(_SAMPLES)]


def episode_samples(env: gym.Env) -> list[Any]:
    """Return the first observations of a few episodes, played in a shallow copy of the world."""
    clone = _shallow_copy(env)
    return [clone.reset(seed=seed)[0] for seed in range(_SAMPLES)]


def _shallow_copy(env: gym.Env) -> gym.Env:
    clone = copy(env)
    if isinstance(clone, gym.Wrapper):
        clone.env = _shallow_copy(clone.env)
    return clone


def _describe_wrapper(wrapper: gym.Wrapper) -> str:
    # Gymnasium's RecordConstructorArgs keeps the arguments there.
    settings = getattr(wrapper, "_saved_kwargs", {})
    texts = {key: reprlib.repr(value) for key, value in settings.items()}
    shown = [f"{key}={text}" for key, text in texts.items() if text not in ("None", "'both'")]
    return f"{type(wrapper).__name__}({', '.join(shown)})"


def _describe_space(space: gym.Space) -> str:
    if isinstance(space, gym.spaces.Dict):
        return f"senses {' and '.join(space)}"
    return f"frames of {'×'.join(map(str, space.shape or ()))}"


def _img_tag(observation: np.ndarray, space: gym.Space) -> str:
    """Return an HTML image. Eyes stand side by side, and so do channels other than RGB."""
    image = Image.fromarray(picture(np.asarray(observation), space))
    image.thumbnail((_KEPT_PIXELS, _KEPT_PIXELS))
    image.save(file := io.BytesIO(), "png")
    style = f"display:inline;height:{_SHOWN_PIXELS}px;margin:2px;image-rendering:pixelated"
    source = f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
    return f'<img alt="A frame" style="{style}" src="{source}">'
