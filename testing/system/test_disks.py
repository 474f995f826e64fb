"""diskIOTable, hrDiskStorageTable, hrPartitionTable, and the disks in hrDeviceTable."""

import contextlib
import itertools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import STOCK, HostError, Machine, Oid, SnmpError, Unsupported, mib, wait_until

IO = Oid(".1.3.6.1.4.1.2021.13.15.1")
IO_DEVICE, IO_READS, IO_LOAD = IO(1, 2), IO(1, 5), IO(1, 9)
STORAGE, PARTITIONS = Oid(".1.3.6.1.2.1.25.3.6"), Oid(".1.3.6.1.2.1.25.3.7")
FILE_SYSTEMS = Oid(".1.3.6.1.2.1.25.3.8")
FIRST_DISK = 6 << 16
DISK_KB = 2**31 - 1
SDA, SDB, SDC, FIRST_ADDED = (FIRST_DISK + number for number in (16, 17, 18, 256))


class Devices:
    """A /dev, /sys/block and /proc/diskstats of the test's own making, on the host."""

    def __init__(self, host, root):
        self.host, self.root = host, root
        self.dev, self.real, self.block = (root / name for name in ("dev", "real", "block"))
        self._versions = itertools.count()
        for directory in (self.dev / "mapper", self.real, self.block):
            directory.mkdir(parents=True)
        for name in ("null", "zero", "random", "urandom"):
            (self.dev / name).symlink_to(self.real / name)
        host.run("mount", "--rbind", "/dev", self.real)
        host.run("mount", "--bind", self.dev, "/dev")
        host.run("mount", "--bind", self.block, "/sys/block")

    def count(self, busy_ms):
        """Lists these devices, in one step. Their other counters pass 32 bits."""
        lines = (
            f"{8:4} {n:7} {name} {2**32 + n} 1 {2**40 + n} 2 {n} 3 {7 * n} 4 0 {busy} 5 0 0 0 0\n"
            for n, (name, busy) in enumerate(busy_ms.items())
        )
        (file := self.root / f"diskstats{next(self._versions)}").write_text("".join(lines))
        self.host.run("mount", "--bind", file, "/proc/diskstats")

    def add_nodes(self, disk, *names):
        for name in names:
            (self.dev / name).symlink_to(self.real / disk)

    def add_to_sysfs(self, path, **attributes):
        """Appears in one step."""
        made = self.root / "new"
        for name, value in ({"size": 2048, "dev": "259:0"} | attributes).items():
            (file := made / name.replace("_", "/")).parent.mkdir(exist_ok=True)
            file.write_text(f"{value}\n")
        made.rename(self.block / path)


@pytest.fixture
def devices(host, tmp_path):
    return Devices(host, tmp_path)


@pytest.fixture
def disk(host, tmp_path):
    """The name of a read-only loop device. Its size is the most that stock's 32 bits hold."""
    if not host.privileged:
        raise Unsupported("only root can make a loop device")
    with (image := tmp_path / "image").open("wb") as file:
        file.truncate(DISK_KB * 1024)
    try:
        path = Machine().run("losetup", "--find", "--show", "--read-only", image).strip()
    except HostError as error:
        raise Unsupported(f"no loop device: {error}") from None
    with open(path, "rb"):
        # It then goes once it is closed, however the test ends.
        Machine().run("losetup", "--detach", path)
        yield Path(path).name


def names(agent):
    return {index[0]: name.decode() for index, name in agent.column(IO_DEVICE).items()}


def disks(agent):
    """By GETNEXT, since a GETBULK would run on into the tables of mounts."""
    found = agent.walk(mib.hrDeviceDescr, repetitions=0)
    return {oid[-1]: text.value.decode() for oid, text in found if oid[-1] >> 16 == 6}


def assert_same_answers(stock, patched, roots, odd):
    for root in roots:
        assert patched.walk(root) == stock.walk(root)
    assert patched.get(*odd) == stock.get(*odd)
    following = [[found.oid for found in agent.get_next(*odd)] for agent in (stock, patched)]
    assert following[1] == following[0]


@pytest.mark.compare
@pytest.mark.parametrize(
    ("config", "rows"),
    [
        ("", 7),
        ("netlinkMirror no", 7),
        ("diskio_exclude_loop yes", 5),
        ("diskio_exclude_fd yes\ndiskio_exclude_ram yes", 5),
    ],
)
def test_disk_io_equals_stocks(agents, devices, config, rows):
    listed = ("loop0", "sda", "sda1", "fd0", "ram0", "loop1", "nvme0n1")
    devices.count(dict.fromkeys(listed, 2**32 - 1))
    stock, patched = agents.start(config, build=STOCK), agents.start(config)
    # Stock reads the disks once before its configuration, and takes their loads by place.
    stock.converges(lambda agent: len(names(agent)), to=rows)
    odd = [IO_READS(0), IO_READS(rows), IO_READS(rows + 1), IO_READS(1, 1), IO(1, 7, 1)]
    assert_same_answers(stock, patched, [IO], odd)


@pytest.mark.compare
def test_diskio_lines_choose_the_rows(host, agents, devices, tmp_path):
    if not host.privileged:
        raise Unsupported("only root can make device nodes")
    (numbers := tmp_path / "numbers").mkdir()
    host.run("mount", "--bind", numbers, "/sys/dev/block")
    # Major 60 is for local use, and no agent opens these.
    for minor, name in enumerate(["sda", "root", "mapper/root"]):
        os.mknod(devices.dev / name, 0o60000, os.makedev(60, minor))
        (numbers / f"60:{minor}").mkdir()
        (numbers / f"60:{minor}/stat").write_text(f"   {minor + 10} 1 2 3 4 5 6 7 0 8 9\n")
    config = "diskio /dev/mapper/root\ndiskio absent\ndiskio sda\ndiskio root\ndiskio /dev/sda"
    stock, patched = agents.start(config, build=STOCK), agents.start(config)
    stock.converges(names, to={1: "root", 2: "sda", 3: "root"})
    for column in (1, 2, 3, 4, 5, 6, 12, 13, 14):
        assert patched.walk(IO(1, column)) == stock.walk(IO(1, column))
    shutil.rmtree(numbers / "60:0")
    patched.converges(lambda agent: agent.column(IO_READS), to={(1,): 12, (3,): 11})


def test_a_disk_keeps_its_index_and_load_when_another_goes(agents, devices):
    devices.count({"sda": 0, "sdb": 0, "sdc": 10**6})
    agent = agents.start()
    busy = itertools.count(2 * 10**6, 10**6)

    def load_of_a_busy_sdc():
        devices.count({"sda": 0, "sdb": 0, "sdc": next(busy)})
        return agent.value(IO_LOAD(3)) >= 2

    wait_until(load_of_a_busy_sdc, "sdc's load to rise")
    devices.count({"sdd": 10**9, "sdb": 0, "sdc": next(busy)})
    agent.converges(names, to={2: "sdb", 3: "sdc", 4: "sdd"})
    agent.reload()
    loads = agent.column(IO_LOAD)
    assert (loads[2,], loads[4,]) == (0, 0)
    assert 1 <= loads[3,] <= 100

    devices.count({"sdb": 0, "sda": 0})
    agent.converges(names, to={1: "sda", 2: "sdb"})


def test_other_directives_number_the_disks_anew(agents, devices):
    devices.count({"loop0": 0, "sda": 0})
    agent = agents.start()
    assert names(agent) == {1: "loop0", 2: "sda"}
    agent.reload("diskio_exclude_loop yes")
    agent.converges(names, to={1: "sda"})


def test_a_load_covers_the_time_in_which_nobody_polled(agents, devices):
    devices.count({"sda": 2**32 - 1, "made-anew": 10**6, "idle": 5})
    agent = agents.start()
    devices.count({"sda": 2**40, "made-anew": 0, "idle": 5})
    wait_until(lambda: agent.value(mib.sysUpTime(0)) > 150, "the agent to be 1.5 s old")
    agent.converges(lambda client: client.value(IO_LOAD(1)) > 0, to=True)
    assert (agent.value(IO_LOAD(2)), agent.value(IO_LOAD(3))) == (0, 0)


@pytest.mark.compare
@pytest.mark.parametrize(
    ("config", "count"), [("", 15), ("netlinkMirror no", 15), ("ignoredisk /dev/sd[ab]", 14)]
)
def test_disks_and_partitions_equal_stocks(host, agents, devices, disk, tmp_path, config, count):
    volumes = [f"mapper/group-a_volume_with_a_long_name_{n}" for n in range(14)]
    devices.add_nodes(
        disk, "hda", "sda", "sda1", "sda3", "sda15", "sda16", "sdp", "sdq", "md1", "fd0"
    )
    devices.add_nodes(disk, "vda", "sdd1", "mapper/plain", *volumes)
    (devices.dev / "sdc").touch()
    (point := tmp_path / "mounted").mkdir()
    host.run("mount", "--no-canonicalize", "-t", "tmpfs", "-o", "size=3m", "/dev/sda3", point)
    stock, patched = agents.start(config, build=STOCK), agents.start(config)
    for agent in (stock, patched):
        agent.walk(FILE_SYSTEMS(1, 1))  # Stock knows no mount until then.
    if FIRST_DISK + 48 in disks(stock):
        pytest.skip("Stock gives a floppy drive the description of the disk before it.")
    assert len(disks(stock)) == count
    label, capacity = PARTITIONS(1, 2), STORAGE(1, 4)
    odd = [capacity(0), capacity(SDA, 0), capacity(SDB), label(SDA), label(SDA, 2), label(SDB, 1)]
    odd += [label(SDA, 3, 0), label(SDA, 2**32 - 1), mib.hrDeviceStatus(SDA)]
    odd += [mib.hrDeviceDescr(FIRST_DISK - 1), mib.hrDeviceDescr(SDA)]
    others = [PARTITIONS(1, column) for column in (1, 2, 3)]
    assert_same_answers(stock, patched, [STORAGE, *others, mib.hrDeviceTable], odd)
    # Stock gives -1 for the size and the file system of a partition that is not mounted.
    indexes = stock.column(PARTITIONS(1, 5))
    assert patched.column(PARTITIONS(1, 5)) == {at: max(fs, 0) for at, fs in indexes.items()}
    sizes = stock.column(size := PARTITIONS(1, 4))
    assert patched.column(size) == {at: DISK_KB if kb == -1 else kb for at, kb in sizes.items()}
    assert patched.value(size(SDA, 3)) == (3072 if count == 15 else None)


def test_all_disks_are_listed_on_request(agents, devices):
    devices.add_to_sysfs("vda", size=2**40, dev="254:0", ro=1)
    devices.add_to_sysfs("nvme0n1", size=8192)
    for number in (10, 2):
        devices.add_to_sysfs(f"nvme0n1/nvme0n1p{number}", partition=number, dev=f"259:{number}")
    devices.add_to_sysfs("dm-0", dm_name="crypt", dev="253:0")
    devices.add_to_sysfs("sdb", dev="8:16", removable=1)
    devices.add_to_sysfs("nvme0c0n1", hidden=1)
    devices.add_to_sysfs("nbd0", size=0)
    for name in ("loop0", "zram0", "vdb"):
        devices.add_to_sysfs(name)
    agent = agents.start()
    assert disks(agent) == {}

    agent.reload("netlinkDisks all\nignoredisk /dev/vdb")
    vda, nvme, crypt = FIRST_ADDED + 1, FIRST_ADDED + 3, FIRST_ADDED + 4
    listed = {
        SDB: "SCSI disk (/dev/sdb)",
        vda: "virtio disk (/dev/vda)",
        nvme: "NVMe disk (/dev/nvme0n1)",
        crypt: "device-mapper volume (crypt)",
    }
    agent.converges(disks, to=listed)
    assert list(agent.column(STORAGE(1, 1)).values()) == [1, 2, 1, 1]
    assert list(agent.column(STORAGE(1, 3)).values()) == [1, 2, 2, 2]
    assert list(agent.column(STORAGE(1, 4)).values()) == [1024, 2**31 - 1, 4096, 1024]
    labels, numbers, sizes = (agent.column(PARTITIONS(1, column)) for column in (2, 3, 4))
    assert {index: (labels[index], numbers[index]) for index in labels} == {
        (SDB, 1): (b"/dev/sdb", b"0x810"),
        (vda, 1): (b"/dev/vda", b"0xfe00"),
        (nvme, 2): (b"/dev/nvme0n1p2", b"0x10302"),
        (nvme, 10): (b"/dev/nvme0n1p10", b"0x1030a"),
        (crypt, 1): (b"/dev/mapper/crypt", b"0xfd00"),
    }
    assert sizes[nvme, 2] == 1024

    (devices.block / "vda").rename(devices.root / "gone")
    devices.add_to_sysfs("vdc")
    del listed[vda]
    agent.converges(disks, to=listed | {crypt + 1: "virtio disk (/dev/vdc)"})


def test_the_machines_own_disks_are_listed(agents):
    found = (path for name in ("vd?", "nvme?n?") for path in Path("/sys/block").glob(name))
    real = [path for path in found if int((path / "size").read_text()) > 1]
    if not real:
        raise Unsupported("this machine has no virtio or NVMe disk")
    agent = agents.start("netlinkDisks all")
    indexes = {text.split("(")[1]: index for index, text in disks(agent).items()}
    for path in real:
        size = min(int((path / "size").read_text()) // 2, 2**31 - 1)
        assert agent.value(STORAGE(1, 4, indexes[f"/dev/{path.name})"])) == size


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ("netlinkDisks some", 'netlinkDisks takes stock or all, not "some"'),
        ("netlinkMirror no\nnetlinkDisks all", "netlinkDisks has no effect without the mirror"),
    ],
)
def test_a_wrong_directive_is_named(agents, config, complaint):
    assert agents.start(config).log_lines(complaint)


@contextlib.contextmanager
def hanging(devices, name):
    """The node leads into a FUSE mount that nobody serves, so that opening it blocks."""
    (point := devices.root / "hung").mkdir()
    try:
        fd = devices.host.open(f"{devices.real}/fuse", os.O_RDWR)
    except OSError as error:
        raise Unsupported(f"no /dev/fuse: {error}") from None
    try:
        options = f"fd={fd},rootmode=40000,user_id=0,group_id=0"
        mount = ["mount", "-icn", "-t", "fuse", "-o", options, "hung", point]
        subprocess.run(devices.host.command(mount), pass_fds=[fd], check=True)
        (link := devices.dev / "new").symlink_to(point / "disk")
        link.rename(devices.dev / name)
        yield
    finally:
        os.close(fd)


def test_a_hung_disk_keeps_its_row_and_holds_up_nothing(agents, devices, disk):
    devices.add_nodes(disk, "sda", "sdb")
    agent = agents.start()
    assert disks(agent).keys() == {SDA, SDB}
    with hanging(devices, "sda"):
        devices.add_nodes(disk, "sdc")
        for _ in range(2):
            agent.reload()
            agent.converges(lambda client: set(disks(client)), to={SDA, SDB, SDC})
        assert len(agent.log_lines("cannot read /dev/sda:")) == 1
    agent.reload()
    agent.converges(lambda client: set(disks(client)), to={SDB, SDC})


def test_an_ignored_disk_is_not_opened(agents, devices):
    agent = agents.start("ignoredisk /dev/sda")
    with hanging(devices, "sda"):
        assert disks(agent) == {}
        assert not agent.log_lines("cannot read")


def test_indexes_outlast_a_lack_of_memory(agents, devices, shim):
    devices.count({"sda": 0, "sdb": 0})
    for number in range(100):
        devices.add_to_sysfs(f"dm-{number}", dm_name=f"volume{number}")
    agent = agents.start("netlinkDisks all", env=shim.env)
    before = disks(agent)
    assert len(before) == 100
    added = [f"loop{number}" for number in range(300)]
    devices.count(dict.fromkeys(["sdb", *added], 0))
    hasty = agent.using("-v2c", "-cpublic", "-t0.2")
    for period in (1, 2, 3, 7):
        agent.reload()
        with shim.during("out-of-memory", period), contextlib.suppress(SnmpError):
            hasty.get(IO_LOAD(2), STORAGE(1, 4, FIRST_ADDED))
    with shim.during("out-of-memory", 2):
        struck = shim.strikes("out-of-memory")

        def disk_io_fails():
            try:
                hasty.get(IO_LOAD(2))
            except SnmpError:
                return shim.strikes("out-of-memory") > struck
            return False

        wait_until(disk_io_fails, "a reading to run out of memory")

    def view(client):
        with contextlib.suppress(SnmpError):
            return names(client), disks(client)

    agent.converges(view, to=({2: "sdb"} | dict(enumerate(added, 3)), before))
