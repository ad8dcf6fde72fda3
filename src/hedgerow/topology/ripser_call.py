"""ripser's compiled core, for a long job in a process of its own, since it cannot be interrupted.

Its Python wrapper would import scikit-learn, which takes longer than most barcodes.
"""

import json
import subprocess
import sys

import numpy as np


def diagrams(ranks: np.ndarray, dimension: int, last: float, apart: bool) -> list[list[float]]:
    """For each dimension, births and deaths in turn. `ranks` is the upper triangle, in float32."""
    if not apart or not sys.executable:
        from pyRipser import doRipsFiltrationDM

        return list(
            doRipsFiltrationDM(ranks, dimension, last, 2, False)["births_and_deaths_by_dim"]
        )
    words = [sys.executable, "-P", __file__, str(dimension), str(last), *sys.path]
    process = subprocess.run(words, input=ranks.tobytes(), capture_output=True, check=False)
    if process.returncode:
        cause = process.stderr.decode(errors="replace")[-300:]
        raise (MemoryError if process.returncode < 0 or "Memory" in cause else RuntimeError)(cause)
    return list(json.loads(process.stdout))


if __name__ == "__main__":
    sys.path[:] = sys.argv[3:]
    given = np.frombuffer(sys.stdin.buffer.read(), np.float32).copy()
    if len(given):  # There is none if the caller was interrupted first.
        json.dump(diagrams(given, int(sys.argv[1]), float(sys.argv[2]), False), sys.stdout)
