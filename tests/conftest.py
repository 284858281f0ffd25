import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of benchmark data, which is not part of the project."""
    folder = os.environ.get("ANNOTATOR_DATA")
    if not folder:
        pytest.skip("needs the benchmark data: set ANNOTATOR_DATA to its folder")
    return Path(folder)
