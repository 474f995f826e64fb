"""Configuring and compiling a tree, doing no more than its changes call for."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from .run import attempt, say, step
from .settings import Settings
from .tree import Tree

# What Debian's rules ask for, as far as it shapes the agent's tables.
MODULES = "host etherlike-mib/dot3StatsTable ucd-snmp/dlmod ucd-snmp/diskio disman/event-mib smux"
# Upstream's dot3StatsTable and smux do not compile without SET support.
READ_ONLY_MODULES = "host ucd-snmp/dlmod ucd-snmp/diskio disman/event-mib"
DEFAULT_FLAGS = (
    "--with-defaults",
    "--enable-mfd-rewrites",
    "--with-openssl",
    "--enable-blumenthal-aes",
    "--with-systemd",
    "--with-logfile=none",
    "--with-sys-contact=root",
    "--with-sys-location=Unknown",
    "--with-mnttab=/etc/mtab",
    "--without-rpm",
    "--without-perl-modules",
    "--disable-embedded-perl",
    "--disable-static",
    "--enable-as-needed",
)

# configure reads these from a module's header, through the preprocessor.
_MODULE_MACRO = re.compile(rb"^\s*config_[a-z_]+\s*\(.*", re.MULTILINE)
_CONDITION = re.compile(rb"^\s*#\s*(?:if|el|endif).*", re.MULTILINE)


def with_defaults(flags: Sequence[str]) -> list[str]:
    """Of two flags with one name, configure takes the later."""
    modules = READ_ONLY_MODULES if "--enable-read-only" in flags else MODULES
    return [*DEFAULT_FLAGS, f"--with-mib-modules={modules}", *flags]


def digest(parts: Iterable[bytes | str]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()


def _missing() -> list[str]:
    """Installing libmnl after a build has to bring the mirror in."""
    return ["libmnl"] if attempt(["sh", "-c", "pkg-config --exists libmnl"]).returncode else []


def _preprocessing_once(script: bytes) -> bytes:
    """configure spends half its time preprocessing each module's header ten times over."""
    written = b"mv conftest.$ac_ext module_tmp_header.h\n"
    if written not in script or b"module_tmp_header.i" in script:
        return script
    preprocess = b"$MODULECPP module_tmp_header.h"
    script = script.replace(preprocess, b"cat module_tmp_header.i")
    return script.replace(written, written + preprocess + b" >module_tmp_header.i 2>&5\n")


class Stamp:
    """Remembers the inputs with which a step last succeeded."""

    def __init__(self, tree: Tree, name: str, inputs: Iterable[bytes | str]) -> None:
        self.file = tree.directory / ".git" / f"stamp-{name}"
        self.value = digest(inputs)

    def outdated(self) -> bool:
        if self.file.exists() and self.file.read_text() == self.value:
            return False
        self.file.unlink(missing_ok=True)
        return True

    def renew(self) -> None:
        self.file.write_text(self.value)


class Build:
    def __init__(self, settings: Settings, name: str, flags: Sequence[str]) -> None:
        self.settings = settings
        self.name = name
        self.flags = flags
        self.tree = Tree(settings.build / "tree" / name)
        self.directory = self.tree.directory

    def log(self, what: str) -> Path:
        return self.settings.logs / f"{self.name}-{what}.log"

    def compile(self) -> bool:
        """Bring the tree's products up to date; False if they were."""
        edits = [self.tree.read(path) or path for path in self.tree.edits()]
        commit = self.tree.git("rev-parse", "refs/synced^{tree}")
        compiled = Stamp(self.tree, "compiled", [commit, *edits, *self.flags, *_missing()])
        if not compiled.outdated():
            return False
        self._configure()
        self._drop_stale_objects()
        self.make_products()
        for line in self.warnings():
            if self._is_ours(line.partition(":")[0]):
                say(f"    {line}")
        compiled.renew()
        return True

    def make_products(self) -> None:
        self.make("compile", f"-j{self.settings.jobs}")

    def variable(self, name: str) -> str:
        """What configure gave it in the top Makefile."""
        makefile = (self.directory / "Makefile").read_text()
        return " ".join(re.findall(rf"(?m)^{name}\s*=[ \t]*(.*)", makefile))

    def make(self, what: str, *arguments: str) -> None:
        compiler = self.variable("CC")
        cache = "ccache " if shutil.which("ccache") and "ccache" not in compiler else ""
        libtool = "$(SHELL) $(top_builddir)/libtool --tag=CC --silent"
        step(
            f"{self.name}: {what}",
            ["make", f"CC={cache}{compiler} -MMD", f"LIBTOOL={libtool}", *arguments],
            self.log(what),
            self.directory,
            # Let every tree share the cache, wherever it lies.
            {"CCACHE_BASEDIR": str(self.directory), "CCACHE_NOHASHDIR": "1"},
        )

    def warnings(self) -> list[str]:
        """Those of the last compilation."""
        lines = self.log("compile").read_text(errors="replace").splitlines()
        return [line for line in lines if re.match(r"\S+:\d+(:\d+)?: warning: ", line)]

    def _is_ours(self, path: str) -> bool:
        repository = self.settings.repository
        return any((repository / top / path).is_file() for top in ("agent", "snmplib"))

    def _contents(self, *pathspecs: str) -> list[bytes | str]:
        paths = self.tree.git.paths("ls-files", *pathspecs)
        return [*paths, *(self.tree.read(path) or b"" for path in paths)]

    def _configure(self) -> None:
        script = Stamp(self.tree, "script", self._contents("configure.ac", "configure.d", "m4"))
        if script.outdated():
            step(
                f"{self.name}: autoreconf",
                ["sh", "-c", "aclocal && autoconf --force && autoheader --force"],
                self.log("autoreconf"),
                self.directory,
            )
            script.renew()

        flags = Stamp(self.tree, "flags", self.flags)
        if flags.outdated():
            for product in self.directory.rglob("*.lo"):
                product.unlink()
            flags.renew()

        templates = self._contents("*.in", "*Makefile.[drt]*", ":!*config.h.in", ":!stamp-h.in")
        inputs = [script.value, *self.flags, *templates, *self._module_facts(), *_missing()]
        configured = Stamp(self.tree, "configured", inputs)
        if not configured.outdated():
            return
        # configure writes its headers anew; those that come out the same keep their age.
        headers = self.tree.git.paths("ls-files", "--others", "*.h")
        before = {p: (self.tree.read(p), (self.directory / p).stat().st_mtime_ns) for p in headers}
        self._run_configure()
        for path, (content, age) in before.items():
            if self.tree.read(path) == content:
                os.utime(self.directory / path, ns=(age, age))
        # The lists of objects may have changed, which no rule notices.
        for library in self.directory.glob("*/lib*.la"):
            library.unlink()
        configured.renew()

    def _run_configure(self) -> None:
        """With no cache file: given one, Net-SNMP's configure forgets the libraries it found."""
        script = self.directory / "configure"
        script.write_bytes(_preprocessing_once(script.read_bytes()))
        # libtool runs once for each file, and dash starts much faster than bash.
        shell = {"CONFIG_SHELL": dash} if (dash := shutil.which("dash")) else None
        command = ["./configure", *self.flags]
        step(f"{self.name}: configure", command, self.log("configure"), self.directory, shell)

    def _module_facts(self) -> list[bytes | str]:
        """All that configure learns from the modules' own files."""
        facts: list[bytes | str] = []
        for path in self.tree.git.paths("ls-files", "agent/mibgroup/*.[ch]"):
            content = self.tree.read(path) or b""
            stem = Path(path).stem.encode()
            found = [hook for hook in (b"init_", b"shutdown_") if hook + stem in content]
            if path.endswith(".h") and (macros := _MODULE_MACRO.findall(content)):
                found += macros + _CONDITION.findall(content)
            if found or path.endswith(".c"):
                facts += [path, *found]
        return facts

    def _drop_stale_objects(self) -> None:
        """Net-SNMP's Makefile.depend is fixed text; the compiler's -MMD files know better."""
        ages: dict[str, float] = {}
        for listing in self.directory.glob("**/.libs/*.d"):
            product = listing.parent.with_name(f"{listing.stem}.lo")
            if not product.exists():
                continue
            target, _, needs = listing.read_text().replace("\\\n", " ").partition(":")
            cwd = str(listing.with_suffix(".o")).removesuffix(os.path.normpath(target))
            built = product.stat().st_mtime
            for need in needs.split():
                path = os.path.join(cwd, need)
                if path not in ages:
                    ages[path] = os.stat(path).st_mtime if os.path.exists(path) else float("inf")
                if ages[path] > built:
                    product.unlink()
                    break
