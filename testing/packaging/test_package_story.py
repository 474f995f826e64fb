"""A fleet's way with snmpd-dense, on a builder and a host that each run their own systemd.

The roots and the builder's home stay in build/story/, so a second run compiles little.
"""

import os
import re
import shutil
import tempfile
import time
from pathlib import Path

import pytest

import smoke
from archive import FAULTY, FIXED, Archive, repack
from booted import Booted
from driver import debian
from driver.run import output, step
from harness import STOCK, Host, wait_until
from harness.mounts import Mounts
from system.package_state import CURRENT, FALLBACK, KEPT, NS_MIRROR_PACKAGE

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="booting a root needs root")

ROOTS = {
    "slim": "apt",
    "builder": "systemd-sysv,git,ccache",
    "host": "systemd-sysv,snmpd,unattended-upgrades,libmariadb3,libmnl0,perl,procps",
    "selinux": "systemd-sysv,snmpd,snmp,libmariadb3,perl,procps,iproute2,auditd,"
    "linux-image-cloud-amd64,selinux-policy-default",
}
OURS, THEIRS = "/usr/lib/snmpd-dense/snmpd", "/usr/sbin/snmpd"
KEYRING = "/usr/share/keyrings/{}-archive-keyring.gpg"
USER = ("-v3", "-lauthPriv", "-uops", "-aSHA-256", "-Aauth-phrase", "-xAES", "-Xpriv-phrase")
SYS_LOCATION, SYS_CONTACT = ".1.3.6.1.2.1.1.6.0", ".1.3.6.1.2.1.1.4.0"
ENGINE_ID, VERSION_IDENT = ".1.3.6.1.6.3.10.2.1.1.0", ".1.3.6.1.4.1.2021.100.5.0"
PLAYPEN = ".1.3.6.1.4.1.8072.9999.9999"
HUNG_MOUNTS = ".1.3.6.1.4.1.8072.9999.1161.8.0"
TABLES = [str(smoke.IF_DESCR), ".1.3.6.1.2.1.4.20", ".1.3.6.1.2.1.4.24.4"]
CONFIG = "agentaddress 127.0.0.1\nrwuser ops priv\n"
OPERATORS_COMMAND = """\
[Unit]
StartLimitIntervalSec=0
[Service]
ExecStart=
ExecStart=/usr/sbin/snmpd -LOw -u Debian-snmp -g Debian-snmp -I -smux -f \\
    "--sysLocation=rack 7"
"""
# Net-SNMP 5.9.3 speaks only TLS 1.0, which OpenSSL 3 refuses at any other level.
CIPHERS = "DEFAULT:@SECLEVEL=0"
TLS = f"""\
agentaddress tlstcp:127.0.0.1:10161
[snmp] localCert host
[snmp] tlsAlgorithms {CIPHERS}
[snmp] trustCert host
certSecName 1 host --sn ops
rouser -s tsm ops
"""
PERL = f"""\
perl use NetSNMP::agent qw(:all); use NetSNMP::ASN qw(:all);
perl $agent->register("p", "{PLAYPEN}.2", sub {{ $_[3]->setValue(ASN_INTEGER, 42) }});
"""


def make_root(settings, name):
    root = settings.top / "story" / name
    if not root.exists():
        archives = [f"deb {uri} {suite} main" for uri, suite in debian.archives(settings.source)]
        make = ["mmdebstrap", "--variant=apt", "--dpkgopt=force-unsafe-io"]
        fresh = root.with_name(f"{name}.new")
        shutil.rmtree(fresh, ignore_errors=True)
        fresh.mkdir(parents=True)
        # What it mounts goes with this namespace, even if it is interrupted.
        command = ["unshare", "--mount", *make, f"--include={ROOTS[name]}", settings.source, fresh]
        step(f"making the {name}'s root", [*command, *archives], settings.logs / "story-root.log")
        fresh.rename(root)
    return root


@pytest.fixture(scope="module")
def tarball(settings):
    return settings.top.parent / output(["make", "-s", "dist"]).decode().split()[-1]


@pytest.fixture(scope="module")
def builders_root(settings, tarball):
    """It has no tool but those that bootstrap installs."""
    root = make_root(settings, "builder")
    script = (
        "id builder || useradd --create-home builder; rm -rf /tmp/tools; mkdir /tmp/tools;"
        "cd /tmp/tools; tar -xf ../dist.tar.gz --strip-components=1; ./bootstrap -n repository"
    )
    shutil.copy(tarball, root / "tmp/dist.tar.gz")
    command = ["env", "-i", "PATH=/usr/sbin:/usr/bin", "chroot", root, "sh", "-ec", script]
    step("installing the builder's tools", command, settings.logs / "story-tools.log")
    return root


@pytest.fixture(scope="module")
def stock_files(settings):
    """Debian's source and binary packages."""
    root, binaries = make_root(settings, "host"), settings.top / "story/stock"
    if not binaries.exists():
        library = output(["chroot", root, "dpkg-query", "-Wf", "${Package}", "libsnmp[0-9]*"])
        library = library.decode()
        names = ["snmp", "snmptrapd", "libsnmp-base", "libsnmp-perl", library]
        names += [library.replace("libsnmp", "libnetsnmptrapd"), "snmpd"]
        architecture = output(["dpkg", "--print-architecture"]).decode().strip()
        debian.download(settings, settings.source, ["download", *names], binaries, architecture)
        for file in debian.newest_source(settings, settings.source).parent.iterdir():
            shutil.copy(file, binaries)
    return list(binaries.iterdir())


@pytest.fixture
def share(gnupg):
    """What every root sees at /share."""
    with tempfile.TemporaryDirectory(prefix="story-") as name:
        os.chmod(name, 0o1777)
        yield Path(name)


@pytest.fixture
def archive(settings, share, stock_files):
    archive = Archive(share / "debian", settings.source)
    archive.publish(archive.suite, stock_files)
    return archive


def use(booted, archive, vendor="debian"):
    keyring = KEYRING.format(vendor)
    lines = (
        f"deb [signed-by={keyring}] file:/share/{vendor} {release} main\n"
        for release in (archive.suite, archive.security)
    )
    booted.write("/etc/apt/sources.list", "".join(lines))
    booted.sh(f"cp /share/{vendor}/keyring.gpg {keyring}; apt-get update")


@pytest.fixture
def builder(builders_root, share, archive, tarball):
    shutil.copy(tarball, share / "dist.tar.gz")
    binds = {"/share": share, "/home/builder": builders_root / "home/builder"}
    with Host(ipv6=False) as machine, Booted(machine, builders_root, binds) as booted:
        use(booted, archive)
        yield booted


def unpacked(directory):
    """A script that enters the release tarball, in which only build/ is from an earlier run."""
    return (
        f"mkdir -p {directory}; cd {directory};"
        "find . -mindepth 1 -maxdepth 1 ! -name build -exec rm -r {} +;"
        "tar -xf /share/dist.tar.gz --strip-components=1;"
    )


def build_package(builder, directory):
    """Returns the printed command that installs it, for a host."""
    said = builder.sh(
        f"{unpacked(directory)} ./bootstrap package; cp build/package/* /share", "builder"
    )
    return re.search(r"(?m)^  (apt-get install) '?/.*/(\S+\.deb)", said).expand(r"\1 -y /share/\2")


class Fleet(Booted):
    """A host that runs the distribution's snmpd, with an SNMPv3 user and its own command line."""

    def set_up(self, archive):
        use(self, archive)
        self.sh("systemctl stop snmpd")
        self.write("/etc/snmp/snmpd.conf", CONFIG)
        self.sh(
            "echo createUser ops SHA-256 auth-phrase AES priv-phrase >>/var/lib/snmp/snmpd.conf"
        )
        self.write("/etc/systemd/system/snmpd.service.d/override.conf", OPERATORS_COMMAND)
        self.sh("systemctl daemon-reload; systemctl restart snmpd")
        self.stock_survey = self.survey()
        assert "up0" in self.stock_survey[0]
        assert self.program() == THEIRS

    def ask(self, tool, *words, check=True):
        client = ["env", "MIBS=", STOCK.program(tool), *USER, "-Oqv", "-t10", "-r0"]
        return self.host.run(*client, "127.0.0.1", *words, check=check).strip().strip('"')

    def survey(self):
        assert self.ask("snmpget", SYS_LOCATION) == "rack 7"
        return [self.ask("snmpwalk", name) for name in (*TABLES, ENGINE_ID)]

    def process(self):
        return "/proc/" + self.sh("systemctl show --value --property=MainPID snmpd").strip()

    def program(self):
        return self.sh(f"readlink {self.process()}/exe").strip()

    def runs(self, program, state):
        assert self.program() == program
        assert self.survey() == self.stock_survey
        for name, value in (
            (f"{NS_MIRROR_PACKAGE}.1.0", state),
            (smoke.MIRROR_MODE, program == OURS),
        ):
            answer = self.ask("snmpget", str(name))
            assert answer == str(int(value)) if value else answer.startswith("No Such")

    def versions(self):
        listing = self.sh(r"dpkg-query -Wf '${db:Status-Abbrev} ${Package} ${Version}\n' '*snmp*'")
        return dict(re.findall(r"(?m)^.i +(\S+) (\S+)$", listing))

    def upgrade(self):
        self.sh("apt-get update; unattended-upgrade")


@pytest.fixture
def mounts():
    with Host(ipv6=False) as machine, Mounts(machine) as mounts:
        machine.add_uplink()
        machine.ip("route add 198.51.100.0/24 via 192.0.2.2")
        yield mounts


@pytest.fixture
def fuse(mounts):
    return mounts.add_fuse("fuse", allow_other=True)[0]


@pytest.fixture
def host(settings, share, archive, mounts, fuse):
    binds = {"/share": share, "/mnt": Path(mounts.root)}
    with Fleet(mounts.host, make_root(settings, "host"), binds) as host:
        host.set_up(archive)
        yield host
        fuse.mood = "answers"


def has_all_that_stock_has(settings, host, share):
    def facts(program):
        libraries = re.findall(r"(\S+?)\.so\S* =>", host.sh(f"ldd {program}"))
        directives = re.findall(r"(?m)^    (\S+)", host.sh(f"MIBS= {program} -H"))
        return set(libraries), set(directives)

    (our_libraries, our_directives), (libraries, directives) = facts(OURS), facts(THEIRS)
    assert our_libraries == libraries | {"libmnl"}
    assert {"libsensors", "libperl", "libssl", "libwrap"} <= libraries
    assert our_directives > directives > {"perl", "certSecName"}

    module = settings.repository / "testing/packaging/dlmod_module.c"
    include = [f"-I{STOCK.prefix}/include", f"-I{STOCK.prefix.parent}/tree/stock/include"]
    link = [f"-L{STOCK.prefix}/lib", "-lnetsnmpmibs", "-lnetsnmpagent", "-lnetsnmp"]
    output(["cc", "-shared", "-fPIC", *include, "-o", share / "probe.so", module, *link])
    files = ["-keyout", share / "host.key", "-out", share / "host.crt"]
    output(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=h", *files])
    for folder, file in (("private", "host.key"), ("certs", "host.crt")):
        host.sh(f"install -D -o Debian-snmp -m 600 -t /etc/snmp/tls/{folder} /share/{file}")
    extras = f"{TLS}dlmod probe /share/probe.so\n{PERL}"
    host.write("/etc/snmp/snmpd.conf", CONFIG + extras)
    host.sh("systemctl restart snmpd")
    assert host.ask("snmpget", f"{PLAYPEN}.2.0") == "42"
    assert host.ask("snmpget", f"{PLAYPEN}.1.0").isdigit()
    client = f"--tlsAlgorithms={CIPHERS} -Tour_identity=host -Ttheir_identity=host"
    assert "rack 7" in host.sh(f"snmpget {client} tlstcp:127.0.0.1:10161 {SYS_LOCATION}")
    mapped = host.sh(f"cat {host.process()}/maps")
    assert set(re.findall(r"(/\S+)/libnetsnmp", mapped)) == {"/usr/lib/snmpd-dense"}
    host.write("/etc/snmp/snmpd.conf", CONFIG)
    host.sh("systemctl restart snmpd")


def restarts_with_a_hung_mount(host, fuse):
    # Its child outlives it and ignores SIGTERM, so the agent cannot end that one.
    host.write("/share/script", "trap '' TERM; setsid sleep 4242 >/dev/null 2>&1 &\n")
    host.write("/etc/snmp/snmpd.conf", f"{CONFIG}extend stray /bin/sh /share/script\n")
    host.sh("systemctl restart snmpd")
    host.ask("snmpwalk", ".1.3.6.1.4.1.8072.1.3.2.3")
    host.sh("pgrep -f '^sleep 4242'")
    fuse.mood = "swallows"

    def is_hung():
        host.ask("snmpwalk", ".1.3.6.1.2.1.25.2.3.1.5")
        return host.ask("snmpget", HUNG_MOUNTS) == "1"

    wait_until(is_hung, "the mount to hang", 90)
    began = time.monotonic()
    host.sh("systemctl restart snmpd")
    took = time.monotonic() - began
    print(f"a restart with a hung mount took {took:.1f} s")
    # Waiting for the hung process takes systemd 90 s at least.
    assert took < 45
    assert not host.sh("pgrep -f '^sleep 4242'", check=False)
    assert "Failed with result" not in host.sh("journalctl -u snmpd --lines=20")
    fuse.mood = "answers"


def test_a_fleet_follows_a_security_update(settings, builder, host, archive, share, fuse):
    stock = host.versions()
    base, update = stock["snmpd"], stock["snmpd"] + "+fix1"
    host.ask("snmpset", SYS_CONTACT, "s", "set on stock")

    print("installing the package that a release tarball builds")
    host.sh(build_package(builder, "tarball"))
    [package] = share.glob("*.deb")
    output(["lintian", "--fail-on=error", package])
    host.runs(OURS, CURRENT)
    assert host.ask("snmpget", SYS_CONTACT) == "set on stock"
    assert host.ask("snmpget", VERSION_IDENT) == FAULTY.decode()
    assert host.versions().pop("snmpd-dense").endswith(f"+{base}")
    assert host.sh("cat /usr/share/snmpd-dense/left-out; dpkg --verify snmpd-dense") == ""
    assert "netlinkMirror" in host.sh("zcat /usr/share/man/man5/snmpd-dense.conf.5.gz")
    host.sh("systemctl reload snmpd")
    host.runs(OURS, CURRENT)

    host.sh("apt-get install -y snmp snmptrapd libsnmp-perl")
    assert "snmpd-dense" not in host.sh("ldd /usr/bin/snmpget /usr/sbin/snmptrapd")
    host.runs(OURS, CURRENT)
    has_all_that_stock_has(settings, host, share)
    restarts_with_a_hung_mount(host, fuse)

    print("publishing it, and handing the repository to a clone's timer")
    publish = "./bootstrap repository REPOSITORY=/share/snmpd-dense"
    assert "published" in builder.sh(f"cd tarball; {publish}", "builder")
    said = builder.sh(
        f"rm -rf project; ({unpacked('project')} git init -q; git add .;"
        "git -c user.name=test -c user.email=test@localhost commit -qm release);"
        "mkdir -p clone/build; mv clone old; git clone -q file://$HOME/project clone;"
        f"mv old/build clone; rm -rf old; cd clone; {publish}",
        "builder",
    )
    assert "is up to date" in said
    host.sh("mkdir -p /etc/apt/keyrings; cp /share/snmpd-dense/snmpd-dense.asc /etc/apt/keyrings")
    line = "deb [signed-by=/etc/apt/keyrings/snmpd-dense.asc] file:/share/snmpd-dense ./\n"
    host.write("/etc/apt/sources.list.d/snmpd-dense.list", line)

    print("the distribution publishes a fix")
    archive.publish_fix("+fix1")
    host.ask("snmpset", SYS_CONTACT, "s", "set on ours")
    host.upgrade()
    assert {v for name, v in host.versions().items() if name != "snmpd-dense"} == {update}
    host.runs(THEIRS, FALLBACK)
    assert host.ask("snmpget", VERSION_IDENT) == FIXED.decode()
    assert host.ask("snmpget", SYS_CONTACT) == "set on ours"
    assert host.ask("snmpwalk", NS_MIRROR_PACKAGE).replace('"', "").split()[1:] == [base, update]
    why = f"fallback: snmpd-dense is built from {base}, but the installed snmpd is {update}"
    assert why in host.sh("journalctl -u snmpd -p warning")
    host.sh("systemctl reload snmpd")
    host.runs(THEIRS, FALLBACK)

    host.sh("touch /etc/snmpd-dense/keep")
    assert "takes effect with" in host.sh("snmpd-dense status")
    host.sh("systemctl restart snmpd")
    host.runs(OURS, KEPT)
    host.sh("rm /etc/snmpd-dense/keep; systemctl restart snmpd")
    host.runs(THEIRS, FALLBACK)

    print("the timer rebuilds")
    unit = "snmpd-dense-repository"
    at_once = "[Timer]\nOnActiveSec=1\nRandomizedDelaySec=0\nAccuracySec=1\n"
    builder.write(f"/etc/systemd/system/{unit}.timer.d/now.conf", at_once)
    builder.sh(re.search(r"(?m)^  (cp .*systemctl enable.*)", said)[1])
    wait_until(lambda: "activating" in builder.sh(f"systemctl status {unit}", check=False), unit)
    builder.sh(f"systemctl start {unit} || {{ journalctl -u {unit}; false; }}")
    host.upgrade()
    assert host.versions()["snmpd-dense"].endswith(f"+{update}")
    host.runs(OURS, CURRENT)
    assert host.ask("snmpget", VERSION_IDENT) == FIXED.decode()

    print("removing it")
    host.sh("apt-get remove -y snmpd-dense")
    host.runs(THEIRS, None)
    assert "dense" not in host.sh("systemctl cat snmpd; ls /run /usr/lib")
    assert host.sh("dpkg --verify libsnmp-base; apt-mark showhold") == ""


def test_the_changelogs_steps_leave_the_held_packages_of_2_0(
    settings, builder, host, share, archive
):
    def add_our_mibs(root):
        if (mibs := root / "usr/share/snmp/mibs").exists():
            for file in settings.repository.glob("mibs/*.txt"):
                shutil.copy(file, mibs)

    stock = host.versions()
    (share / "2.0").mkdir()
    for package in archive.directory.glob("pool/*/*.deb"):
        repack(package, "+custom.dense1", share / "2.0", add_our_mibs)
    host.sh(
        "apt-get install -y --only-upgrade /share/2.0/*.deb; apt-mark hold 'libsnmp[0-9]*' snmpd"
    )
    assert "held broken packages" in host.sh("apt-get install -y snmp", check=False)

    build_package(builder, "tarball")
    log = (settings.repository / "ChangeLog").read_text()
    steps = re.search(r"(?ms)^ +old=\$\(dpkg.*?\n\n", log)[0]
    host.write("/etc/apt/apt.conf.d/yes", 'APT::Get::Assume-Yes "true";')
    host.sh(f"mkdir -p /tmp/build/package; cd /tmp; cp /share/*.deb build/package\n{steps}")

    host.runs(OURS, CURRENT)
    assert host.versions().items() > stock.items()
    assert host.sh("apt-mark showhold; dpkg --verify snmpd-dense") == ""
    host.sh("apt-get install snmp")


def test_it_builds_and_serves_with_ubuntus_flags(builder, host, share, stock_files):
    archive = Archive(share / "ubuntu", "jammy")
    archive.publish(archive.suite, stock_files)
    use(builder, archive, "ubuntu")
    builder.write("/etc/os-release", "ID=ubuntu\nID_LIKE=debian\nVERSION_CODENAME=jammy\n")
    builder.write("/etc/dpkg/origins/ubuntu", "Vendor: Ubuntu\nParent: Debian\n")
    builder.sh("ln -sf ubuntu /etc/dpkg/origins/default")

    host.sh(build_package(builder, "ubuntu"))

    host.runs(OURS, CURRENT)
    flags = host.ask("snmpget", ".1.3.6.1.4.1.2021.100.6.0")
    assert "-Bsymbolic-functions" in flags
    assert "-flto" in flags
