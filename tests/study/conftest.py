import shutil

import pytest

from annotator import Study
from annotator.practice import TRUTH, create_practice_study
from tests.study.tables import read, tell


@pytest.fixture(scope="package")
def drawn(tmp_path_factory):
    """The folder of a practice study of eight people, with no labels."""
    with create_practice_study(tmp_path_factory.mktemp("drawn") / "study", people=8, frames=70) as study:
        return study.path


@pytest.fixture(scope="package")
def truth(drawn):
    return read(drawn / TRUTH)


@pytest.fixture(scope="package")
def coded(drawn, truth, tmp_path_factory):
    """The same after three rounds, each with some held-out frames."""
    with Study(shutil.copytree(drawn, tmp_path_factory.mktemp("coded") / "study")) as study:
        for _ in range(3):
            tell(study, study.next(40, held_out=15).merge(truth))
        study.train()
        return study.path


@pytest.fixture
def study(drawn, tmp_path):
    with Study(shutil.copytree(drawn, tmp_path / "study")) as study:
        yield study


@pytest.fixture
def trained(coded, tmp_path):
    with Study(shutil.copytree(coded, tmp_path / "trained")) as study:
        yield study


@pytest.fixture
def empty(tmp_path):
    with Study.create(tmp_path / "empty", [4, 12]) as study:
        yield study
