import pytest

from core.facs import Codebook


@pytest.fixture(scope="session")
def codebook():
    return Codebook.load()
