"""What the packages say about themselves, and what a source build says it lacks."""

import pytest

from driver import deb_metadata, features
from driver.run import Failure

CONTROL = """\
Source: net-snmp
Build-Depends: libtool

Package: snmpd
Depends: adduser

Package: libsnmp-dev
Pre-Depends: dpkg
Depends: libc6-dev,
         libpci-dev

Package: tkmib
Depends: perl-tk
"""


def test_the_build_and_the_development_package_need_libmnl():
    wanted = CONTROL
    for first in ("libtool", "libc6-dev"):
        wanted = wanted.replace(first, f"libmnl-dev [linux-any], {first}")
    assert deb_metadata.control(CONTROL) == wanted


def test_another_package_never_gets_the_dependency():
    with pytest.raises(Failure, match="no Depends for libsnmp-dev"):
        deb_metadata.control(CONTROL.replace("Depends: libc6-dev", "Suggests: libc6-dev"))


def test_the_copyright_file_gains_one_paragraph_for_our_files(settings):
    stock = "Format: x\n\nFiles: *\nCopyright: others\nLicense: theirs\n\n"
    copying = (settings.repository / "COPYING").read_text()
    result = deb_metadata.copyright_(stock, copying, ["snmplib/btree.c", "agent/a.c"])
    assert result.startswith(stock)
    ours = result.removeprefix(stock)
    assert ours.startswith("Files: debian/patches/dense/*\n agent/a.c\n snmplib/btree.c\nCopyright")
    assert "net-snmp-dense contributors\nLicense: BSD-3-clause" in ours
    assert all(line.strip() for line in ours.splitlines())
    assert ours.endswith(f" {copying.splitlines()[-1]}\n")


def test_a_build_names_only_what_configure_left_out(tmp_path):
    (include := tmp_path / "include/net-snmp/agent").mkdir(parents=True)
    (include / "mib_module_config.h").write_text("#define USING_UCD_SNMP_LMSENSORSMIB_MODULE 1\n")
    (include.parent / "net-snmp-config.h").write_text(
        "/* #undef NETSNMP_EMBEDDED_PERL */\n#define NETSNMP_TRANSPORT_TLSTCP_DOMAIN 1\n"
    )
    assert "lacks: embedded Perl, DTLS, TCP" in features.shortfall(tmp_path).replace("\n", " ")
