import pytest


@pytest.fixture(autouse=True)
def quiet_about_deliberate_divergence(recwarn):
    """Lessons diverge on purpose, but must never make NumPy warn."""
    yield
    assert [str(w.message) for w in recwarn if issubclass(w.category, RuntimeWarning)] == []
