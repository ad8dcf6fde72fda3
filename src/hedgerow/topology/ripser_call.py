"""ripser's compiled core, for a long job in a process of its own, since it cannot be interrupted.

Its Python wrapper would import scikit-learn, which takes longer than most barcodes.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np


def diagrams(
    ranks: np.ndarray, dimension: int, last: float, apart: bool, meanwhile: Callable[[], object]
) -> list[list[float]]:
    """For each dimension, births and deaths in turn. `ranks` is the upper triangle, in float32."""
    if not apart or not sys.executable:
        from pyRipser import doRipsFiltrationDM

        meanwhile()
        return list(
            doRipsFiltrationDM(ranks, dimension, last, 2, False)["births_and_deaths_by_dim"]
        )
    words = [sys.executable, "-P", __file__, str(dimension), str(last), *sys.path]
    pipes: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, **pipes) as process:
        given: Any = process.stdin
        process.stdin = None  # Or `communicate` would flush it when it is closed.
        try:  # Until it has its input the helper only waits, and it ends if the pipe does.
            with suppress(BrokenPipeError), given:
                given.write(ranks.tobytes())
            meanwhile()
            found, said = process.communicate()
        finally:
            process.kill()
            process.wait()
    if process.returncode:
        cause = said.decode(errors="replace")[-300:]
        raise (MemoryError if process.returncode < 0 or "Memory" in cause else RuntimeError)(cause)
    return list(json.loads(found))


if __name__ == "__main__":
    sys.path[:] = sys.argv[3:]
    given = np.frombuffer(sys.stdin.buffer.read(), np.float32).copy()
    if len(given):
        json.dump(diagrams(given, int(sys.argv[1]), float(sys.argv[2]), False, list), sys.stdout)
