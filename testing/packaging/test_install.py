"""A source install from the release tarball, with the flags that the manual gives for Debian."""

import re
import shlex
import sysconfig

import smoke
from driver.run import output, step
from harness import Agent, Build, Host


def test_install_from_the_tarball(settings, tmp_path):
    made = output(["make", "-s", "dist"], settings.top.parent).decode().split()[-1]
    output(["tar", "-xf", settings.top.parent / made, "--strip-components=1"], tmp_path)
    manual = (tmp_path / "docs/packaging.md").read_text().replace("\\\n", " ")
    flags = shlex.split(re.search(r"(?m)^\./configure (--prefix=/usr .*)", manual)[1])
    multiarch = sysconfig.get_config_var("MULTIARCH")
    flags = [flag.replace("x86_64-linux-gnu", multiarch) for flag in flags]
    source = [f"--with-net-snmp={settings.source}", f"DOWNLOADS={settings.downloads}"]
    output(["./configure", *flags, *source], tmp_path)
    root = tmp_path / "root"

    log = settings.logs / "check-install.log"
    step("make install", ["make", "install", f"DESTDIR={root}"], log, tmp_path)

    assert {entry.name for entry in root.iterdir()} == {"usr"}
    assert "netlinkMirror" in (root / "usr/share/man/man5/snmpd.conf.5").read_text()
    dynamic = output(["readelf", "-d", root / "usr/sbin/snmpd"]).decode()
    assert str(tmp_path) not in dynamic
    environment = {"LD_LIBRARY_PATH": f"{root}/usr/lib/{multiarch}"}
    build = Build("installed", root / "usr")
    with Host(ipv6=False) as host, Agent(host, build=build, env=environment) as agent:
        assert agent.value(smoke.MIRROR_MODE) == smoke.MIRROR
