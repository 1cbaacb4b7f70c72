"""Accuracy under a chip's faults: learned with them, or given them afterwards."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from ...agents import Agent
from ...cortex.network import MOTOR
from ..classes import share_correct
from ..drawing.layouts import plot_lines
from .accuracy import name_items
from .items import Items
from .metric import ONE_IN_CLASSES, Metric, share
from .panels import MEANS
from .probe import Bench, Chart, HeldOutProbe
from .readings import Reading, Readings

_AXES = {"bits": "Bits of a weight", "dead": "Share of dead neurons", "noise": "Membrane noise"}
_LEARNED, _AFTERWARDS = "learned with it", "given it afterwards"


class Faults(HeldOutProbe):
    """Tests the animal as it is and, if it has no faults, copies that are given one in every layer.

    Its chart sets those copies beside the conditions whose layers had that fault from birth.

    Attributes
    ----------
    bits, dead, noise
        The values of those settings of a layer that the copies are given.
    items
        The most items to ask for. By default all.
    """

    headlines: ClassVar = ("accuracy",)
    once: ClassVar = True
    names_classes: ClassVar = True

    bits: list[Annotated[int, Field(ge=1, le=16)]] = Field([1, 2, 3, 4], max_length=16)
    dead: list[Annotated[float, Field(gt=0, lt=1)]] = Field([0.25, 0.5, 0.75], max_length=20)
    noise: list[Annotated[float, Field(gt=0, le=1)]] = Field([0.01, 0.03, 0.1], max_length=20)
    items: PositiveInt | None = None

    def definitions(self) -> dict[str, Metric]:
        named = "The share of items named correctly"
        return {"accuracy": share(f"{named} by the animal as it is.", ONE_IN_CLASSES)} | {
            name: share(f"{named} once it is given {fault} = {level:g}.", ONE_IN_CLASSES)
            for name, (fault, level) in self._afterwards().items()
        }

    def absent(self, agent: Agent) -> dict[str, str]:
        reason = "the animal has a fault already"
        return dict.fromkeys(self._afterwards(), reason) if _faults_of(agent) else {}

    def check(self, agent: Agent, bench: Bench) -> None:
        self._score(agent, bench, 1)
        for fault, level in self._afterwards().values():
            _layers_with(agent, fault, level)

    def measure(self, agent: Agent, bench: Bench) -> Reading:
        own, metrics = _faults_of(agent), {"accuracy": self._score(agent, bench, self.items)}
        rows = [(_LEARNED, *fault, metrics["accuracy"]) for fault in own if len(own) == 1]
        for name, fault in () if own else self._afterwards().items():
            faulty = agent.with_layers(_layers_with(agent, *fault))
            metrics[name] = self._score(faulty, bench, self.items)
            rows.append((_AFTERWARDS, *fault, metrics[name]))
        columns = zip(("when", "fault", "level", "accuracy"), zip(*rows, strict=True), strict=False)
        return Reading({MOTOR: metrics}, arrays={key: np.array(values) for key, values in columns})

    def charts(self, results: Readings) -> Iterator[Chart]:
        if not (final := results.final(self.name).having(lambda reading: bool(reading.arrays))):
            return
        numbers: Any = final.table(lambda reading: reading.arrays)
        # Conditions that meet at a point of a curve differ in something else, so each gets its own.
        shared = numbers.duplicated(["when", "fault", "level", "seed"], keep=False)
        apart = shared.groupby(numbers["when"]).transform("any")
        numbers["curve"] = numbers["when"].mask(
            apart, numbers["condition"] + ": " + numbers["when"]
        )
        drawn = numbers.sort_values(["fault", "curve"], ascending=[True, False])
        drawn["condition"], labels = drawn["curve"], ("", "Share of items named")
        figure = plot_lines(drawn, "level", "accuracy", labels, by="fault", limits=(0, 1))
        for ax, (fault, rows) in zip(figure.axes, drawn.groupby("fault"), strict=True):
            ax.set_xticks(levels := sorted(set(rows["level"])), [f"{each:g}" for each in levels])
            ax.set_xlabel(_AXES[fault])
        caption = (
            f"{MEANS} A fault that is given afterwards goes to a copy of a sound animal, which "
            "then learns no more."
        )
        yield Chart(self.name, f"Accuracy under faults ({self.name})", caption, figure, numbers)

    def _score(self, agent: Agent, bench: Bench, most: int | None) -> float:
        with closing(bench.world(self.world)) as env:
            return share_correct(name_items(Items(agent, bench, self.world, env), most))

    def _afterwards(self) -> dict[str, tuple[str, float]]:
        """Return each fault and level to give, by the name of its metric."""
        return {
            f"after_{fault}_{level:g}": (fault, level)
            for fault in _AXES
            for level in getattr(self, fault)
        }


def _faults_of(agent: Agent) -> set[tuple[str, float]]:
    found = {(fault, getattr(layer, fault)) for layer in agent.layers for fault in _AXES}
    return {(fault, level) for fault, level in found if level}


def _layers_with(agent: Agent, fault: str, level: float) -> list[Any]:
    return [replace(layer, **{fault: level}) for layer in agent.layers]
