"""Ctrl-C ends a command within a second, whatever it is doing.

Python acts on the signal only between its own instructions, so a long kernel or the compiler can hold it up, and a
library may swallow it. So a thread gives the command a moment to unwind, and then ends the process. That loses nothing,
since every file is written atomically.
"""

import os
import signal
import socket
import sys
import threading
import time

INTERRUPTED = 130
GRACE = 0.4  # seconds
_SHOW_CURSOR = "\x1b[?25h"  # a progress bar hides it

hints: list[str] = []
"""What to tell the user if the command is stopped."""


def watch() -> None:
    """Call this once, from the main thread of a process that is ours to end."""
    listener, speaker = socket.socketpair()
    speaker.setblocking(False)
    signal.set_wakeup_fd(speaker.fileno())
    threading.Thread(target=_end_after_interrupt, args=(listener, speaker), daemon=True).start()


def stopped() -> int:
    """Print the hints, once, and return the exit code."""
    while hints:
        print(f"offjack: stopped; {hints.pop()}", file=sys.stderr, flush=True)
    return INTERRUPTED


def _end_after_interrupt(listener: socket.socket, _kept_open: socket.socket) -> None:
    while listener.recv(1)[0] != signal.SIGINT:
        pass
    sys.unraisablehook = lambda _: None  # the compiler's callbacks would print the interrupt that they swallow
    time.sleep(GRACE)
    if os.isatty(2):
        os.write(2, f"{_SHOW_CURSOR}\n".encode())
    os._exit(stopped())
