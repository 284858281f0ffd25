import pytest
from threadpoolctl import threadpool_limits

from core.classifiers import Classifiers
from tests.learning.world import World


@pytest.fixture(scope="package")
def world():
    with threadpool_limits(1, "blas"):
        yield World()


@pytest.fixture(scope="package")
def labelled(world):
    return world.truth.take(world.every(4))


@pytest.fixture(scope="package")
def classifiers(world, labelled):
    return Classifiers.fit(world.truth.faces, labelled)
