"""Other compilers, C libraries and configure flags: it builds, warns no more, and answers."""

import os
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

MULTIARCH = sysconfig.get_config_var("MULTIARCH")
# Debian has these libraries only for its own C library and word size.
BARE = ["--with-openssl=internal", "--disable-blumenthal-aes", "--without-nl", "--without-pcre"]
OUR_WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Wcast-qual",
    "-Wdeclaration-after-statement",
    "-Wstrict-prototypes",
]
# Net-SNMP's --enable-developer turns these off too.
UPSTREAM_WARNINGS = [*OUR_WARNINGS, "-Wno-unused-parameter", "-Wno-sign-compare"]

INCLUDED = ["include", "agent", "agent/mibgroup", "snmplib"]

FAMILIES = [
    f"netlink-mirror/{name}"
    for name in ("sockets", "mounts", "processes", "disks", "packages", "scripts")
]

MATRIX = {
    "gcc": ([], smoke.MIRROR),
    "clang": (["CC=clang"], smoke.MIRROR),
    "no-ipv6": (["--disable-ipv6"], smoke.MIRROR),
    "read-only": (["--enable-read-only"], smoke.MIRROR),
    "no-families": ([f"--with-out-mib-modules={' '.join(FAMILIES)}"], smoke.MIRROR),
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
    stock = build.settings.build / "unchanged-source"
    shutil.rmtree(stock, ignore_errors=True)
    stock.mkdir()
    output(["tar", "-x"], stock, stdin=git.data("archive", "refs/source", "*.c", "*.h"))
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
        after = Counter(what for _, what in warnings(directory, command + UPSTREAM_WARNINGS, file))
        if after:
            # The series changes headers too. Those that configure writes come from the build.
            own_headers = [f"-I{stock / top}" for top in INCLUDED]
            command = [*command, *UPSTREAM_WARNINGS, "-iquote", file.parent]
            first = next(at for at, word in enumerate(command) if word.startswith("-I"))
            command[first:first] = own_headers
            after -= Counter(what for _, what in warnings(directory, command, stock / path))
        found += [f"{path}: {what}" for what in after]
    return found


def sysroot(settings, name):
    """Headers that serve any C library, and room for a libmnl."""
    root = settings.build / f"sysroot-{name}"
    shutil.rmtree(root, ignore_errors=True)
    (root / "include").mkdir(parents=True)
    (root / "lib").mkdir()
    for headers in ("linux", "asm-generic", f"{MULTIARCH}/asm", "libmnl"):
        (root / "include" / Path(headers).name).symlink_to(f"/usr/include/{headers}")
    return root


def check_with(settings, everything, name, compiler, root):
    # Net-SNMP's config.sub does not know the name that its config.guess gives to musl.
    flags = [*BARE, f"--build={MULTIARCH}", f"CC={compiler}"]
    flags.append(f"CPPFLAGS=-isystem {root}/include")
    flags.append(f"LDFLAGS=-L{root}/lib -Wl,-rpath,{root}/lib,--allow-shlib-undefined")
    build = products.in_place(settings, name, everything, flags)
    smoke.serves_a_host(settings.build / name, smoke.MIRROR)
    assert new_warnings(build, everything) == []


@pytest.mark.parametrize("name", MATRIX)
def test_configuration(settings, everything, name):
    flags, mode = MATRIX[name]
    build = products.in_place(settings, name, everything, flags)
    smoke.serves_a_host(settings.build / name, mode)
    assert new_warnings(build, everything) == []


def test_gcc_14(settings, everything):
    """It is the first to refuse a pointer of the wrong type, and a call with no declaration."""
    compiler = os.environ.get("GCC14", "gcc-14")
    if not shutil.which(compiler.split()[0]):
        pytest.skip(f"needs {compiler}, which Debian has from 13 on; GCC14= names another command")
    build = products.in_place(settings, "gcc-14", everything, [f"CC={compiler}", *smoke.TLS_FLAGS])
    smoke.serves_a_host(settings.build / "gcc-14", smoke.MIRROR)
    assert new_warnings(build, everything) == []


@pytest.mark.parametrize("modules", [["--with-mib-modules="], []], ids=["bare", "our-modules"])
def test_mini_agent(settings, everything, modules):
    build = products.in_place(settings, "mini", everything, ["--enable-mini-agent", *modules])
    smoke.answers(settings.build / "mini")
    assert new_warnings(build, everything) == []


@pytest.mark.skipif(MULTIARCH != "x86_64-linux-gnu", reason="gcc -m32 needs an amd64 machine")
def test_32_bits(settings, everything):
    root = sysroot(settings, "32-bit")
    debian.download(settings, "bookworm", ["download", "libmnl0:i386"], root / "deb", "i386")
    output(["dpkg-deb", "--extract", *root.glob("deb/*.deb"), root / "deb"])
    library = next(root.glob("deb/**/libmnl.so.0"))
    for name in ("libmnl.so", "libmnl.so.0"):
        (root / "lib" / name).symlink_to(library)
    check_with(settings, everything, "32-bit", "gcc -m32", root)


def test_musl(settings, everything):
    """musl runs glibc's libmnl, given one symbol that only its debugging output calls."""
    root = sysroot(settings, "musl")
    (root / "lib/libmnl.so.0").symlink_to(f"/usr/lib/{MULTIARCH}/libmnl.so.0")
    stand_in = b"void __fprintf_chk(void) { __builtin_trap(); }"
    output(["musl-gcc", "-fPIC", "-c", "-xc", "-o", root / "lib/fortify.o", "-"], stdin=stand_in)
    (root / "lib/libmnl.so").write_text(f"GROUP({root}/lib/libmnl.so.0 {root}/lib/fortify.o)\n")
    check_with(settings, everything, "musl", "musl-gcc", root)
