"""Two settings of the interpreter, without which other threads hold up the window."""

import gc
import sys
from functools import cache

_MANY_MODULES = 50


@cache
def stay_responsive() -> None:
    # Painting gives up the interpreter's lock at every numpy call, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    modules = 0

    def after_sweep(phase: str, sweep: dict[str, int]) -> None:
        """What libraries load is never garbage, yet each full sweep would go over it all again, for 0.1 s and more."""
        nonlocal modules
        if phase == "stop" and len(sys.modules) > modules + _MANY_MODULES:
            modules = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(after_sweep)
