"""The image under podman, with the arguments, capabilities and mounts of the manifest."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml

from driver.run import output, step
from harness import Client, Oid, mib, wait_until
from harness.mounts import Mounts
from harness.node import Node, context
from harness.pid_namespace import PidNamespace
from system.test_mounts import DSK_TOTAL, SIZE, TMPFS_BLOCKS, by_path
from system.test_processes import NAME
from test_package_story import ENGINE_ID, USER, make_root

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="podman needs root here")

MANIFEST = Path(__file__).parents[2] / "packaging/container/daemonset.yaml"
POD = yaml.safe_load(MANIFEST.read_text())["spec"]["template"]["spec"]
[CONTAINER] = POD["containers"]


@pytest.fixture(scope="module")
def podman(settings, package):
    """The command, with a store of its own that has the image."""
    with tempfile.TemporaryDirectory(prefix="podman-") as name:
        scratch = Path(name)
        places = [f"--{place}={scratch}/{place}" for place in ("root", "runroot", "tmpdir")]
        command = ["podman", *places, "--storage-driver=vfs", "--events-backend=none"]
        output(["tar", "-C", make_root(settings, "slim"), "-cf", scratch / "base.tar", "."])
        output([*command, "import", scratch / "base.tar", "localhost/base"])
        (scratch / "context").mkdir()
        shutil.copy(package, scratch / "context")
        build = ["build", "--isolation=chroot", "--pull=never", "--build-arg=BASE=localhost/base"]
        build += [f"--tag={CONTAINER['image']}", f"--file={MANIFEST.with_name('Containerfile')}"]
        step(
            "building the image",
            [*command, *build, scratch / "context"],
            settings.logs / "image.log",
        )
        yield command


def options_of_the_pod(directories):
    security = CONTAINER["securityContext"]
    assert POD["hostNetwork"] and security["readOnlyRootFilesystem"]
    assert not security["allowPrivilegeEscalation"]
    yield from ("--network=host", "--read-only", "--security-opt=no-new-privileges")
    for verb, names in security["capabilities"].items():
        yield f"--cap-{verb}={','.join(names)}"
    for mount in CONTAINER["volumeMounts"]:
        flags = "ro" if mount.get("readOnly") else "rw"
        flags += ",rslave" if mount.get("mountPropagation") == "HostToContainer" else ""
        yield f"--volume={directories[mount['name']]}:{mount['mountPath']}:{flags}"


@pytest.fixture
def node():
    with Node() as host, Mounts(host) as mounts:
        mounts.add("private/volume")
        host.run("chmod", "700", mounts.path("private"))
        host.run("mount", "-t", "cgroup2", "cgroup2", "/sys/fs/cgroup")
        host.tenant("pod").ip("link add inner type veth peer name outer")
        with PidNamespace(host) as inside:
            inside.run("mount", "--make-rshared", "/")
            yield inside, mounts


@pytest.fixture
def running(podman, node, tmp_path):
    inside, _ = node
    directories = {"host": "/", "config": tmp_path / "config", "state": tmp_path / "state"}
    for name in ("config", "state"):
        directories[name].mkdir()

    @contextlib.contextmanager
    def run(config, *options):
        (directories["config"] / "snmpd.conf").write_text(f"agentaddress 127.0.0.1\n{config}\n")
        own = ["--rm", "--pull=never", "--name=snmpd", "--cgroups=disabled", "--ulimit=host"]
        image = [CONTAINER["image"], *CONTAINER["args"]]
        command = [*podman, "run", *own, *options_of_the_pod(directories), *options, *image]
        with subprocess.Popen(inside.command(command), stdout=subprocess.PIPE) as container:
            listening = ["ss", "-Hlun", "sport = 161"]
            wait_until(lambda: container.poll() is not None or inside.run(*listening), "it", 120)
            assert container.poll() is None
            try:
                yield Client("udp:127.0.0.1:161", inside.host.command)
            finally:
                inside.run(*podman, "stop", "snmpd")
            warnings = container.communicate()[0]
        assert (container.returncode, warnings) == (0, b"")

    return run


def test_it_answers_as_the_host(running, node):
    inside, mounts = node
    with running(f"rocommunity public\ndisk {mounts.path('private/volume')}") as agent:
        assert agent.value(DSK_TOTAL(1)) == 1024
        assert agent.value(NAME(1)) == b"cat"
        inside.run("mount", "--mkdir", "-t", "tmpfs", "-o", "size=2m", "none", mounts.path("later"))
        sizes = {"private/volume": TMPFS_BLOCKS, "later": 2 * TMPFS_BLOCKS}
        wait_until(lambda: by_path(agent, mounts, SIZE) == sizes, "the new mount")


def test_it_serves_the_hosts_namespaces(running):
    config = "rocommunity public 127.0.0.1 .1 *\nnetlinkNamespaces named"
    with running(config, "--cap-add=SYS_ADMIN") as agent:
        assert b"inner" in context(agent, "pod").column(mib.ifName).values()


def test_the_engine_and_its_users_outlast_the_container(running):
    with running("createUser ops SHA-256 auth-phrase AES priv-phrase\nrouser ops") as agent:
        engine = agent.using(*USER).value(Oid(ENGINE_ID))
    with running("rouser ops") as agent:
        assert agent.using(*USER).value(Oid(ENGINE_ID)) == engine
