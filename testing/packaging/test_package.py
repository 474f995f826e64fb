"""make package and make repository on the toy, with the machine's debhelper, apt, rpm and gpg."""

import itertools
import re
import shutil

import pytest

import toy_packages
from archive import Archive
from driver import base_deb, base_rpm, release
from driver.run import attempt, output
from harness import Host
from toy_packages import dsc, srpm

#: Our release and the source's version, in rising order.
HISTORY = [
    ("3.0~pre1", "5.9.3-2"),
    ("3.0", "5.9.3-2"),
    ("3.0", "5.9.3-2.1"),
    ("3.0", "5.9.5-3"),
    ("3.0", "5.9.5.2-1"),
    ("3.0.1", "5.9.3-2"),
    ("3.1", "1:5.9.3-2"),
]


@pytest.fixture
def project(project):
    toy_packages.make_buildable(project)
    return project


@pytest.fixture
def ours(project):
    return release.package_version(project.directory)


def text_of(*command, **options):
    return output(command, **options).decode()


def unpack(package, root):
    """Returns the flags that its agent was configured with."""
    if package.suffix == ".deb":
        output(["dpkg-deb", "--extract", package, root])
    else:
        root.mkdir()
        output(["tar", "-xz"], root, stdin=output(["rpm2archive", "-"], stdin=package.read_bytes()))
    private = root / "usr/lib/snmpd-dense"
    return text_of(private / "snmpd", env={"LD_LIBRARY_PATH": str(private)})


def contents(directory):
    return {file: file.is_file() and file.read_bytes() for file in directory.rglob("*")}


def test_versions_rise_with_our_release_and_then_with_the_source():
    for pair in itertools.pairwise(HISTORY):
        low, high = (base_deb.version_of(*versions) for versions in pair)
        assert attempt(["dpkg", "--compare-versions", low, "lt", high]).returncode == 0, pair
        low, high = (f"{ours}-{base_rpm.release_of(base)}" for ours, base in pair)
        assert text_of("rpm", f"--eval=%{{lua: print(rpm.vercmp('{low}', '{high}'))}}") == "-1\n"


def test_a_deb_has_the_distributions_flags_and_lists_what_it_lacks(project, ours, tmp_path):
    project.add_patch("0101-repair", "line5", "five")
    project.change(project.toy / "agent/snmpd.c", "line5", "cinq")

    said = project.make("package", f"DSC={dsc(project, '2+deb12u1')}")

    [package] = project.directory.glob("build/package/*")
    assert re.search(rf"apt-get install '?{re.escape(str(package))}", said)
    fields = dict(re.findall(r"(?m)^(\S+): (.*)", text_of("dpkg-deb", "--field", package)))
    assert fields["Version"] == f"{ours}+5.9.3-2+deb12u1"
    assert [need for need in fields["Depends"].split(", ") if "snmp" in need] == ["snmpd"]
    assert not {"Conflicts", "Breaks", "Provides"} & fields.keys()
    flags = unpack(package, root := tmp_path / "root")
    for flag in ("--with-theirs=two words", "-Wl,-z,now", "--without-nl", "--sysconfdir=/etc"):
        assert flag in flags
    share = root / "usr/share/snmpd-dense"
    assert (share / "base").read_text() == "5.9.3-2+deb12u1\n"
    assert (share / "left-out").read_text().startswith("0101-repair: it does not apply")


def test_ubuntu_builds_its_own_newest_source_with_its_own_flags(project, tmp_path, gnupg):
    archive = Archive(tmp_path / "ubuntu", "jammy")
    archive.publish("jammy", dsc(project, "1ubuntu2").parent.iterdir())
    archive.publish(archive.security, dsc(project, "1ubuntu2.6").parent.iterdir())
    sources = (
        f"deb file:{archive.directory} {name} main\n" for name in ("jammy", archive.security)
    )
    for path, content in {
        "os-release": "ID=ubuntu\nID_LIKE=debian\nVERSION_CODENAME=jammy\n",
        "origins/default": "Vendor: Ubuntu\nParent: Debian\n",
        "origins/ubuntu": "Vendor: Ubuntu\nParent: Debian\n",
        "origins/debian": "Vendor: Debian\n",
        "apt/sources.list": "".join(sources),
    }.items():
        project.write(tmp_path / "etc" / path, content)
    (keyrings := tmp_path / "keyrings").mkdir()
    shutil.copy(archive.directory / "keyring.gpg", keyrings / "ubuntu-archive-keyring.gpg")

    with Host(ipv6=False) as host:
        for path in ("/etc/os-release", "/etc/dpkg/origins", "/etc/apt"):
            host.run("mount", "--bind", tmp_path / "etc" / path.rpartition("/")[2], path)
        host.run("mount", "--bind", keyrings, "/usr/share/keyrings")
        status, said = project.run(*host.command(["sh", "-c", "./configure -q && make package"]))

    assert status == 0, said
    [package] = project.directory.glob("build/package/*+5.9.3-1ubuntu2.6_*.deb")
    assert "-Wl,-Bsymbolic-functions" in unpack(package, tmp_path / "root")


def test_an_apt_repository_changes_only_when_a_new_package_has_been_built(project, ours, gnupg):
    first, second = dsc(project, "1"), dsc(project, "2")
    repository = project.directory / "build/repository"

    def offered():
        apt = project.directory / "apt"
        source = f"deb [signed-by={repository}/snmpd-dense.asc] file:{repository} ./\n"
        project.write(apt / "sources.list", source)
        (apt / "lists/partial").mkdir(parents=True, exist_ok=True)
        own = [f"-oDir::{name}={apt}" for name in ("Etc", "State", "Cache")]
        output(["apt-get", *own, "-oAPT::Sandbox::User=root", "update", "--error-on=any"])
        assert "o=net-snmp-dense" in text_of("apt-cache", *own, "policy")
        return text_of("apt-cache", *own, "madison", "snmpd-dense").split()[2::7]

    project.make("repository", f"DSC={first}")
    assert offered() == [f"{ours}+5.9.3-1"]
    before = contents(repository)
    assert "building" not in project.make("repository", f"DSC={first}")

    project.write(project.toy / "agent/main.c", "not C")
    assert "compile-agent failed" in project.refuses("repository", f"DSC={dsc(project, '3')}")
    project.write("bin/apt-ftparchive", "#!/bin/sh\necho no space left; exit 1\n")
    (project.directory / "bin/apt-ftparchive").chmod(0o755)
    broken = f"PATH={project.directory}/bin:/usr/bin:/bin"
    assert "no space left" in project.refuses("repository", f"DSC={second}", broken)
    project.make("clean")
    assert contents(repository) == before

    project.make("repository", f"DSC={second}")
    assert offered() == [f"{ours}+5.9.3-2", f"{ours}+5.9.3-1"]
    script = project.read("configure.ac")
    project.write("configure.ac", re.sub(r"AC_INIT.*", "AC_INIT([other], [99.0])", script))
    project.make("repository", f"DSC={second}")
    assert offered()[0] == "99.0+5.9.3-2"

    key = text_of("gpg", "--with-colons", "--show-keys", repository / "snmpd-dense.asc")
    output(["gpg", "--batch", "--yes", "--delete-secret-keys", re.search(r"fpr:+(\w+)", key)[1]])
    assert "whose secret key gpg does not have" in project.refuses("repository", f"DSC={second}")
    assert "building" not in project.make("repository", f"DSC={second}", "KEY=archive")
    assert len(offered()) == 3


def test_an_rpm_is_private_and_its_repository_is_signed(project, ours, tmp_path, gnupg):
    repository = tmp_path / "el9"
    project.make("repository", f"SRPM={srpm(project, '11.el9_3.1')}", f"REPOSITORY={repository}")

    [package] = repository.glob(f"snmpd-dense-{ours}-5.9.3.r11.el9_3.1.*.rpm")
    rpm = ["rpm", f"--dbpath={tmp_path}/db"]
    output([*rpm, "--import", repository / "snmpd-dense.asc"])
    assert text_of(*rpm, "--checksig", package).endswith("digests signatures OK\n")
    output(["gpg", "--verify", repository / "repodata/repomd.xml.asc"])
    lists = re.findall(r'href="(.*?)"', (repository / "repodata/repomd.xml").read_text())
    assert package.name in text_of("zcat", *lists, cwd=repository)
    relations = text_of(*rpm, "-qp", "--provides", "--requires", package).splitlines()
    assert "net-snmp" in relations
    assert not [line for line in relations if "libnetsnmp" in line]
    flags = unpack(package, root := tmp_path / "root")
    assert all(flag in flags for flag in ("--with-theirs=two words", "--without-nl"))
    assert (root / "usr/share/snmpd-dense/base").read_text() == "1:5.9.3-11.el9_3.1\n"


def test_a_bad_source_is_named(project):
    for arguments, complaint in {
        (): "Name one with DSC=",
        ("DSC=a.dsc", "SRPM=b.rpm"): "not both",
        ("DSC=missing.dsc",): "missing.dsc is not a file",
        ("DSC=COPYING",): "is not the .dsc file of a net-snmp source package",
        ("SRPM=COPYING",): "cannot read",
        (f"DSC={dsc(project, '2+custom.dense1')}",): "has the series already",
        (f"DSC={dsc(project, '2', ', libabsent-dev')}",): "libabsent-dev\nTo install them",
    }.items():
        assert complaint in project.refuses("package", *arguments)
    assert not list(project.directory.glob("build/package/*"))
