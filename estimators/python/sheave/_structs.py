"""The structs of the C headers, field for field. A test holds their layout to the compiler's."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint,
    c_void_p,
    sizeof,
)
from typing import Any, ClassVar

Texts = POINTER(c_char_p)
Time = POINTER(c_int64)
Progress = CFUNCTYPE(c_bool, c_void_p, c_char_p, c_double)
Visit = CFUNCTYPE(None, c_void_p, c_char_p)
Vector = c_double * 3


def _each(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class sheave_error(Structure):
    _fields_ = [("status", c_int), ("message", c_char * 1020)]


class Sized(Structure):
    """A struct that begins with its own size."""

    _fields_: ClassVar[list[tuple[str, Any]]] = [("size", c_size_t)]

    def __init__(self, **fields: Any) -> None:
        super().__init__(size=sizeof(self), **fields)


class sheave_model_options(Sized):
    _fields_ = [*_each(Texts, "settings columns"), ("simulation", c_bool)]


class sheave_sensor_info(Sized):
    _fields_ = [("counts", c_bool)]


class sheave_alarm_info(Sized):
    _fields_ = [
        ("severity", c_int),
        ("latches", c_bool),
        *_each(c_double, "probability hysteresis hold within"),
        ("message", c_char_p),
    ]


class sheave_observer_options(Sized):
    _fields_ = [("kernel", c_void_p), ("restart_on_failure", c_bool)]


class sheave_health(Sized):
    _fields_ = [
        *_each(c_int64, "time steps restarts rejections resets"),
        ("events", c_uint),
        *_each(c_int, "slack_lines silent_sensors silent_inputs"),
        *_each(c_double, "consistency constraint_error log_likelihood full_log_likelihood"),
        ("hypotheses", c_int),
        ("ambiguity", c_double),
        *_each(c_int64, "ukf_fallbacks rounded_updates bounded_steps long_gaps count_losses coarse_steps"),
        ("constraint_updates", c_int64),
        ("constraint_consistency", c_double),
    ]


class sheave_sensor_health(Sized):
    _fields_ = [
        *_each(c_int64, "readings updates rejections resets wraps last_time"),
        ("outcome", c_int),
        *_each(c_bool, "enabled silent"),
        *_each(c_double, "reading innovation innovation_sd consistency recent_consistency full_log_likelihood"),
        ("count_losses", c_int64),
        *_each(c_double, "lost_sd weight"),
        ("discounted", c_int64),
    ]


class sheave_alarm(Sized):
    _fields_ = [
        *_each(c_int, "state doubt"),
        ("source", c_char_p),
        *_each(c_bool, "changed acknowledged"),
        *_each(c_int64, "raises raised_at"),
        *_each(c_double, "value sd margin probability ahead"),
    ]


class sheave_crowfoot_options(Sized):
    _fields_ = [("start", c_int)]


class sheave_crowfoot_input(Sized):
    _fields_ = [("force", Vector), ("fastenings", Vector * 3), ("lengths", Vector)]


class sheave_crowfoot_result(Sized):
    _fields_ = [*_each(Vector, "position velocity tensions"), ("forces", Vector * 3)]


class sheave_array(Sized):
    _fields_ = [("name", c_char_p), ("type", c_int), *_each(c_void_p, "items absent")]


class sheave_source(Sized):
    _fields_ = [
        *_each(c_char_p, "path name"),
        ("joins", c_bool),
        ("arrays", POINTER(sheave_array)),
        ("array_count", c_int),
        ("rows", c_int64),
    ]


class sheave_task(Sized):
    _fields_ = [
        *_each(c_char_p, "model model_text"),
        *_each(Texts, "settings columns"),
        ("logs", POINTER(sheave_source)),
        ("log_count", c_int),
        ("truth", POINTER(sheave_source)),
        ("output", c_char_p),
        ("report", c_bool),
        ("jobs", c_int),
        ("progress", Progress),
        ("warn", Visit),
        ("context", c_void_p),
    ]


class sheave_run_options(Sized):
    _fields_ = [*_each(c_bool, "smooth covariance restart"), ("every", c_int64), *_each(Time, "from_ to")]


class sheave_simulate_options(Sized):
    _fields_ = [*_each(Time, "duration step"), ("seed", c_int64), ("log_only", c_bool)]


class sheave_check_options(Sized):
    _fields_ = [("duration", Time), ("sweeps", Texts)]


class sheave_fit_options(Sized):
    _fields_ = [("noise", c_bool)]


class sheave_compare_options(Sized):
    _fields_ = [
        *_each(Texts, "formulations filters quantizations sweeps position velocity"),
        ("rivals", POINTER(sheave_source)),
        ("rival_count", c_int),
        *_each(Time, "from_ to"),
        ("each_seed", c_bool),
        ("seeds", c_int),
        ("first_seed", c_int64),
        *_each(Time, "duration step"),
        ("mismatch", POINTER(c_double)),
    ]


class sheave_rows(Sized):
    _fields_ = [
        *_each(c_int64, "count origin"),
        ("times", c_void_p),
        ("columns", c_int),
        *_each(Texts, "names units"),
        *_each(c_void_p, "values is_count counts"),
        ("states", c_int),
        ("state_names", Texts),
        ("covariances", c_void_p),
    ]
