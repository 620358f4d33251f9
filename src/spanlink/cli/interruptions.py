"""Ctrl-C and SIGTERM, at any moment of a command."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_RETRY_SECONDS = 0.02


@contextmanager
def interruptible() -> Iterator[None]:
    """Let both signals raise KeyboardInterrupt, which removes half-written files on its way out.

    A library that is stopped while it loads may turn the interrupt into an error of its own, so any
    error after a signal counts as the interrupt. A compiled one may crash, so the signal waits.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    retries: list[threading.Timer] = []
    was_signalled = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal was_signalled
        was_signalled = True
        if not _is_loading_an_extension(frame):
            raise KeyboardInterrupt
        retries.append(threading.Timer(_RETRY_SECONDS, signal.raise_signal, [number]))
        retries[-1].start()

    previous = {number: signal.signal(number, interrupt) for number in _SIGNALS}
    try:
        yield
    except Exception:
        if was_signalled:
            raise KeyboardInterrupt from None
        raise
    finally:
        for retry in retries:
            retry.cancel()
        for number, handler in previous.items():
            signal.signal(number, handler)


def _is_loading_an_extension(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_qualname.startswith("ExtensionFileLoader."):
        frame = frame.f_back
    return frame is not None
