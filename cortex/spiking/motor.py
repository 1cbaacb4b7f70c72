"""The motor neurons, which gather votes and spike under an imposed action, and their synapses."""

from itertools import pairwise

import numpy as np

from ..engine import BLANK_LENGTH, PRACTICE_WEIGHT, SKILL_LESSONS
from ..network import Network
from . import recycling
from .area import Area
from .brian import Builder, Group, Runner, add_operation, all_pairs, choose, link_variable, values

_NEURON = """
teacher : 1                         # the teacher's signal
episode_start : 1 (shared)          # 1 on an episode's first frame
hold : 1 (shared)                   # 1 if that frame's signal is imposed on the whole episode
practise : 1 (shared)               # 1 if the agent's own answers train it
vote : 1                            # the sum of the last layers' votes for it
beaten : integer                    # neurons of its group with a larger vote
taught : integer                    # neurons of its group that the teacher drives
holding : integer                   # neurons of its group that hold a signal
held : 1                            # its signal in the episode's first frame
own : 1                             # 1 if it is the agent's answer, to be practised
z : 1                               # the imposed signal: the size of its spike
neuron_index : integer (constant)   # which settles ties
"""

_EVENTS = {"bid": "vote > 0 or teacher > 0 or held > 0", "spike": "z > 0"}

_CLEAR = """
vote = 0
beaten = 0
taught = 0
holding = 0
"""

_COMPARE = """
wins_tie = vote_pre == vote_post and neuron_index_pre < neuron_index_post
beaten_post += int(vote_pre > vote_post or wins_tie)
taught_post += int(teacher_pre > 0)
holding_post += int(held_pre > 0)
"""

_DECIDE = f"""
answer = int(vote > 0 and beaten == 0)    # 1 for the neuron with its group's largest vote
untaught = int(taught == 0)               # 1 if the teacher drives none of its group
held = {choose("episode_start", "teacher + untaught * answer", "held")}
z = teacher + untaught * hold * held      # the lesson, or else any held signal
is_held = hold * int(episode_start > 0 or holding > 0)
own = practise * untaught * answer * (1 - is_held)  # only where nothing is imposed
"""

_VOTE = """
margin = int(z_pre > 0) * (clip(quantised_pre - baseline, 0, inf) + 1e-6 * z_pre)
vote_post += margin * m / (total + int(total == 0))  # m / total, or 0 if it has no weights
"""
"""A firing neuron's margin over the baseline is split over a group in proportion to its weights."""

_ASSOCIATE = """
firing = z_pre * mature_pre               # 0 while neurons are being born
kept = (1 - newborn_pre) * m              # a newborn starts afresh, with a whole lesson
lesson = (newborn_pre + firing) * z_post
m = kept + lesson + firing * plastic_pre * own_post * practice_weight
total = 0
"""

_VOTE_OF_COLUMNS = "vote_post += z_pre * m / (total + int(total == 0))"

_ASSOCIATE_COLUMNS = """
kept = (1 - reborn_pre) * m + reborn_pre * z_post
m = kept + z_pre * learning_frame_pre * (z_post + plastic_pre * own_post * practice_weight)
total = 0
"""

_SYNAPSE = """
m : 1                           # the weight
terminal : integer (constant)   # the index of `total`, the sum of its neuron's m over its group
column : integer (constant)     # its motor neuron, among those that the layer serves
zero : integer (constant)       # 0: the index of the interneuron, which has the `baseline`
"""

_FAN_OUT = {
    "measure": ("spike", "fan_norm += m**2"),
    "fan_out": (
        "spike",
        "top_overlap_pre += z_post * m * int(fan_norm > blank) / sqrt(clip(fan_norm, blank, inf))",
    ),
}
"""Eq. 11 in a last layer: sum each motor neuron's m², then send its spike back through m/|m|."""


class Motor:
    """The motor neurons, and the inhibition within each group of mutually exclusive ones."""

    def __init__(self, builder: Builder, network: Network) -> None:
        self.neurons = builder.neurons("motor", network.motor.size, _NEURON, _EVENTS)
        values(self.neurons, "neuron_index")[:] = np.arange(network.motor.size)
        members = [np.arange(*bounds) for bounds in pairwise(network.groups)]
        sources, targets = np.hstack([all_pairs(group, group) for group in members])
        self.lateral = builder.synapses(
            "motor_lateral",
            self.neurons,
            self.neurons,
            (sources, targets),
            on_pre={"compare": ("bid", _COMPARE)},
        )
        self.clear = add_operation(self.neurons, "clear", _CLEAR)
        self.answer: list[Runner] = [
            self.neurons.thresholder["bid"],
            self.lateral.compare,
            add_operation(self.neurons, "decide", _DECIDE),
        ]
        """The code that leads from the votes to the agent's answer and the imposed signal."""
        builder.worth_compiling += [self.lateral.compare, self.answer[-1]]


class Readout:
    """The synapses, of weight ``m``, from a last layer to the motor neurons that it serves."""

    def __init__(self, builder: Builder, network: Network, area: Area, motor: Group) -> None:
        served, size = area.wiring.motor, len(area.neurons)
        columns = np.arange(network.motor.size)[network.among_motor(served)]
        groups = np.searchsorted(network.groups, columns, side="right")
        groups -= groups[0]
        terminals = builder.neurons(f"{area.name}_terminals", size * (groups[-1] + 1), "total : 1")
        recycle, flat = area.wiring.layer.recycle, area.wiring.layer.columns is None
        on_firing = {
            "cast_vote": ("fired", _VOTE if flat else _VOTE_OF_COLUMNS),
            "associate": ("fired", _ASSOCIATE if flat else _ASSOCIATE_COLUMNS),
            "tally": ("fired", "total += m"),
        }
        if recycle:
            on_firing["label"] = ("fired", recycling.FIND_CLASS)
        self.synapses = synapses = builder.synapses(
            f"{area.name}_readout",
            area.neurons,
            motor,
            all_pairs(np.arange(size), columns),
            _SYNAPSE,
            on_pre=on_firing,
            on_post=_FAN_OUT if area.wiring.has_fan_out else {},
            constants={"practice_weight": PRACTICE_WEIGHT, "blank": BLANK_LENGTH**2},
        )
        values(synapses, "terminal")[:] = (np.arange(size)[:, None] + size * groups).ravel()
        values(synapses, "column")[:] = np.tile(np.arange(served.size), size)
        link_variable(synapses, terminals, "total", "terminal")
        link_variable(synapses, area.interneuron, "baseline", "zero")
        self._served, self._keeps_skill = columns, values(area.neurons, "keeps_skill")
        self.weights = values(synapses, "m").reshape(size, served.size)
        builder.worth_compiling += [synapses.cast_vote, synapses.associate]

        self.after_change: list[Runner] = [synapses.tally]
        """The code that renews what is computed from a neuron's weights, when they change."""
        self.on_lesson: list[Runner] = []
        """The code that an imposed action sets off: the fan-out (Eq. 11), and recycling."""
        if area.wiring.has_fan_out:
            fans = builder.neurons(f"{area.name}_fans", served.size, "fan_norm : 1")
            link_variable(synapses, fans, "fan_norm", "column")
            clear = add_operation(fans, "clear", "fan_norm = 0")
            self.on_lesson = [clear, synapses.measure, synapses.fan_out]
        if recycle:
            self.after_change.append(synapses.label)
            self.on_lesson += recycling.build_census(
                builder, area.neurons, area.interneuron, motor, columns
            )
            clear = add_operation(area.interneuron, "clear", recycling.CLEAR_CENSUS)
            area.on_frame_start.append(clear)

    def keep_skills(self, teacher: np.ndarray | None) -> None:
        """Stop the neurons that hold a skill from learning, if `teacher` has no lesson for them.

        `teacher` is the frame's (motor neurons,) signal, or `None` if skills are not kept.
        """
        keeping = teacher is not None and not teacher[self._served].any()
        self._keeps_skill[:] = keeping and self.weights.sum(axis=1) >= SKILL_LESSONS
