import os
import shutil
import tempfile
from pathlib import Path

import pytest

from driver import export
from driver.run import output
from driver.settings import Settings
from toy import Project


@pytest.fixture(scope="session")
def settings():
    return Settings.from_environment()


@pytest.fixture(scope="session")
def everything(settings):
    return export.complete_series(settings)


@pytest.fixture(scope="session")
def package():
    """The built snmpd-dense that fleet.mk names."""
    return Path(os.environ["PACKAGE"]).resolve(strict=True)


@pytest.fixture
def project(settings, tmp_path):
    project = Project(tmp_path)
    shutil.copytree(settings.repository / "tools", project.directory / "tools")
    shutil.copytree(settings.repository / "packaging", project.directory / "packaging")
    for name in ("configure.ac", "configure", "Makefile.in", ".gitignore", "COPYING", "ChangeLog"):
        shutil.copy(settings.repository / name, project.directory)
    status, said = project.run("./configure", f"--with-net-snmp={project.toy}")
    assert status == 0, said
    return project


@pytest.fixture
def gnupg(monkeypatch):
    """A keyring of the test's own, with one key. A socket's path has to be short."""
    with tempfile.TemporaryDirectory(prefix="gnupg-") as home:
        monkeypatch.setenv("GNUPGHOME", home)
        generate = ["--quick-generate-key", "archive", "ed25519", "sign", "never"]
        output(["gpg", "--batch", "--passphrase=", *generate])
        yield
        output(["gpgconf", "--kill", "gpg-agent"])
