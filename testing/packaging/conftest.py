import pytest

from driver import export
from driver.settings import Settings


@pytest.fixture(scope="session")
def settings():
    return Settings.from_environment()


@pytest.fixture(scope="session")
def everything(settings):
    return export.complete_series(settings)
