"""What was built against stock keeps working on the patched libraries."""

import re
from pathlib import Path

import pytest

from driver.run import attempt, output
from harness import PATCHED, STOCK, Agent, Host, Oid

LIBRARIES = ["libnetsnmp", "libnetsnmpagent", "libnetsnmpmibs", "libnetsnmptrapd"]


def exported(library):
    listing = output(["nm", "--dynamic", "--defined-only", "--just-symbols", library])
    return set(listing.decode().split())


def type_definitions(header):
    """Each struct, union and enum with a body, less comments and spacing."""
    code = re.sub(r"/\*.*?\*/", " ", header.read_text(errors="replace"), flags=re.DOTALL)
    found = set()
    for start in re.finditer(r"\b(struct|union|enum)\b\s*\w*\s*\{", code):
        depth = 0
        for brace in re.finditer(r"[{}]", code[start.start() :]):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                found.add(" ".join(code[start.start() : start.start() + brace.end()].split()))
                break
    return found


@pytest.mark.parametrize("name", LIBRARIES)
def test_no_symbol_is_lost(name):
    before, after = (exported(build.prefix / f"lib/{name}.so") for build in (STOCK, PATCHED))
    assert before
    assert before - after == set()


@pytest.mark.parametrize("name", LIBRARIES)
def test_abidiff_finds_no_change(name):
    stock, patched = (build.prefix / f"lib/{name}.so" for build in (STOCK, PATCHED))
    headers = ["--headers-dir1", STOCK.prefix / "include", "--headers-dir2"]
    options = ["--no-added-syms", "--fail-no-debug-info", *headers, PATCHED.prefix / "include"]
    result = attempt(["abidiff", *options, stock, patched])
    assert result.returncode == 0, (result.stdout + result.stderr).decode()


def test_installed_structures_are_unchanged():
    """abidiff sees only the types that an exported symbol reaches, in this configuration."""
    headers = list(STOCK.prefix.glob("include/**/*.h"))
    assert headers
    for header in headers:
        ours = PATCHED.prefix / header.relative_to(STOCK.prefix)
        assert type_definitions(header) <= type_definitions(ours), ours


@pytest.mark.parametrize("mirror", ["yes", "no"])
def test_a_module_built_against_stock_loads(tmp_path, mirror):
    module = tmp_path / "probe.so"
    source = Path(__file__).with_name("dlmod_module.c")
    # The loaders' headers are not installed; modules that use them take them from the source.
    tree = STOCK.prefix.parent / "tree" / STOCK.prefix.name
    include = [f"-I{STOCK.prefix}/include", f"-I{tree}/include"]
    output(["cc", "-shared", "-fPIC", *include, "-o", module, source])
    with Host(ipv6=False) as host:
        host.add_uplink()
        with Agent(host, f"netlinkMirror {mirror}\ndlmod probe {module}") as agent:
            mtus = [link["mtu"] for link in host.ip_json("link show")]
            assert agent.value(Oid(".1.3.6.1.4.1.8072.9999.9999.1.0")) == sum(mtus)
