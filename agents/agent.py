"""`Agent`, the animal: it joins `senses`, a cortex and a `motor` code behind Gymnasium's spaces."""

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, get_args

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box
from pydantic import TypeAdapter

from ..basics.plugins import is_import_path
from ..basics.validation.spelling import check_known
from ..cortex import (
    Block,
    Context,
    Engine,
    EngineName,
    Layer,
    Network,
    Regime,
    Sheet,
    engine_type,
    growth,
)
from ..cortex.clock import frame_ticks
from ..cortex.engine import NO_RECORD, Practice
from ..cortex.interrupt import deferred_interrupt
from ..cortex.runaway import check_runaway
from ..cortex.running import RunningCortex
from ..cortex.state import Synapses, named_variables, synapses_of
from . import checkpoint
from .display import describe_layers, layer_table
from .motor import UNTAUGHT, MotorCode
from .reflex import Following, Reflex
from .response import Response
from .retina import Retina
from .senses import History, ImageSense, Observations, Senses, frame_mask
from .vectorised import check_not_vectorised

_LAYERS, _RETINA = TypeAdapter(tuple[Layer, ...]), TypeAdapter(Retina)
_REFLEX = TypeAdapter(Reflex | None)

_SAMPLES, _SAMPLE_STEP = 32, 31
"""How many `Agent.input_lengths` are kept, and the frames between them: a prime, unlike a dwell."""

_FRAMES_OF_A_TRIAL = 1 << 40
"""Each trial numbers its frames apart from life's and from other trials', for a camera's noise."""


class Agent:
    """An animal that answers every frame and learns from it, with or without a teacher.

    Parameters
    ----------
    observation_space, action_space
        The spaces of the world in which the agent will live.
    layers
        The layers of its cortex, from the retina up: each a `Layer`, or a table of its keys.
    retina
        How it sees images: a `Retina`, a table of its keys, or only its kind.
    seed
        Decides where on a sheet each neuron is born, and the agent's random actions.
    engine
        ``"rate"``, ``"spiking"``, ``"reference"``, or the import path of an `Engine` of your own.
    practice, plastic
        The first values of these attributes, which can be changed during a life.
    reflex
        An inborn `Reflex` that steers its body in a scenario's chamber, or a table of its keys.
    """

    def __init__(
        self,
        observation_space: Space,
        action_space: Space,
        layers: Sequence[Layer | Mapping[str, Any]],
        retina: Retina | Mapping[str, Any] | str = "raw",
        *,
        seed: int = 0,
        engine: EngineName = "rate",
        practice: Practice | None = None,
        plastic: Iterable[str] | None = None,
        reflex: Reflex | Mapping[str, Any] | None = None,
    ) -> None:
        self.reflex: Reflex | None = _REFLEX.validate_python(reflex)
        self.layers = _LAYERS.validate_python(layers)
        self.retina = _RETINA.validate_python(
            {"kind": retina} if isinstance(retina, str) else retina
        )
        if self.retina.axes is None:
            check_not_vectorised(observation_space, action_space)
        self.observation_space = self.retina.declare(observation_space)
        self.senses = Senses(self.observation_space, self.retina, self.layers, seed)
        engine_type(engine)  # which imports it
        self._wire(action_space, engine, seed)
        self._regime = Regime(())
        self.practice, self.plastic = practice, plastic
        self.notes: dict[str, Any] = {}
        """Anything that JSON can hold. It is saved with the agent."""
        self.seen_pictures: np.ndarray | None = np.empty(0, np.uint64)
        """The uint64 ids of the pictures on which scenarios have reared the agent. `None` means
        that they were not recorded."""
        self.unrecorded = False
        """Whether it may have met pictures beyond `seen_pictures`. `step` and `live` set this."""
        self.input_lengths: list[float] = []
        """The length of the first layer's input, as a vector, in some of its latest frames."""
        self.winners = np.empty((0, len(self.layers)), np.int64)
        """(frames, layers): each layer's winner in the last `step` or `live`, or -1 for none."""
        self.reset()

    def _wire(self, action_space: Space, engine: EngineName, seed: int) -> None:
        """Make the motor code, and an unborn cortex between the senses and that."""
        self.action_space, self._motor = action_space, MotorCode(action_space)
        self.network = Network(self.senses.shapes, self.layers, self._motor.sizes)
        self._cortex = RunningCortex(self.network, engine, seed)

    # Living

    def step(self, observation: Any, teacher: Any = None) -> Any:
        """Answer one frame, and then learn from it.

        Parameters
        ----------
        observation
            A member of the observation space.
        teacher
            The right action. Without one, the agent learns as its `practice` says.

        Returns
        -------
        action
            The agent's own answer, never the teacher's. Before its first lesson, a random one.
        """
        starts, age = np.array([self._at_episode_start]), self._cortex.state.frames
        frames = observation[None] if type(observation) is np.ndarray else [observation]  # no copy
        inputs, history = self.senses.encode(frames, starts, self._history, age)
        block = Block(inputs, self._motor.encode_one(teacher), starts)
        self._cortex.start(self._regime)
        with deferred_interrupt():
            votes, self.winners = self._cortex.advance(block, self._regime)
            self._go_on_from(history, inputs, age)
        return self._motor.choose_one(votes, self.seed, age)

    def live(
        self,
        frames: Observations,
        teacher: Sequence[Any] | np.ndarray | None = None,
        *,
        taught: np.ndarray | None = None,
        starts: np.ndarray | None = None,
        practise: bool = True,
    ) -> Any:
        """Live many frames. The result is that of `step` bit for bit, but several times sooner.

        Ctrl-C takes effect between two frames. The attribute `frames` then tells how many were
        lived, and living the rest gives the same animal as if there had been no interruption.

        Parameters
        ----------
        frames
            The observations, in order.
        teacher
            The right action, or `None`, for each frame.
        taught
            (frames,) bool: the frames whose `teacher` counts. By default, all.
        starts
            (frames,) bool: the frames before which the agent is `reset`.
        practise
            False if the agent's own answers mean nothing here and should not train its motor layer.

        Returns
        -------
        actions
            The agent's own answers: an array for a Discrete space, or else a list.
        """
        count = len(frames)
        starts = frame_mask(starts, "starts", count)
        starts[0] |= self._at_episode_start
        before, first = self._history, self.frames
        inputs, after = self.senses.encode(frames, starts, before, first)
        if teacher is None:
            lessons = self._motor.lessons([None]).repeat(count, axis=0)
        else:
            lessons = self._motor.lessons(teacher)
        if len(lessons) != count:
            raise ValueError(f"teacher has {len(lessons)} actions for {count} frames")
        if taught is not None:
            lessons[~frame_mask(taught, "taught", count)] = UNTAUGHT
        regime = self._regime if practise else Regime(self._regime.plastic, practise=False)

        self._cortex.start(self._regime)
        winners, actions, done = np.empty((count, len(self.layers)), np.int64), [], 0
        try:
            while done < count:
                part, age = slice(done, done + self._motor.batch_size), self.frames
                block = Block(inputs[part], self._motor.encode(lessons[part]), starts[part])
                with deferred_interrupt():
                    votes, winners[part] = self._cortex.advance(block, regime)
                    done = self.frames - first
                    self.winners = winners[:done]
                actions.append(self._motor.choose(votes[: self.frames - age], self.seed, age))
        finally:
            with deferred_interrupt():
                if 0 < (done := self.frames - first) < count:  # The history is of those lived.
                    after = self.senses.encode(frames[:done], starts[:done], before, first)[1]
                if done:
                    self._go_on_from(after, inputs[:done], first)
        return self._motor.join(actions)

    def listen(self, source: Any, frame_ms: float | None = None, teacher: Any = None) -> Any:
        """Return a Brian2 object through which the agent lives a group's spikes, as they come.

        Put it in a `brian2.Network` beside the group. At the end of each frame, the agent takes a
        `step` on each neuron's count of spikes, and the object's `actions` gain its answer.

        Parameters
        ----------
        source
            Any Brian2 group that spikes, with a neuron for each number of an observation, in order.
        frame_ms
            How long a frame lasts. By default, as long as one of the spiking engine's, so that the
            two networks keep the same time.
        teacher
            The right action, or a function from a frame's number to that or `None`.
        """
        from ..cortex.spiking.listener import Listener  # Brian2 is slow to load

        space = self.observation_space
        if not isinstance(space, Box) or len(source) != space.low.size:
            raise ValueError(
                f"source has {len(source):,} neurons, so the animal needs a Box of that many "
                f"numbers, not {space}"
            )
        if self.senses.has_camera:
            raise ValueError('spikes are events already: give retina.axes a "polarity", or be raw')

        def live(spikes: np.ndarray, lesson: Any) -> Any:
            return self.step(spikes.reshape(space.shape), lesson)

        usual: int = getattr(self.engine, "ticks", frame_ticks(self.network))
        return Listener(source, usual if frame_ms is None else frame_ms, teacher, live)

    def reset(self) -> None:
        """Begin an episode: forget the recent frames, but nothing that was learned."""
        self._history, self._at_episode_start = self.senses.empty_history(), True

    def _go_on_from(self, history: History, inputs: np.ndarray, age: int) -> None:
        """Note that these inputs were lived from that age on, and left the senses this history."""
        self._history, self._at_episode_start, self.unrecorded = history, False, True
        if (first := -age % _SAMPLE_STEP) < len(inputs):
            source = self.network.wiring[self.layers[0].name].source
            sample = inputs[first::_SAMPLE_STEP, source.start : source.stop]
            lengths = np.sqrt(np.square(sample).sum(axis=1))
            self.input_lengths = [*self.input_lengths, *lengths[lengths > 0].tolist()][-_SAMPLES:]

    # Answering without learning

    def act(self, observation: Any, given: Mapping[str, Any] | None = None) -> Any:
        """Return the action that `step` would, and change nothing. Any noise is drawn anew.

        Parameters
        ----------
        observation
            A member of the observation space.
        given
            Parts of a Dict action, such as ``{"type": 3}``. They are imposed, and guide the layers
            from the top down as they answer the rest.
        """
        starts, inputs = np.array([self._at_episode_start]), self.encode([observation], resume=True)
        imposed = self._motor.given(None if given is None else [given], 1)
        memory = self._cortex.state.episode_memory() and self._cortex.sync().episode_memory()
        context = Context(memory={key: array.copy() for key, array in memory.items()})
        votes, _ = self.engine.respond(inputs, starts=starts, given=imposed, context=context)
        return self._motor.choose_one(self._motor.overrule(votes, imposed), self.seed, self.frames)

    def babble(self) -> Any:
        """Return a random action, which depends only on the agent's seed and age."""
        no_votes = np.zeros((1, self._motor.size))
        return self._motor.choose_one(no_votes, self.seed, self.frames)

    def respond(
        self,
        frames: Observations,
        starts: np.ndarray | None = None,
        *,
        trial: int = 0,
        given: Sequence[Any] | None = None,
    ) -> Response:
        """Record every neuron's response to the frames, and change nothing.

        Parameters
        ----------
        frames
            The observations, in order. The first begins an episode.
        starts
            (frames,) bool: true where another episode begins.
        trial
            Another number draws other membrane noise for the same animal and frames.
        given
            For each frame, `None` or what to impose, as in `act`.

        Returns
        -------
        Response
            Drives, firing and actions. Where no neuron votes, the action is a guess, as in life.
        """
        neurons = sum(wiring.neurons.size for wiring in self.network.wiring.values())
        record = np.zeros((len(frames), 2, neurons), np.float32)
        response = Response({}, {}, self._present(frames, starts, given, trial, record))
        for name, wiring in self.network.wiring.items():
            own = record[..., self.network.among_layers(wiring.neurons)]
            response.drive[name], response.firing[name] = own[:, 0], own[:, 1]
        return response

    def answer(
        self,
        frames: Observations,
        starts: np.ndarray | None = None,
        babble: int | None = None,
        *,
        trial: int = 0,
        given: Sequence[Any] | None = None,
        by_episode: bool = False,
    ) -> Any:
        """Return only the actions of `respond`, which takes far less memory.

        Parameters
        ----------
        frames, starts, trial, given
            As in `respond`.
        babble
            A seed for the guesses where no neuron votes, in place of the agent's seed and age.
        by_episode
            Return one action for each episode, from the votes of all its frames together.
        """
        return self._present(frames, starts, given, trial, NO_RECORD, babble, by_episode)

    def encode(
        self, frames: Observations, starts: np.ndarray | None = None, *, resume: bool = False
    ) -> np.ndarray:
        """Return what the senses would give the cortex for these frames: (frames, inputs) float32.

        `starts` is as in `respond`. The first frame begins an episode, unless `resume` continues
        the agent's present one.
        """
        starts = frame_mask(starts, "starts", len(frames))
        starts[0] |= self._at_episode_start or not resume
        return self.senses.encode(frames, starts, self._history, self.frames)[0]

    def familiarity(self, frames: Observations) -> float:
        """Return the last layer's strongest drive, as a mean over a look's frames but its first."""
        return float(self.respond(frames).drive[self.layers[-1].name][1:].max(axis=1).mean())

    def following(self, seed: Any = 0) -> Following:
        """Return its `reflex` as it is at an episode's start, ready to `decide` each action."""
        if self.reflex is None:
            raise ValueError("this animal has no reflex")
        return Following(self.reflex, self.observation_space, self.familiarity, seed)

    def _present(
        self,
        frames: Observations,
        starts: np.ndarray | None,
        given: Sequence[Any] | None,
        trial: int,
        record: np.ndarray,
        babble: int | None = None,
        by_episode: bool = False,
    ) -> Any:
        """Fill the `record`, and return the actions of `answer`."""
        seed, age = (self.seed, self.frames) if babble is None else (babble, 0)
        motor, starts = self._motor, frame_mask(starts, "starts", len(frames))
        starts[0] = True
        episodes = np.cumsum(starts) - 1
        totals = np.zeros((episodes[-1] + 1 if by_episode else 0, motor.size))
        context, history, actions = Context(trial), self.senses.empty_history(), []
        imposed = motor.given(given, len(frames))
        self.engine.sync()  # The caller may hold the sheets, and have edited them.
        for first in range(0, len(frames), motor.batch_size):
            part = slice(first, first + motor.batch_size)
            number = (trial + 1) * _FRAMES_OF_A_TRIAL + age + first
            inputs, history = self.senses.encode(frames[part], starts[part], history, number)
            signal = None if imposed is None else imposed[part]
            votes, _ = self.engine.respond(
                inputs, record[part], starts=starts[part], given=signal, context=context
            )
            votes = motor.overrule(votes, signal)
            if by_episode:
                np.add.at(totals, episodes[part], votes)
            else:
                actions.append(motor.choose(votes, seed, age + first))
        self.engine.sync()  # And may edit them next.
        return motor.choose(totals, seed, age) if by_episode else motor.join(actions)

    # Settings and state

    @property
    def practice(self) -> Practice:
        """How the agent learns from a frame with no lesson.

        With ``"own"`` any neuron may learn. With ``"keep"``, those that hold a skill do not.
        ``"hold"`` imposes an episode's first answer on all its frames. Setting `None` gives
        ``"own"`` to an animal that sees images, and ``"keep"`` to any other.
        """
        if self._regime.hold:
            return "hold"
        return "keep" if self._regime.keep else "own"

    @practice.setter
    def practice(self, practice: Practice | None) -> None:
        if practice is None:
            sees_images = any(isinstance(sense, ImageSense) for sense in self.senses.values())
            practice = "own" if sees_images else "keep"
        check_known("kind", practice, get_args(Practice), "practice")
        self._regime = self._regime._replace(hold=practice == "hold", keep=practice == "keep")

    @property
    def plastic(self) -> list[str]:
        """The names of the layers that learn. Setting `None` makes all of them learn.

        Births, and the motor layer's lessons, go on in the other layers too.
        """
        pairs = zip(self.layers, self._regime.plastic, strict=True)
        return [layer.name for layer, plastic in pairs if plastic]

    @plastic.setter
    def plastic(self, names: Iterable[str] | None) -> None:
        if names is None:
            names = self.network.wiring
        elif isinstance(names, str):
            names = [names]
        chosen = [self.network.find(name).layer for name in names]
        self._regime = self._regime._replace(plastic=tuple(each in chosen for each in self.layers))

    @property
    def frames(self) -> int:
        """The agent's age: how many frames it has lived."""
        return self._cortex.state.frames

    @property
    def seed(self) -> int:
        """The seed with which it was born. Copies and descendants keep it."""
        return self._cortex.state.seed

    @property
    def sheets(self) -> dict[str, Sheet]:
        """Each layer's weights and ages, by its name. To edit them, `close` the agent first."""
        return self._cortex.sync().sheets

    def variables(self, layer: str) -> dict[str, np.ndarray]:
        """Return the (neurons,) variables of a layer's rule and of its homeostasis, by name."""
        return named_variables(self.network.find(layer).layer, self.sheets[layer])

    def synapses(self, layer: str, projection: str = "input") -> Synapses:
        """Return the weights and variables of a layer's input, ``"top_down"`` or a projection."""
        wiring = self.network.find(layer)
        found = {each.name: own for each, own in synapses_of(wiring, self.sheets[layer])}
        return found[check_known("projection", projection, found)]

    @property
    def engine(self) -> Engine:
        """The engine that runs the cortex. It is made when first needed."""
        return self._cortex.engine

    @property
    def engine_name(self) -> EngineName:
        """The name of that engine."""
        return self._cortex.engine_name

    def use(self, engine: EngineName) -> None:
        """Change to the engine of that name, keeping all that was learned."""
        engine_type(engine)  # which imports it
        self._cortex.use(engine)

    def close(self) -> None:
        """Stop the engine and release what it holds. The next `step` starts another."""
        self._cortex.close()

    # Copies and checkpoints

    def copy(self, engine: EngineName | None = None) -> Self:
        """Return an independent copy, on the same engine unless another is named."""
        twin = copy.deepcopy(self)
        if engine:
            twin.use(engine)
        return twin

    def with_actions(self, action_space: Space) -> Self:
        """Return a copy that has these actions, and has learned nothing about them."""
        twin = copy.deepcopy(self)
        twin._wire(action_space, self.engine_name, self.seed)
        growth.carry(self._cortex, twin._cortex, new_actions=True)
        return twin

    def with_layers(self, layers: Sequence[Layer | Mapping[str, Any]]) -> Self:
        """Return a copy whose layers compete or learn in another way, or are followed by new ones.

        The present layers must come first in `layers`, and keep their weights and ages. One that
        now feeds a new layer no longer votes. In the copy all are plastic, and an episode begins.
        """
        twin = copy.deepcopy(self)
        twin.layers = _LAYERS.validate_python(layers)
        twin.senses = Senses(self.observation_space, self.retina, twin.layers, self.seed)
        if twin.senses.shapes != self.senses.shapes:
            raise ValueError("layers: a window on the retina would change the field that it has")
        twin._wire(twin.action_space, self.engine_name, self.seed)
        growth.check_growth(self.network, twin.network)
        growth.carry(self._cortex, twin._cortex, new_actions=False)
        twin._cortex.faults.set_in()
        twin.plastic, twin.winners = None, np.empty((0, len(twin.layers)), np.int64)
        twin.reset()
        return twin

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole animal to one file. If that fails, an older file is left as it was."""
        check_runaway(self.network, self._cortex.sync())
        names = checkpoint.Settings.model_fields.keys() - {"engine"}
        description = checkpoint.Description(
            **{name: getattr(self, name) for name in names},
            engine=self.engine_name,
            frames=self.frames,
            fresh=self._at_episode_start,
            notes=self.notes,
            pictures_seen=None if self.seen_pictures is None else len(self.seen_pictures),
            unrecorded=self.unrecorded,
            input_lengths=self.input_lengths,
        )
        checkpoint.write(path, description, self._stored_arrays())

    @classmethod
    def load(cls, path: str | os.PathLike[str], engine: EngineName | None = None) -> Self:
        """Open a saved animal, on the engine that it had unless another is named.

        An animal of the library is no file, but is reared: ``miln.Animal("kitten").agent``.
        """
        with checkpoint.read(path) as (saved, fill):
            settings = {name: getattr(saved, name) for name in checkpoint.Settings.model_fields}
            is_foreign = is_import_path(saved.engine)
            settings["engine"] = engine or ("rate" if is_foreign else saved.engine)
            agent = cls(**settings)
            agent._cortex.engine_name = engine or saved.engine  # A file must not import code.
            seen = saved.pictures_seen
            agent.seen_pictures = None if seen is None else np.zeros(seen, np.uint64)
            fill(agent._stored_arrays())
        agent._cortex.state.frames, agent._at_episode_start = saved.frames, saved.fresh
        agent.notes, agent.unrecorded = saved.notes, saved.unrecorded
        agent.input_lengths = saved.input_lengths
        return agent

    def _stored_arrays(self) -> checkpoint.Arrays:
        state = self._cortex.state
        return checkpoint.name_arrays(self.layers, state, self._history, self.seen_pictures)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return (
            f"<Agent: {describe_layers(self.network)}; {self.retina.kind} retina; "
            f"{self.frames:,} frames old; {self.engine_name} engine>"
        )

    def _repr_html_(self) -> str:
        return layer_table(repr(self).strip("<>"), self.network, self.sheets, self.plastic)
