"""Source packages of the toy, with just enough of Net-SNMP's makefiles to give an agent."""

import shutil
from pathlib import Path

from driver import deb_metadata
from driver.run import output
from toy import Project

#: The agent prints the flags that configure was given.
BUILDABLE = {
    "configure.ac": """\
AC_INIT([Net-SNMP], [5.9.3])
AC_CONFIG_HEADERS([config.h])
AC_DEFINE_UNQUOTED([FLAGS], ["$ac_configure_args"], [The flags.])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
""",
    ".gitignore": "Makefile\nconfig.h\n",
    "COPYING": "A toy.\n",
    "Makefile.in": "CC = gcc\nsedscript:\n",
    "man/GNUmakefile": "snmpd.conf.5:\n\techo .TH TOY 5 >$@\n",
    "snmplib/GNUmakefile": """\
all:
\techo 'int snmp;' | gcc -xc -shared -fPIC -Wl,-soname,libnetsnmp.so.40 -o libnetsnmp.so.40 -
installlocallibs:
\tinstall -D -t $(DESTDIR)$(libdir) libnetsnmp.so.40
""",
    "agent/main.c": '#include "../config.h"\n#include <stdio.h>\n'
    "extern int snmp;\nint main(void) { puts(FLAGS); return snmp; }\n",
    "agent/GNUmakefile": """\
all:
\tgcc -o snmpd main.c snmpd.c ../snmplib/libnetsnmp.so.40 -Wl,-rpath,$(libdir)
installlocallibs installpostlibs:
installlocalsbin:
\tinstall -D -t $(DESTDIR)$(sbindir) snmpd
""",
}
DEBIAN = {
    "control": """\
Source: net-snmp
Maintainer: toy <toy@localhost>
Build-Depends: debhelper-compat (= 12){needs}

Package: snmpd
Architecture: any
""",
    "rules": """\
#!/usr/bin/make -f
export DEB_BUILD_MAINT_OPTIONS := hardening=+all
override_dh_auto_configure:
\tdh_auto_configure -- --with-theirs='two words' --with-ldflags="$(LDFLAGS)"
""",
    "copyright": "Files: *\nCopyright: toy\nLicense: toy\n",
    "source/format": "3.0 (quilt)\n",
}
SPEC = """\
Name: net-snmp
Epoch: 1
Version: 5.9.3
Release: {release}
Summary: A toy
License: BSD
Source0: toy.tar.gz

%description
A toy.

%prep
%setup -q -n toy

%build
WORDS="two words"
%configure --with-theirs="$WORDS"
false
"""


def make_buildable(project: Project) -> None:
    for path, content in BUILDABLE.items():
        project.write(project.toy / path, content)
    project.write("mibs/TOY-MIB.txt", "")
    project.add_new_file_patch("0400-mib", "mibs/*")


def dsc(project: Project, revision: str, needs: str = "") -> Path:
    directory = project.toy.with_name(f"deb-{revision}")
    shutil.copytree(project.toy, tree := directory / "net-snmp")
    output(["tar", "-czf", "net-snmp_5.9.3.orig.tar.gz", "net-snmp"], directory)
    changelog = deb_metadata.changelog("net-snmp", f"5.9.3-{revision}", "A toy.")
    for path, content in (DEBIAN | {"changelog": changelog}).items():
        project.write(tree / "debian" / path, content.replace("{needs}", needs))
    output(["dpkg-source", "--build", "net-snmp"], directory)
    shutil.rmtree(tree)
    return next(directory.glob("*.dsc"))


def srpm(project: Project, release: str) -> Path:
    top = project.toy.with_name(f"rpm-{release}")
    project.write(top / "SOURCES/net-snmp.spec", SPEC.format(release=release))
    output(["tar", "-czf", top / "SOURCES/toy.tar.gz", "toy"], top.parent)
    places = [f"--define=_topdir {top}", f"--define=_dbpath {top}/db"]
    output(["rpmbuild", *places, "-bs", top / "SOURCES/net-snmp.spec"])
    return next(top.glob("SRPMS/*.rpm"))
