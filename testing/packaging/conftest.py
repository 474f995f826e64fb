import shutil

import pytest

from driver import export
from driver.settings import Settings
from toy import Project


@pytest.fixture(scope="session")
def settings():
    return Settings.from_environment()


@pytest.fixture(scope="session")
def everything(settings):
    return export.complete_series(settings)


@pytest.fixture
def project(settings, tmp_path):
    project = Project(tmp_path)
    shutil.copytree(settings.repository / "tools", project.directory / "tools")
    for name in ("configure.ac", "configure", "Makefile.in", ".gitignore"):
        shutil.copy(settings.repository / name, project.directory)
    status, said = project.run("./configure", f"--with-net-snmp={project.toy}")
    assert status == 0, said
    return project
