"""Every size that the agent serves is true or stops at its type's maximum, up to 2^63."""

import os
from fractions import Fraction
from pathlib import Path

import pytest

from harness import HostError, Machine, Oid, Unsupported, mib
from harness.mounts import Space
from harness.pid_namespace import EnclosedAgent, PidNamespace
from system.pair import MODES
from system.test_disks import IO, PARTITIONS, SDA, Devices
from system.test_disks import STORAGE as DISKS
from system.test_mounts import DSK, STORAGE

MAX = 2**31 - 1
UCD = Oid(".1.3.6.1.4.1.2021")
MEMORY, FILES = UCD(4), UCD(15)
MEMORY_SIZE, PERF = mib.mib2(25, 2, 2, 0), mib.mib2(25, 5, 1)
MEMORY_CACHE = Oid(".1.3.6.1.4.1.8072.1.31")
#: The mounts of `disk` lines come first in hrStorageTable, after the rows of memory.
FIRST_MOUNT = 31

pytestmark = pytest.mark.parametrize("mode", MODES)


def around(*exponents):
    return [2**exponent + step for exponent in exponents for step in (-1, 0, 1)]


SWEEP = around(*range(2, 64))


@pytest.fixture
def start(agents, mode):
    return lambda config="": agents.start(MODES[mode] + config)


def rows(agent, table):
    """{index: {column: value}}"""
    found = {}
    for oid, value in agent.walk(table, repetitions=200):
        found.setdefault(oid[-1], {})[oid[len(table) + 1]] = value.value
    return found


def disk_rows(start, mounts, spaces, limits=None, config=""):
    """A mount for each space, and its rows in hrStorageTable and dskTable."""
    daemons = mounts.add_fuse(*map(str, range(len(spaces))))
    for daemon, space, limit in zip(daemons, spaces, limits or [""] * len(spaces), strict=True):
        daemon.space = space
        config += f"disk {daemon.path} {limit}\n"
    agent = start(config)
    # On a busy machine the first answers can come too late for a walk.
    agent.converges(lambda a: len(a.column(DSK(1, 6))), to=len(spaces))
    storage, disks = rows(agent, STORAGE), rows(agent, DSK)
    return [(storage[FIRST_MOUNT + n], disks[1 + n]) for n in range(len(spaces))]


def check_storage(row, unit, size, used, largest_unit=MAX):
    """Beyond what the columns hold, the share in use is still true."""
    case = f"{used} of {size} blocks of {unit}: {row}"
    assert 0 < row[4] <= largest_unit, case
    assert 0 <= row[6] <= row[5] <= MAX, case
    if size <= MAX and unit <= MAX:
        assert (row[4], row[5], row[6]) == (unit, size, used), case
    elif size * unit <= MAX * largest_unit:
        assert abs(row[4] * row[5] - size * unit) < 3 * row[4], case
        assert abs(row[4] * row[6] - used * unit) < 3 * row[4], case
    else:
        assert (row[4], row[5]) == (largest_unit, MAX), case
        assert abs(Fraction(row[6], row[5]) - Fraction(used, size)) < 1e-8, case


def two_thirds_used(blocks, unit):
    return Space(blocks, blocks // 3, blocks // 4, blocks, blocks // 5, unit)


def test_file_systems(start, mounts):
    spaces = [two_thirds_used(blocks, 4096) for blocks in SWEEP]
    spaces += [
        two_thirds_used(blocks, unit)
        for unit in (1, 512, 1536, 2**20, 2**31, 2**32 - 1)
        for blocks in (1000, 2**31, 2**41 + 1, 2**62, 2**63)
    ]
    for space, (storage, row) in zip(spaces, disk_rows(start, mounts, spaces), strict=True):
        used = space.blocks - space.free
        check_storage(storage, space.block_size, space.blocks, used)
        for column, low, blocks in ((6, 11, space.blocks), (7, 13, space.available), (8, 15, used)):
            kb = min(blocks * space.block_size // 1024, 2**64 - 1)
            assert (row[column], row[low + 1] << 32 | row[low]) == (min(kb, MAX), kb), space
        assert abs(row[9] - 100 * used / space.blocks) < 0.501, space
        assert abs(row[10] - 100 * (space.inodes - space.free_inodes) / space.inodes) < 0.501, space


def test_real_storage_units_keep_the_share_in_use(start, mounts):
    spaces = [two_thirds_used(blocks, 4096) for blocks in around(31, 32, 63)]
    found = disk_rows(start, mounts, spaces, config="realStorageUnits 1\n")
    for space, (storage, _) in zip(spaces, found, strict=True):
        check_storage(storage, 4096, space.blocks, space.blocks - space.free, largest_unit=4096)


def test_blocks_are_counted_as_df_counts_them(host, start, mounts):
    [(storage, row)] = disk_rows(start, mounts, [Space(transfer_size=2**20)])
    told = host.run("stat", "--file-system", "--format=%s %S %b", mounts.path("0"))
    transfer_size, unit, blocks = map(int, told.split())
    assert (transfer_size, unit) == (2**20, 4096)
    assert storage[4] * storage[5] == 1024 * row[6] == unit * blocks


def test_more_free_than_there_is_leaves_none_used(start, mounts):
    [(storage, row)] = disk_rows(start, mounts, [Space(10, 2**40, 2**40, 1000, 10**6)], ["5%"])
    assert (storage[6], row[8], row[9], row[10], row[100]) == (0, 0, 0, 0, 0)


def test_the_limits_of_disks(start, mounts):
    cases = [(limit, limit - short) for limit in around(16, 31, 32, 33, 62) for short in (0, 1)]
    spaces = [Space(2**63, kb, kb, block_size=1024) for _, kb in cases]
    found = disk_rows(start, mounts, spaces, [limit for limit, _ in cases])
    for (limit, kb), (_, row) in zip(cases, found, strict=True):
        message = f"{row[2].decode()}: less than {limit} free (= {kb})" if kb < limit else ""
        assert (row[4], row[100], row[101].decode()) == (min(limit, MAX), kb < limit, message)


def test_the_limits_of_disks_in_percent(start, mounts):
    cases = [(blocks, free) for blocks in around(16, 31, 32, 57, 63) for free in (9, 11)]
    spaces = [Space(blocks, blocks * free // 100, blocks * free // 100) for blocks, free in cases]
    found = disk_rows(start, mounts, spaces, ["10%"] * len(cases))
    assert [row[100] for _, row in found] == [free < 10 for _, free in cases]


def meminfo(kb):
    amounts = {"MemTotal": kb, "MemFree": kb // 2, "MemAvailable": kb - 1, "Buffers": kb // 3}
    amounts |= {"Cached": kb // 5, "SwapTotal": kb + 1, "SwapFree": kb // 7, "Shmem": kb // 9}
    return amounts


def test_memory_and_swap(host, start, tmp_path):
    (file := tmp_path / "meminfo").write_text("MemTotal: 1 kB\n")
    host.run("mount", "--bind", file, "/proc/meminfo")
    least_swap = 2**32 + 5
    agent = start(f"swap {least_swap}")
    agent.put((mib.nsCacheTimeout(MEMORY_CACHE), "i", 0))
    for kb in [*around(16, 31, 32, 33, 41, 51, 52, 53), 3 * 2**30, *(2**n for n in range(34, 41))]:
        amounts = meminfo(kb)
        file.write_text("".join(f"{name}: {value} kB\n" for name, value in amounts.items()))
        total, free, available, buffers, cached, swap, free_swap, shared = amounts.values()
        # Each Integer32, the Counter64 beside it, and what they show.
        scalars = [(3, 18, swap), (4, 19, free_swap), (5, 20, total), (6, 21, free)]
        scalars += [(11, 22, free + free_swap), (12, 23, least_swap), (13, 24, shared)]
        scalars += [(14, 25, buffers), (15, 26, cached)]
        expected = {MEMORY(short, 0): min(value, MAX) for short, _, value in scalars}
        expected |= {MEMORY(long, 0): value for _, long, value in scalars}
        expected |= {MEMORY(27, 0): available, MEMORY(100, 0): free_swap <= least_swap}
        expected |= {MEMORY_SIZE: min(total, MAX)}
        kinds = {1: (total, total - free), 3: (total + swap, total + swap - free - free_swap)}
        kinds |= {6: (total, buffers), 7: (cached, cached), 8: (shared, shared)}
        kinds |= {10: (swap, swap - free_swap), 11: (available, 0)}
        figures = [STORAGE(1, column, index) for index in kinds for column in (4, 5, 6)]
        seen = {oid: value.value for oid, value in agent.get(*expected, *figures)}
        assert {oid: seen[oid] for oid in expected} == expected
        for index, (size, used) in kinds.items():
            row = {column: seen[STORAGE(1, column, index)] for column in (4, 5, 6)}
            check_storage(row, 1024, size, used)


def sparse_file(mounts, host, name, size):
    """On tmpfs, which allows any size."""
    host.run("truncate", f"--size={size}", mounts.path(name))
    return mounts.path(name)


def test_files_and_their_limits(host, start, mounts):
    sizes = [*around(10, 31, 32, 52), 2**53 - 1]
    paths = [sparse_file(mounts, host, str(kb), kb * 1024) for kb in sizes]
    for short in (0, 1):
        lines = (f"file {path} {kb - short}\n" for path, kb in zip(paths, sizes, strict=True))
        found = rows(start("".join(lines)), FILES).values()
        for path, kb, row in zip(paths, sizes, found, strict=True):
            message = f"{path}: size exceeds {kb - 1}kb (= {kb}kb)" * short
            assert (row[3], row[4]) == (min(kb, MAX), min(kb - short, MAX))
            assert (row[100], row[101].decode()) == (short, message)


def test_disks_and_partitions(host, start, mounts, tmp_path):
    """Each disk is also its own partitions 1 and 2, and a file system of its size is on 2."""
    if not host.privileged:
        raise Unsupported("only root can make a loop device")
    sizes = [*around(20, 31, 32, 52), 3 * 2**30]
    devices = Devices(host, tmp_path)
    for letter, kb in zip("abcdefghijklm", sizes, strict=True):
        with open(os.memfd_create("image"), "wb") as image:
            image.truncate(kb * 1024)
            path = f"/proc/{os.getpid()}/fd/{image.fileno()}"
            try:
                loop = Machine().run("losetup", "--find", "--show", "--read-only", path).strip()
            except HostError as error:
                raise Unsupported(f"no loop device: {error}") from None
        mounts.callback(os.close, os.open(loop, os.O_RDONLY))
        # It then goes once it is closed, however the test ends.
        Machine().run("losetup", "--detach", loop)
        devices.add_nodes(Path(loop).name, *(f"sd{letter}{part}" for part in ("", 1, 2)))
        mounts.add(letter, source=f"/dev/sd{letter}2", options=f"size={-(-kb // 64) * 64}k")
    agent = start()
    agent.walk(STORAGE)
    capacities, partitions = agent.column(DISKS(1, 4)), agent.column(PARTITIONS(1, 4))
    for index, kb in enumerate(sizes, SDA):
        assert capacities[index,] == partitions[index, 1] == min(kb, MAX)
        assert partitions[index, 2] == min(-(-kb // 64) * 64, MAX)


def test_disk_counters_wrap_only_as_counters_do(host, start, tmp_path):
    counts = around(*range(2, 55))
    lines = (f"8 {n} d{n} {c} 0 {c} 0 {c} 0 {c} 0 0 {c} 0\n" for n, c in enumerate(counts))
    (file := tmp_path / "diskstats").write_text("".join(lines))
    host.run("mount", "--bind", file, "/proc/diskstats")
    for count, row in zip(counts, rows(start(), IO).values(), strict=True):
        assert row[12] == row[13] == count * 512
        assert row[3] == row[4] == count * 512 % 2**32
        assert row[5] == row[6] == count % 2**32
        assert row[14] == count * 1000


def test_processes(host, mode, tmp_path):
    page_kb, ticks = os.sysconf("SC_PAGE_SIZE") // 1024, os.sysconf("SC_CLK_TCK")
    (file := tmp_path / "stat").touch()
    with PidNamespace(host) as inside, EnclosedAgent(inside, MODES[mode]) as agent:
        inside.run("mount", "--bind", file, "/proc/1/stat")
        agent.put((mib.nsCacheTimeout(mib.mib2(25, 4, 2)), "i", 0))
        for count in around(16, 29, 30, 31, 32, 51):
            file.write_text(f"1 (cat) S{' 0' * 10} {count - 1} 1{' 0' * 7} 4096 {count} 0\n")
            agent.converges(
                lambda a: [found.value.value for found in a.get(PERF(1, 1, 1), PERF(1, 2, 1))],
                to=[min(count * 100 // ticks, MAX), min(count * page_kb, MAX)],
            )


def test_the_speeds_of_links(host, start):
    speeds = [*around(20, 31, 32, 33, 51, 52, 63), *(10**6 * n for n in around(31, 32))]
    names = [f"v{n}" for n in range(len(speeds) + 1)]
    pairs = zip(names[::2], names[1::2], strict=True)
    host.ip((f"link add {one} type veth peer name {other}" for one, other in pairs))
    agent = start("".join(f"interface v{n} 6 {speed}\n" for n, speed in enumerate(speeds)))
    indexes = {name.decode(): index for index, name in agent.column(mib.ifDescr).items()}
    # The loaders read the links once before the configuration.
    agent.converges(lambda a: a.value(mib.ifSpeed(indexes["v0"])), to=speeds[0])
    low, high = agent.column(mib.ifSpeed), agent.column(mib.ifHighSpeed)
    for n, speed in enumerate(speeds):
        assert low[indexes[f"v{n}"]] == min(speed, 2**32 - 1)
        assert high[indexes[f"v{n}"]] == min(speed // 10**6, 2**32 - 1)
