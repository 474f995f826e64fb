"""What the tests of each release's interface have in common."""

import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from driver.run import output
from driver.settings import Settings
from harness import PATCHED, Agent, Agents, Host


@pytest.fixture
def host() -> Iterator[Host]:
    with Host(ipv6=False) as fresh:
        yield fresh


@pytest.fixture
def start(host: Host) -> Iterator[Callable[..., Agent]]:
    """Starts an agent with one directive, or none, of which it must not complain."""

    def with_directive(name: str | None, value: str | None, other: str = "") -> Agent:
        agent = agents.start(f"{other}\n{name} {value}" if value else other)
        assert agent.log_lines("snmpd.conf: line") == []
        return agent

    with Agents(host) as agents:
        yield with_directive


@pytest.fixture
def translate(tmp_path: Path) -> Callable[[str, str], str]:
    """Runs snmptranslate on our MIB modules."""
    # Debian ships the IETF's base modules only with erlang-snmp.
    base_modules = list(Path("/usr/lib/erlang/lib").glob("snmp-*/mibs/SNMP*.mib"))
    if not base_modules:
        pytest.skip("erlang-snmp is not installed")
    for module in base_modules:
        shutil.copy(module, tmp_path)
    modules = "NET-SNMP-NETLINK-MIRROR-MIB:NET-SNMP-NETLINK-CONTEXT-MIB"
    search = [f"-M{tmp_path}:{PATCHED.prefix}/share/snmp/mibs", f"-m{modules}"]

    def with_flag(flag: str, name: str) -> str:
        return output([PATCHED.program("snmptranslate"), *search, "-IR", flag, name]).decode()

    return with_flag


@pytest.fixture
def configure(settings: Settings, tmp_path: Path) -> Callable[..., str]:
    """Configures in another directory, and returns make's rules and variables there."""

    def with_flags(*flags: str) -> str:
        source = tmp_path / "source"
        source.mkdir()
        for name in ("configure.ac", "configure", "Makefile.in"):
            shutil.copy(settings.repository / name, source)
        for name in ("agent", "include", "snmplib", "testing", "tools"):
            (source / name).symlink_to(settings.repository / name)
        output([source / "configure", *flags], tmp_path)
        return output(["make", "--print-data-base", "Makefile"], tmp_path).decode()

    return with_flags


@pytest.fixture
def make_targets(configure: Callable[..., str]) -> set[str]:
    rules = configure("--with-net-snmp=bookworm")
    # A name in .PHONY alone is listed too, with no prerequisite and no recipe.
    return set(re.findall(r"(?m)^([\w-]+):(?: \S|\n(?:#.*\n)*\t)", rules))
