import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

pytest.register_assert_rewrite("tests.lessons.helpers", "tests.browser.helpers")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def answers():
    """The folder of published answer keys, which is not part of the project."""
    if not os.environ.get("MLALGOS_ANSWERS"):
        pytest.skip("MLALGOS_ANSWERS does not name a folder of answer keys")
    return Path(os.environ["MLALGOS_ANSWERS"])
