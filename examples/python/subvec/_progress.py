"""Reports from training and shrinking."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ._callbacks import Relay
from ._library import sv_progress, sv_progress_fn


class Progress(NamedTuple):
    fraction: float
    words_per_second: float
    loss: float
    seconds_left: float
    learning_rate: float


Watcher = Callable[[Progress], object]


def progress_callback(relay: Relay, watcher: Watcher | None) -> object:
    """Needed even with no watcher, because Python sees Ctrl-C only while it is running."""

    def report(progress: Sequence[sv_progress]) -> int:
        if watcher is not None:
            watcher(Progress._make(getattr(progress[0], name) for name in Progress._fields))
        return 0

    return sv_progress_fn(relay.guard(report))
