"""ripser's compiled core, for a long job in a process of its own, since it cannot be interrupted.

Its Python wrapper would import scikit-learn, which takes longer than most barcodes.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable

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
    with tempfile.TemporaryFile() as given:
        given.write(ranks.tobytes())
        given.seek(0)
        with subprocess.Popen(
            words, stdin=given, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as process:
            try:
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
    json.dump(diagrams(given, int(sys.argv[1]), float(sys.argv[2]), False, list), sys.stdout)
