import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# No deadline: the first example of a test may compile a kernel.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=35,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets, which may not be redistributed with the project."""
    folder = Path(os.environ.get("HEDGEROW_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real data sets are absent: set HEDGEROW_DATA to their folder")
    return folder
