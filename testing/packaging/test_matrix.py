"""Other compilers, C libraries and configure flags: it builds, warns no more, and answers."""

import re
import shlex
import shutil
import sysconfig
from collections import Counter
from pathlib import Path

import pytest

import smoke
from driver import debian, products
from driver.run import attempt, output

# Debian has these libraries only for its own C library and word size.
BARE = ["--with-openssl=internal", "--disable-blumenthal-aes", "--without-nl", "--without-pcre"]
OUR_WARNINGS = ["-Wall", "-Wextra", "-Wdeclaration-after-statement", "-Wstrict-prototypes"]
# Net-SNMP's --enable-developer turns these off too.
UPSTREAM_WARNINGS = [*OUR_WARNINGS, "-Wno-unused-parameter", "-Wno-sign-compare"]

MATRIX = {
    "gcc": ([], smoke.MIRROR),
    "clang": (["CC=clang"], smoke.MIRROR),
    "no-ipv6": (["--disable-ipv6"], smoke.MIRROR),
    "read-only": (["--enable-read-only"], smoke.MIRROR),
    "no-mnl": (["--without-mnl"], smoke.LOADERS),
}


def warnings(directory, command, file):
    result = attempt([*command, "-c", "-o", "/dev/null", file], directory)
    said = result.stderr.decode(errors="replace")
    assert result.returncode == 0, said
    return re.findall(r"(?m)^(\S+?):\d+:\d+: warning: (.*)", said)


def new_warnings(build, everything):
    """Any in our files, and those in upstream's that the same file lacks without the series."""
    git = build.tree.git
    ours = {build.directory / path for patch in everything for path in patch.new_files}
    found = []
    for path in git.paths("diff", "--name-only", "refs/source", "refs/synced", "*.c"):
        file = build.directory / path
        if not file.with_suffix(".lo").exists():
            continue
        directory = build.directory / Path(path).parts[0]
        query = ["make", "-s", "--eval=query: ; @echo $(CC) $(CPPFLAGS) $(CFLAGS)", "query"]
        command = shlex.split(output(query, directory).decode())
        if file in ours:
            said = warnings(directory, command + OUR_WARNINGS, file)
            found += [f"{at}: {what}" for at, what in said if (directory / at).resolve() in ours]
            continue
        stock = file.with_name(f"stock-{file.name}")
        stock.write_bytes(git.read("refs/source", path))
        try:
            before, after = (
                Counter(what for _, what in warnings(directory, command + UPSTREAM_WARNINGS, each))
                for each in (stock, file)
            )
        finally:
            stock.unlink()
        found += [f"{path}: {what}" for what in after - before]
    return found


def with_own_libmnl(settings, name, compiler):
    """Flags for a compiler that Debian has no libmnl for, with one built from Debian's source."""
    root = settings.build / f"sysroot-{name}"
    if not (root / "lib/libmnl.a").exists():
        shutil.rmtree(root, ignore_errors=True)
        (root / "include").mkdir(parents=True)
        multiarch = Path("/usr/include", sysconfig.get_config_var("MULTIARCH"))
        for kernel in (Path("/usr/include/linux"), Path("/usr/include/asm-generic")):
            (root / "include" / kernel.name).symlink_to(kernel)
        (root / "include/asm").symlink_to(multiarch / "asm")
        debian.unpack(debian.source_package(settings, "bookworm", "libmnl"), root / "source")
        flags = [f"--prefix={root}", "--disable-shared", "--enable-static", "--with-pic"]
        flags += [f"CC={compiler}", f"CPPFLAGS=-isystem {root}/include"]
        output(["./configure", *flags], root / "source")
        output(["make", "install"], root / "source")
    return [*BARE, f"CC={compiler}", f"CPPFLAGS=-isystem {root}/include", f"LDFLAGS=-L{root}/lib"]


@pytest.mark.parametrize("name", MATRIX)
def test_configuration(settings, everything, name):
    flags, mode = MATRIX[name]
    build = products.in_place(settings, name, everything, flags)
    smoke.serves_a_host(settings.build / name, mode)
    assert new_warnings(build, everything) == []


def test_mini_agent(settings, everything):
    flags = ["--enable-mini-agent", "--with-mib-modules="]
    build = products.in_place(settings, "mini", everything, flags)
    smoke.answers(settings.build / "mini")
    assert new_warnings(build, everything) == []


@pytest.mark.parametrize(("name", "compiler"), [("32-bit", "gcc -m32"), ("musl", "musl-gcc")])
def test_other_c_library(settings, everything, name, compiler):
    build = products.in_place(settings, name, everything, with_own_libmnl(settings, name, compiler))
    smoke.serves_a_host(settings.build / name, smoke.MIRROR)
    assert new_warnings(build, everything) == []
