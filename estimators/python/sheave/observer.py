"""The estimate, one sample at a time."""

from __future__ import annotations

import ctypes
import dataclasses
from collections.abc import Mapping, Sequence
from ctypes import byref, c_double, c_int, c_int64, c_size_t
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _structs
from ._library import Array, Handle, Seconds, call, core, decode, doubles, nanoseconds, pointer, whole
from .errors import BadArgument
from .model import List, Model, ModelLike, Settings

# The SHEAVE_EVENT_ bits, from the lowest.
_EVENTS: tuple[str, ...] = ("slack", "taut", "rejection", "reset", "silence", "gap", "failure", "alarm", "late")
_EVENTS += ("long_gap", "lost_counts")
_OUTCOMES = ("none", "used", "agreed", "rejected", "zeroed")  # of sheave_outcome


class Estimate(NamedTuple):
    """A value with its standard deviation."""

    value: float
    sd: float


class Transition(NamedTuple):
    """Where the state would be later, its derivative by the present state, and the covariance that noise adds."""

    state: Array
    jacobian: Array
    noise: Array


@dataclass(frozen=True)
class Health:
    """The whole estimate as of the last step. `events` tells what happened in it, such as "slack" or "alarm"."""

    time: float
    events: frozenset[str]
    steps: int
    restarts: int
    rejections: int
    resets: int
    slack_lines: int
    silent_sensors: int
    silent_inputs: int
    consistency: float
    constraint_error: float
    log_likelihood: float
    full_log_likelihood: float
    hypotheses: int
    ambiguity: float
    ukf_fallbacks: int
    rounded_updates: int
    bounded_steps: int
    long_gaps: int
    count_losses: int
    coarse_steps: int
    constraint_updates: int
    constraint_consistency: float


@dataclass(frozen=True)
class SensorHealth:
    """One sensor. `outcome` is what the last step did with it: "none", "used", "agreed", "rejected" or "zeroed"."""

    outcome: str
    readings: int
    updates: int
    rejections: int
    resets: int
    wraps: int
    enabled: bool
    silent: bool
    reading: float
    innovation: float
    innovation_sd: float
    consistency: float
    recent_consistency: float
    last_time: float | None
    full_log_likelihood: float
    count_losses: int
    lost_sd: float
    weight: float
    discounted: int


@dataclass(frozen=True)
class Alarm:
    """An alarm as of the last step.

    `state` is "clear", "raised", "latched" or "unknown". `doubt` says why it cannot be judged, or is None. `changed`
    tells whether the last step changed its state, and `ahead` in how many seconds a look-ahead expects it.
    """

    state: str
    doubt: str | None
    severity: str
    message: str
    raised_at: float | None
    changed: bool
    acknowledged: bool
    raises: int
    value: float
    sd: float
    margin: float
    probability: float
    ahead: float


def _filled(kind: Any, struct: ctypes.Structure, **given: object) -> Any:
    """A dataclass that takes its other fields from the struct."""
    return kind(**given, **{f.name: getattr(struct, f.name) for f in dataclasses.fields(kind) if f.name not in given})


class Observer:
    """Estimates a model's motion as readings arrive.

    Readings are in SI units or whole counts, under the model's own names; its log: section plays no part. A call that
    fails leaves the observer as it was. With `restart`, a failed estimate starts again.
    """

    def __init__(self, model: ModelLike, settings: Settings = None, *, restart: bool = False) -> None:
        self._model = Model(model, settings)
        self._handle = Handle(core.sheave_observer_free, self._model._handle)
        options = _structs.sheave_observer_options(restart_on_failure=restart)
        call(core.sheave_observer_create, self._model._handle, byref(options), self._handle.address)
        self._inputs = {name: i for i, name in enumerate(self._model.inputs)}
        self._sensors = {name: (i, self._counts(i)) for i, name in enumerate(self._model.sensors)}
        self._columns, self._states = self._model.columns, len(self._model.states)

    def _counts(self, sensor: int) -> bool:
        info = _structs.sheave_sensor_info()
        call(core.sheave_model_sensor, self._model._handle, sensor, byref(info))
        return bool(info.counts)

    @property
    def model(self) -> Model:
        """The model, which names its inputs, sensors, quantities and states."""
        return self._model

    # ---- Stepping ----

    def _feed(self, name: str, value: float) -> None:
        if name in self._inputs:
            call(core.sheave_observer_feed_input, self._handle, self._inputs[name], c_double(value))
        if name not in self._sensors:
            return
        sensor, counts = self._sensors[name]
        if not counts:
            call(core.sheave_observer_feed_value, self._handle, sensor, c_double(value))
        elif value % 1 != 0:
            raise BadArgument(f"{name} cannot read {value}; give a whole count")
        else:
            call(
                core.sheave_observer_feed_count,
                self._handle,
                sensor,
                c_int64(whole(name, int(value), -(2**63), 2**64 - 1)),
            )

    def feed(self, readings: Mapping[str, float | None]) -> None:
        """Gives inputs and sensors their values for the next step. None and NaN are no value."""
        try:
            for name, value in readings.items():
                if name not in self._inputs and name not in self._sensors:
                    known = ", ".join([*self._inputs, *self._sensors])
                    raise BadArgument(f"the model has no input or sensor {name!r}; use one of: {known}")
                if value is not None and value == value:
                    self._feed(name, value)
        except BaseException:
            core.sheave_observer_discard(self._handle)
            raise

    def step(self, time: Seconds, readings: Mapping[str, float | None] | None = None) -> None:
        """Feeds the readings, predicts to `time`, and corrects. If it fails, all that was fed is forgotten."""
        try:
            self.feed({} if readings is None else readings)
            call(core.sheave_observer_step, self._handle, nanoseconds(time))
        except BaseException:
            core.sheave_observer_discard(self._handle)
            raise

    @property
    def ready(self) -> bool:
        """Whether every input that places the mechanism has been fed, so that the first step can be taken."""
        return bool(core.sheave_observer_ready(self._handle))

    def reset(self) -> None:
        """Returns to the moment of creation, but keeps what has been set."""
        core.sheave_observer_reset(self._handle)

    # ---- Reading ----

    def __getitem__(self, quantity: str) -> Estimate:
        """Any quantity, such as observer["rope.tension"]."""
        value, sd = c_double(), c_double()
        index = self._model._find(List.QUANTITIES, quantity)
        call(core.sheave_observer_quantity, self._handle, index, byref(value), byref(sd))
        return Estimate(value.value, sd.value)

    def _row(self, function: Any, *arguments: object) -> dict[str, Estimate]:
        values, sds = (c_double * len(self._columns))(), (c_double * len(self._columns))()
        call(function, self._handle, *arguments, values, sds)
        return {name: Estimate(values[i], sds[i]) for i, name in enumerate(self._columns)}

    def read(self) -> dict[str, Estimate]:
        """Every column."""
        return self._row(core.sheave_observer_read)

    def predict(self, time: Seconds) -> dict[str, Estimate]:
        """The columns as they would be at a later time with no more readings. The estimate stays where it is."""
        return self._row(core.sheave_observer_predict, nanoseconds(time))

    def covariance(self, quantities: Sequence[str]) -> Array:
        """The covariance of some quantities."""
        indices = [self._model._find(List.QUANTITIES, name) for name in quantities]
        count = len(indices)
        matrix = np.empty((count, count))
        call(core.sheave_observer_covariance, self._handle, (c_int * count)(*indices), count, pointer(matrix))
        return matrix

    def budget(self, quantity: str) -> dict[str | None, float]:
        """The share of a quantity's variance that comes from each tolerance, and under None the rest."""
        names = [*self._model._names(List.TOLERANCES), None]
        shares = (c_double * len(names))()
        call(core.sheave_observer_budget, self._handle, self._model._find(List.QUANTITIES, quantity), shares)
        return {name: shares[i] for i, name in enumerate(names)}

    def health(self) -> Health:
        """How the whole estimate is doing."""
        health = _structs.sheave_health()
        call(core.sheave_observer_health, self._handle, byref(health))
        events = frozenset(name for bit, name in enumerate(_EVENTS) if health.events >> bit & 1)
        found: Health = _filled(Health, health, time=health.time / 1e9, events=events)
        return found

    def sensor_health(self, sensor: str) -> SensorHealth:
        """How one sensor is doing."""
        health = _structs.sheave_sensor_health()
        call(core.sheave_observer_sensor_health, self._handle, self._model._find(List.SENSORS, sensor), byref(health))
        last_time = health.last_time / 1e9 if health.readings else None
        found: SensorHealth = _filled(SensorHealth, health, outcome=_OUTCOMES[health.outcome], last_time=last_time)
        return found

    # ---- Alarms ----

    def _alarm(self, index: int) -> Alarm:
        info, alarm = _structs.sheave_alarm_info(), _structs.sheave_alarm()
        call(core.sheave_model_alarm, self._model._handle, index, byref(info))
        call(core.sheave_observer_alarm, self._handle, index, byref(alarm))
        doubt = b" ".join(filter(None, [alarm.source, core.sheave_doubt_text(alarm.doubt)]))
        found: Alarm = _filled(
            Alarm,
            alarm,
            state=decode(core.sheave_alarm_state_text(alarm.state)),
            doubt=decode(doubt) if alarm.doubt else None,
            severity=decode(core.sheave_severity_text(info.severity)),
            message=decode(info.message),
            raised_at=alarm.raised_at / 1e9 if alarm.raises else None,
        )
        return found

    def alarms(self) -> dict[str, Alarm]:
        """Each of the model's alarms. One that cannot be judged is "unknown", never "clear"."""
        return {name: self._alarm(i) for i, name in enumerate(self._model._names(List.ALARMS))}

    def acknowledge(self, alarm: str) -> None:
        """Releases a latched alarm. One that is raised stays so, but will not latch."""
        call(core.sheave_observer_acknowledge, self._handle, self._model._find(List.ALARMS, alarm))

    # ---- Adjusting ----

    def set_parameter(self, parameter: str, value: float) -> None:
        """Sets a parameter. If it is estimated, this moves the estimate and leaves its uncertainty."""
        index = self._model._find(List.PARAMETERS, parameter)
        call(core.sheave_observer_set_parameter, self._handle, index, c_double(value))

    def set_noise_level(self, level: str, value: float) -> None:
        """Sets one of the model's `noise_levels`, from the next step on."""
        index = self._model._find(List.NOISE_LEVELS, level)
        call(core.sheave_observer_set_noise_level, self._handle, index, c_double(value))

    def enable_sensor(self, sensor: str, enabled: bool = True) -> None:
        """Switches a sensor on or off."""
        call(core.sheave_observer_enable_sensor, self._handle, self._model._find(List.SENSORS, sensor), bool(enabled))

    def zero_sensor(self, sensor: str) -> None:
        """Takes the sensor's next reading as agreeing with the estimate, and measures from there."""
        call(core.sheave_observer_zero_sensor, self._handle, self._model._find(List.SENSORS, sensor))

    # ---- Snapshots ----

    def save(self) -> bytes:
        """A snapshot, which the C library can restore too."""
        size = core.sheave_observer_snapshot_size(self._handle)
        snapshot = ctypes.create_string_buffer(size)
        call(core.sheave_observer_save, self._handle, snapshot, c_size_t(size))
        return snapshot.raw

    def restore(self, snapshot: bytes) -> None:
        """Continues from a snapshot, bit for bit. One that is damaged or of another mechanism is refused."""
        plain = memoryview(snapshot).tobytes()
        call(core.sheave_observer_restore, self._handle, plain, c_size_t(len(plain)))

    # ---- The process model, for a filter of one's own. All need a first step. ----

    def get_state(self) -> tuple[Array, Array]:
        """The state, in the order of the model's `states`, and its covariance."""
        state, covariance = np.empty(self._states), np.empty((self._states, self._states))
        call(core.sheave_observer_get_state, self._handle, pointer(state), pointer(covariance))
        return state, covariance

    def set_state(self, state: ArrayLike | None = None, covariance: ArrayLike | None = None) -> None:
        """Replaces the state, its covariance, or both."""
        n = self._states
        mean = None if state is None else doubles("the state", state, (n,))
        spread = None if covariance is None else doubles("the covariance", covariance, (n, n))
        call(core.sheave_observer_set_state, self._handle, pointer(mean), pointer(spread))

    def transition(self, time: Seconds) -> Transition:
        """The motion from the present state to a later time, with the inputs fed so far. The estimate stays."""
        n = self._states
        found = Transition(np.empty(n), np.empty((n, n)), np.empty((n, n)))
        call(core.sheave_observer_transition, self._handle, nanoseconds(time), *map(pointer, found))
        return found

    def measurement(self, sensor: str) -> tuple[float, Array]:
        """What a sensor should read at the present state, in SI units, and its derivative by the state."""
        value, jacobian = c_double(), np.empty(self._states)
        index = self._model._find(List.SENSORS, sensor)
        call(core.sheave_observer_measurement, self._handle, index, byref(value), pointer(jacobian))
        return value.value, jacobian
