"""Carries an exception out of a callback, across the C frames that it cannot unwind."""

import functools
import signal
import threading
from collections.abc import Callable
from types import FrameType


class Relay:
    """Keeps an exception from a guarded callback, and raises it at the end of the `with` block.

    Python runs a pending signal handler on entering a callback, before any `try`, where ctypes
    would print the exception and drop it. So the handlers are guarded too, and Ctrl-C works.
    """

    def __init__(self) -> None:
        self._error: BaseException | None = None
        self._can_raise = False
        self._handlers: dict[int, Callable[[int, FrameType | None], object]] = {}

    def __enter__(self) -> "Relay":
        if threading.current_thread() is threading.main_thread():
            for number in signal.valid_signals():
                if callable(handler := signal.getsignal(number)):
                    self._handlers[number] = handler
                    signal.signal(number, self._on_signal)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            if signal.getsignal(number) == self._on_signal:
                signal.signal(number, handler)
        error, self._error = self._error, None
        if error is not None:
            raise error from error.__cause__  # The library's own failure only echoes this one.

    def guard(self, callback: Callable[..., int]) -> Callable[..., int]:
        """Drop the user pointer, and turn an exception into the -1 that stops the library."""
        return functools.partial(self._run, callback)

    def _run(self, callback: Callable[..., int], _user: object, *arguments: object) -> int:
        try:
            self._can_raise = True
            if self._error is None:
                return callback(*arguments)
        except BaseException as error:
            self._error = error
        finally:
            self._can_raise = False
        return -1

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        try:
            self._handlers[number](number, frame)
        except BaseException as error:
            if self._can_raise:
                raise
            self._error = error
