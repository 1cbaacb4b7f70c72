"""One layer on the rate engine, as scikit-learn estimators.

Rows are compared by their cosine, with no preprocessing: centre or whiten them first if needed.
"""

import copy
import zlib
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from ..cortex import Block, Layer, Network, Regime
from ..cortex.network import RETINA
from ..cortex.running import RunningCortex
from .motor import batch_size

_FLOAT_ROWS: dict[str, Any] = {"dtype": [np.float64, np.float32]}


@dataclass(eq=False, repr=False)
class _SheetEstimator(BaseEstimator):
    """The network, the training loop and the checks that both estimators share."""

    shape: tuple[int, int] = (10, 10)
    _: KW_ONLY
    top_k: int = 5
    neighbourhood: Literal["none", "3x3", "gaussian"] = "none"
    response: Literal["cosine", "paper"] = "cosine"
    shuffle: bool = True
    random_state: Any = 0

    @property
    def components_(self) -> np.ndarray:
        """(neurons, features): the lobe components as unit vectors, zero for an unborn neuron."""
        weights = self._cortex.state.sheets["sheet"].weights
        lengths = np.linalg.norm(weights, axis=1, keepdims=True)
        return weights / np.where(lengths, lengths, 1)

    def _create_network(self, features: int, classes: int) -> None:
        settings = self.get_params()
        seed = check_random_state(settings.pop("random_state")).randint(2**31)
        del settings["shuffle"]
        layers = [Layer("sheet", **settings)]
        network = Network({RETINA: (1, 1, features)}, layers, {"class": [classes]})
        self._cortex = RunningCortex(network, "rate", seed)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_cortex")

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A copy, since joblib may have loaded the arrays into read-only memory.
        super().__setstate__(copy.deepcopy(state))

    def _learn(self, rows: np.ndarray, labels: np.ndarray, shuffle: bool) -> Self:
        """Make one pass over the rows. `labels` has the index of each one's class, or -1."""
        order = np.arange(len(rows))
        if shuffle:
            np.random.default_rng(self._cortex.state.seed).shuffle(order)
        classes = np.arange(self._cortex.network.motor.size)
        for part in self._batches(len(rows)):
            imposed = (labels[order[part], None] == classes).astype(np.float32)
            block = Block(self._inputs(rows[order[part]]), imposed, np.ones(len(imposed), bool))
            self._cortex.advance(block, Regime((True,)))
        return self

    def _batches(self, rows: int) -> Iterator[slice]:
        step = batch_size(self._cortex.network.motor.size)
        return (slice(first, first + step) for first in range(0, rows, step))

    def _inputs(self, rows: np.ndarray) -> np.ndarray:
        """Return rows of any magnitude as float32 that the engine can square."""
        with np.errstate(all="ignore"):
            inputs = rows.astype(np.float32, order="C")
            squares = np.vecdot(inputs, inputs)
        if (extreme := (squares < 1e-12) | ~(squares < 1e12)).any():
            inputs[extreme] = _rescaled(rows[extreme])
        # The paper's drive grows with a row's length.
        if self._cortex.network.layers[0].response == "paper":
            lengths = np.linalg.norm(inputs, axis=1, keepdims=True)
            inputs /= np.where(lengths, lengths, 1)
        return inputs

    def _check_rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False, **_FLOAT_ROWS))


@dataclass(eq=False, repr=False)
class MILNClassifier(ClassifierMixin, _SheetEstimator):
    """A classifier: one sheet of neurons that learns with a teacher, and its motor layer.

    Parameters
    ----------
    shape, top_k, top_down, neighbourhood, response, recycle
        As in `miln.cortex.Layer`.
    shuffle
        Whether `fit` takes the rows in a random order. Otherwise rows that are sorted by class give
        the whole sheet to the first class. `partial_fit` always keeps their order.
    random_state
        Seeds that order, the places at which neurons are born, and any guesses.
    """

    shape: tuple[int, int] = (20, 20)
    _: KW_ONLY
    top_down: float = 0.3
    recycle: bool = False

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Start afresh, and make one pass over the (rows, features) `X` and their labels `y`."""
        return self._learn(*self._check_labelled(X, y, None, first=True), shuffle=self.shuffle)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn from more rows, in their order. The first call must name all the `classes`."""
        first = not hasattr(self, "classes_")
        if first and classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit")
        repeated = not first and classes is not None
        if repeated and not np.array_equal(unique_labels(classes), self.classes_):
            raise ValueError(f"classes differ from those of the first call, {self.classes_}")
        return self._learn(*self._check_labelled(X, y, classes, first), shuffle=False)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return (rows, classes): the shares of the votes, which are not calibrated."""
        votes = np.vstack([*self._votes(self._check_rows(X))])
        votes[~votes.any(axis=1)] = 1
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return each row's class with the most votes, or a seeded guess if it gets none."""
        rows = self._check_rows(X)
        batches = self._votes(rows)
        best = np.concatenate([np.where(v.any(axis=1), v.argmax(axis=1), -1) for v in batches])
        if (unvoted := best < 0).any():
            # The rows seed the guesses too, or calls with one row each would all guess alike.
            checksum = zlib.crc32(_rescaled(rows[unvoted]).tobytes())
            random = np.random.default_rng([self._cortex.state.seed, checksum])
            best[unvoted] = random.integers(len(self.classes_), size=unvoted.sum())
        return self.classes_[best]

    def _votes(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """Yield (rows, classes) votes, a batch at a time."""
        for part in self._batches(len(rows)):
            yield self._cortex.engine.respond(self._inputs(rows[part])).votes

    def _check_labelled(
        self, X: Any, y: Any, classes: Any, first: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        rows, labels = map(np.asarray, validate_data(self, X, y, reset=first, **_FLOAT_ROWS))
        check_classification_targets(labels)
        if first:
            self.classes_ = unique_labels(labels if classes is None else classes)
            self._create_network(rows.shape[1], len(self.classes_))
        if not np.isin(labels, self.classes_).all():
            raise ValueError(f"y has labels that are not among the classes {self.classes_}")
        return rows, np.searchsorted(self.classes_, labels)


class LobeComponentAnalysis(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _SheetEstimator):
    """A transformer: one sheet of neurons that learns with no teacher (the paper's CCI LCA).

    The parameters are those of `MILNClassifier`, without `top_down` and `recycle`.
    """

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Start afresh, and make one pass over the (rows, features) `X`. `y` is ignored."""
        return self._learn(*self._check_unlabelled(X, first=True), shuffle=self.shuffle)

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn from more rows, in their order. `y` is ignored."""
        first = not self.__sklearn_is_fitted__()
        return self._learn(*self._check_unlabelled(X, first), shuffle=False)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return (rows, neurons): the firing after lateral inhibition."""
        rows = self._check_rows(X)
        record = np.zeros((len(rows), 2, self._n_features_out), np.float32)
        self._cortex.engine.respond(self._inputs(rows), record)
        return record[:, 1].copy()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]  # pyright: ignore
        return tags

    def _check_unlabelled(self, X: Any, first: bool) -> tuple[np.ndarray, np.ndarray]:
        rows = np.asarray(validate_data(self, X, reset=first, **_FLOAT_ROWS))
        if first:
            self._create_network(rows.shape[1], 1)
            self._n_features_out = self._cortex.network.layers[0].size
        return rows, np.full(len(rows), -1)


def _rescaled(rows: np.ndarray) -> np.ndarray:
    """Return float32 rows that peak near 1. A power of two changes no bit of a cosine."""
    _, exponents = np.frexp(np.abs(rows).max(axis=1, keepdims=True))
    return np.ldexp(rows, -exponents).astype(np.float32, order="C")
