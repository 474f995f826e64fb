"""hrStorageTable, hrFSTable and dskTable: as in stock, and whatever a mount does."""

import os
import re
import threading
from pathlib import Path

import pytest

from harness import STOCK, Oid, mib, wait_until
from harness.mounts import MS_BIND, MS_RDONLY, MS_REMOUNT, Space
from system.pair import MODES

STORAGE, FS, DSK = mib.mib2(25, 2, 3), mib.mib2(25, 3, 8), Oid(".1.3.6.1.4.1.2021.9")
TABLES = (STORAGE, FS, DSK)
DESCR, UNITS, SIZE, USED = (STORAGE(1, column) for column in (3, 4, 5, 6))
FS_PATH, FS_ACCESS, FS_FULL_BACKUP = FS(1, 2), FS(1, 5), FS(1, 8)
FS_STORAGE = FS(1, 7)
DSK_PATH, DSK_TOTAL, DSK_ERROR = DSK(1, 2), DSK(1, 6), DSK(1, 100)
#: What moves when anyone on the machine writes a file.
DSK_USAGE = [DSK(1, column) for column in (7, 8, 9, 10, 13, 14, 15, 16, 100, 101)]
STORAGE_FIGURES = [UNITS, SIZE, USED]
DSK_FIGURES = [DSK(1, column) for column in (*range(6, 17), 100, 101)]
HUNG = mib.mirrorHealth(8, 0)

ALL_DISKS = "includeAllDisks 10%\n"
TMPFS_BLOCKS = 2**20 // os.sysconf("SC_PAGE_SIZE")
FUSE_BLOCKS = Space().blocks
#: The mirror's threads for one kind of file system, and a generous number for all else.
MOST_THREADS = 14 + 16


def by_path(agent, mounts, column, names=DESCR):
    """A column's values for the test's own mounts, by name; None for a hole."""
    paths, values = agent.column(names), agent.column(column)
    prefix = os.fsencode(mounts.root) + b"/"
    return {
        os.fsdecode(path.removeprefix(prefix)): values.get(index)
        for index, path in paths.items()
        if path.startswith(prefix)
    }


def expect_sizes(agent, mounts, sizes):
    agent.converges(lambda a: by_path(a, mounts, SIZE), to=sizes)


def expect_hung(agent, count):
    agent.converges(lambda a: a.value(HUNG), to=count)


def tasks(agent):
    return list(Path(f"/proc/{agent.pid}/task").iterdir())


def children(agent):
    parent = f"\nPPid:\t{agent.pid}\n"
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if parent in status.read_text(errors="replace"):
                found.append(status.parent)
        except OSError:
            continue
    return found


def hold_memory_still(host, mounts):
    host.run("cp", "/proc/meminfo", mounts.path("meminfo"))
    mounts.add("/proc/meminfo", source=mounts.path("meminfo"), flags=MS_BIND)


def readings(agent, mounts, unasked=()):
    """All three tables, bar the usage of the machine's own file systems.

    Stock has zeros for a mount that has failed or that it has not asked. Those are taken out.
    So are the figures of a covered mount, for which it gives those of the cover.
    """
    values = {oid: value for table in TABLES for oid, value in agent.walk(table)}
    unknown = {os.fsencode(mounts.path(name)) for name in unasked}
    covered = mounts.host.covered_mounts()
    if agent.build is STOCK:
        unknown |= {path for at, path in agent.column(DESCR).items() if not values[UNITS(at)].value}
    for names, usage, figures in (
        (DESCR, [USED], STORAGE_FIGURES),
        (DSK_PATH, DSK_USAGE, DSK_FIGURES),
    ):
        for index, path in agent.column(names).items():
            if path in unknown:
                assert values[figures[0](index)].value == 0
                for column in figures:
                    del values[column(index)]
            if path in covered:
                for column in figures:
                    values.pop(column(index), None)
            if path.startswith(b"/") and not path.startswith(os.fsencode(mounts.root)):
                present = values.keys() & {column(index) for column in usage}
                values |= {oid: values[oid].type for oid in present}
    return values


def furnish(host, mounts):
    hold_memory_still(host, mounts)
    mounts.add(
        "plain", "twice", "twice", "covered", "a b\tc\nd\\e", "caf\udce9", "/".join(["x" * 200] * 4)
    )
    mounts.add("named", source="my disk #1", options="size=3m,nr_inodes=7")
    mounts.add("read-only", flags=MS_RDONLY)
    mounts.add("bound", source=mounts.path("plain"), flags=MS_BIND)
    mounts.add("bound", flags=MS_BIND | MS_REMOUNT | MS_RDONLY)
    mounts.add("covered", "unlisted", kind="ramfs", options="")
    mounts.add("hidden/below", "hidden")
    host.run("dd", "if=/dev/zero", f"of={mounts.path('plain/file')}", "bs=1k", "count=950")


def disk_lines(mounts):
    limits = {
        "named": "5000",
        "absent": "",
        "plain": "",
        "twice": "1",
        "bound": "8%",
    }
    lines = [f"disk {mounts.path(name)} {limit}\n" for name, limit in limits.items()]
    return "".join(lines) + f"disk {mounts.path('twice')} 100%\n"


@pytest.mark.compare
@pytest.mark.parametrize("mode", MODES)
def test_walks_equal_stocks_through_reconfigurations(host, agents, mounts, mode):
    furnish(host, mounts)
    first = disk_lines(mounts) + ALL_DISKS
    stock, patched = agents.start(first, build=STOCK), agents.start(MODES[mode] + first)
    assert readings(patched, mounts) == readings(stock, mounts)
    assert by_path(patched, mounts, DSK_ERROR, DSK_PATH)["bound"] == 1
    for config in (f"disk {mounts.path('read-only')}", "includeAllDisks 99%", ""):
        stock.reload(config)
        patched.reload(MODES[mode] + config)
        assert readings(patched, mounts) == readings(stock, mounts)


@pytest.mark.compare
def test_odd_requests_get_stocks_answers(host, agents, mounts):
    hold_memory_still(host, mounts)
    config = f"disk {mounts.root}\ndisk /absent\ndisk {mounts.root}\n"
    stock, patched = agents.start(config, build=STOCK), agents.start(config)
    indexes = [
        (),
        (0,),
        (1,),
        (1, 0),
        (2,),
        (3,),
        (11,),
        (29,),
        (30,),
        (31,),
        (31, 5),
        (2**31 - 1,),
    ]
    columns = [STORAGE(1, 1), DESCR, FS(1, 1), FS(1, 7), DSK(1, 1), DSK(1, 16), DSK(1, 17)]
    for column in [*columns, DSK(1, 99), DSK_ERROR]:
        oids = [column(index) for index in indexes]
        assert patched.get(*oids) == stock.get(*oids)
        assert patched.get_next(*oids) == stock.get_next(*oids)


@pytest.mark.compare
def test_extreme_sizes_equal_stocks(host, agents, mounts):
    """test_sizes.py has those that stock gets wrong."""
    hold_memory_still(host, mounts)
    spaces = [
        Space(2**31 - 1, 5, 3),
        Space(2**31, 2**30 + 1, 2**29),
        Space(2**43 + 12345, 2**41, 2**40, 2**40, 2**33, 512),
        Space(999, 333, 5, 0, 0, 256),
        Space(10**6, 10**4, 94_999, block_size=2**20),
        Space(0, 0, 0, 0, 0),
    ]
    for number, space in enumerate(spaces):
        mounts.add_fuse(str(number), space=space)
    stock, patched = agents.start(ALL_DISKS, build=STOCK), agents.start(ALL_DISKS)
    patched.converges(lambda a: readings(a, mounts), to=readings(stock, mounts))


@pytest.mark.compare
@pytest.mark.parametrize("config", ["", "skipNFSInHostResources 1\n", "storageUseNFS 2\n"])
def test_every_type_is_shown_as_in_stock(host, agents, mounts, config):
    """Few kernels have them all, so each agent gets a list of its own, of real directories."""
    kinds = """nfs nfs4 cifs smb3 afs mvfs ncpfs autofs ext2 ext4 vfat msdos ntfs iso9660 hfs ufs
               xfs btrfs zfs ubifs virtiofs overlay squashfs fuseblk""".split()
    lines = [(kind, kind) for kind in kinds] + [("auto", "autofs"), ("auto", "nfs4")]
    hold_memory_still(host, mounts)
    mounts.add(*kinds, "auto")
    forms = {
        "mounts": "server:/{0} {1} {2} rw,errors=continue 0 0\n",
        "mountinfo": "{3} 1 0:{3} / {1} rw shared:1 master:2 - {2} server:/{0} rw\n",
    }
    script = ""
    for file, form in forms.items():
        text = [form.format(n, mounts.path(n), kind, i) for i, (n, kind) in enumerate(lines, 2)]
        host.run("tee", mounts.path(file), stdin="".join(text))
        script += f"mount -c --bind {mounts.path(file)} /proc/$$/{file} && "
    wrapper = ["unshare", "--mount", "sh", "-c", script + 'exec "$@"', "sh"]
    stock = agents.start(config + ALL_DISKS, build=STOCK, wrapper=wrapper)
    patched = agents.start(config + ALL_DISKS, wrapper=wrapper)
    remote = ["nfs", "nfs4", "cifs", "afs", "mvfs", "auto"] if "skipNFS" in config else []
    patched.converges(lambda a: readings(a, mounts), to=readings(stock, mounts, remote))
    assert ("nfs" in by_path(patched, mounts, SIZE)) == ("skipNFS" not in config)


@pytest.mark.compare
def test_backup_dates_equal_stocks(host, agents, mounts):
    mounts.add("sda1", "sda2", "etc")
    dates = "/dev/sda1 0 Thu Jan  4 01:02:03 2024\n/dev/sda1 3 Fri Feb  2 04:05:06 2024\n"
    host.run("tee", mounts.path("etc/dumpdates"), stdin=dates)
    host.run("ln", "-s", "/proc/self/mounts", mounts.path("etc/mtab"))
    host.run("cp", "/etc/passwd", "/etc/group", mounts.path("etc"))
    script = f'mount --bind {mounts.path("etc")} /etc && exec "$@"'
    wrapper = ["unshare", "--mount", "sh", "-c", script, "sh"]
    stock, patched = agents.start(build=STOCK, wrapper=wrapper), agents.start(wrapper=wrapper)
    assert patched.walk(FS) == stock.walk(FS)
    assert by_path(patched, mounts, FS_FULL_BACKUP, FS_PATH)["sda1"][:4] == bytes([7, 232, 1, 4])


@pytest.mark.compare
@pytest.mark.parametrize("mode", MODES)
def test_ignoremount_leaves_a_mount_unasked(host, agents, mounts, mode):
    hold_memory_still(host, mounts)
    mounts.add("kept", "exactly", "exactly-not")
    pods = mounts.add_fuse("pod1", "pod22")
    config = f"ignoremount {mounts.path('exactly')}\nignoremount -r /pod[0-9]*$\n{ALL_DISKS}"
    agent = agents.start(MODES[mode] + config)
    sizes = dict.fromkeys(["kept", "exactly-not"], TMPFS_BLOCKS)
    zeros = dict.fromkeys(["exactly", "pod1", "pod22"], 0)
    # Stock's manual says that such a mount is omitted, but its code leaves a row.
    rows = {} if mode == "mirror" else dict.fromkeys(zeros)
    assert by_path(agent, mounts, SIZE) == sizes | rows
    if mode == "mirror":
        assert by_path(agent, mounts, FS_STORAGE, FS_PATH).items() >= zeros.items()
    if STOCK.version >= (5, 9, 4):
        expected = readings(stock := agents.start(config, build=STOCK), mounts)
        indexes = by_path(stock, mounts, FS(1, 1), FS_PATH)
        for name in zeros if mode == "mirror" else ():
            row = expected[FS_STORAGE(indexes[name])]
            expected[FS_STORAGE(indexes[name])] = row._replace(value=0)
            for column in range(1, 8):
                expected.pop(STORAGE(1, column, row.value), None)
        assert readings(agent, mounts) == expected
    assert [pod.times_asked for pod in pods] == [0, 0]


def test_a_path_too_long_for_stock_is_shown_whole(agents, mounts):
    name = "/".join(["x" * 200] * 15)
    mounts.add(name, options="size=2m")
    assert by_path(agents.start(ALL_DISKS), mounts, DSK_TOTAL, DSK_PATH) == {name: 2048}


def test_a_bad_ignoremount_is_named(agents):
    agent = agents.start("ignoremount -r\nignoremount -r [\n")
    assert agent.log_lines("ignoremount takes a path, or -r and a regular expression")
    assert agent.log_lines('ignoremount cannot use "[": ')


def test_a_path_keeps_its_indexes_while_others_come_and_go(agents, mounts):
    def indexes(agent):
        fs, dsk = (
            by_path(agent, mounts, FS(1, 1), FS_PATH),
            by_path(agent, mounts, DSK(1, 1), DSK_PATH),
        )
        return {name: (fs[name], dsk.get(name)) for name in fs}

    mounts.add("a", "b", "c")
    agent = agents.start(ALL_DISKS)
    before = indexes(agent)
    mounts.remove("b")
    mounts.add("d")
    after_c = tuple(index + 1 for index in before["c"])
    agent.converges(indexes, to={"a": before["a"], "c": before["c"], "d": after_c})
    mounts.add("b", options="size=2m")
    agent.converges(indexes, to=before | {"d": after_c})
    assert by_path(agent, mounts, DSK_TOTAL, DSK_PATH)["b"] == 2048
    mounts.add("b", flags=MS_REMOUNT | MS_RDONLY, options="")
    agent.converges(lambda a: by_path(a, mounts, FS_ACCESS, FS_PATH)["b"], to=2)


def test_walks_stay_ordered_and_whole_under_churn(agents, mounts):
    steady = [f"steady{n}" for n in range(1100)]
    mounts.add("early", *(f"early/{n}" for n in range(50)), *steady)
    agent = agents.start(ALL_DISKS)
    paths = agent.column(DESCR)
    done = threading.Event()

    def churn():
        for turn in range(200):
            mounts.remove("early")
            mounts.add("early", *(f"early/{turn * 25 + n}" for n in range(50)))
            if done.is_set():
                return

    churner = threading.Thread(target=churn)
    churner.start()
    try:
        for _ in range(2):
            seen = agent.column(DESCR)
            assert all(paths.setdefault(index, path) == path for index, path in seen.items())
            for column, names, size in ((SIZE, DESCR, TMPFS_BLOCKS), (DSK_TOTAL, DSK_PATH, 1024)):
                sizes = by_path(agent, mounts, column, names)
                assert [sizes.get(name) for name in steady] == [size] * len(steady)
    finally:
        done.set()
        churner.join()


def test_only_what_is_shown_is_asked(agents, mounts):
    [unlisted] = mounts.add_fuse("unlisted", kind="fuse.sshfs")
    [listed] = mounts.add_fuse("listed")
    agent = agents.start(f"disk {mounts.root}")
    for subtree in (DESCR, FS, DSK):
        assert agent.walk(subtree, repetitions=0)
    assert listed.times_asked == 0
    expect_sizes(agent, mounts, {"listed": FUSE_BLOCKS})
    assert unlisted.times_asked == 0


@pytest.mark.parametrize("mood", ["stopped", "swallows"])
def test_a_hung_mount_costs_only_its_own_figures(agents, mounts, mood):
    mounts.add("before")
    [hung] = mounts.add_fuse("hung\nforged line", mood=mood)
    mounts.add_fuse("unlisted", kind="fuse.sshfs", mood=mood)
    mounts.add_fuse("sound")
    mounts.add("after")
    agent = agents.start(ALL_DISKS)
    sizes = {"before": TMPFS_BLOCKS, "sound": FUSE_BLOCKS, "after": TMPFS_BLOCKS}
    expect_sizes(agent, mounts, sizes | {"hung\nforged line": None})
    expect_hung(agent, 1)

    agent.reload()
    errors = by_path(agent, mounts, DSK_ERROR, DSK_PATH)
    assert errors == dict.fromkeys(sizes, 0) | {"hung\nforged line": None}
    assert agent.value(HUNG) == 1

    hung.mood = "answers"
    expect_hung(agent, 0)
    assert hung.times_asked == 1
    expect_sizes(agent, mounts, sizes | {"hung\nforged line": FUSE_BLOCKS})
    assert agent.log_lines("forged") == [
        f'netlink mirror: the mount "{mounts.root}/hung\\012forged line" does not answer; '
        "its figures are left out until it does"
    ]


@pytest.mark.parametrize("cure", ["replace", "ignore"])
def test_a_hung_mount_is_let_go(agents, mounts, cure):
    mounts.add_fuse("hung", mood="stopped")
    agent = agents.start()
    agent.walk(SIZE)
    expect_hung(agent, 1)
    if cure == "replace":
        mounts.remove("hung")
        mounts.add_fuse("hung")
    else:
        agent.reload(f"ignoremount {mounts.path('hung')}")
    expect_sizes(agent, mounts, {"hung": FUSE_BLOCKS} if cure == "replace" else {})
    assert agent.value(HUNG) == 0
    wait_until(lambda: not children(agent), "the call to end")


def test_sigterm_leaves_no_call_behind(agents, mounts):
    mounts.add_fuse("hung", mood="stopped")
    agent = agents.start()
    agent.walk(SIZE)
    expect_hung(agent, 1)
    [child] = children(agent)
    agent.stop()
    wait_until(lambda: not child.exists(), "the child to go")


def test_a_call_that_cannot_be_killed_holds_neither_the_agent_nor_its_port(agents, mounts):
    [hung] = mounts.add_fuse("hung", mood="swallows")
    # LeakSanitizer would wait for the stuck thread to stop.
    agent = agents.start(env={"LSAN_OPTIONS": "detect_leaks=0"})
    agent.walk(SIZE)
    wait_until(lambda: hung.times_asked, "the call")
    expect_hung(agent, 1)
    [child] = children(agent)
    assert list((child / "fd").iterdir()) == []
    agent.stop()


def test_a_hundred_hung_mounts_starve_no_other(host, agents, mounts):
    hung = mounts.add_fuse(*(f"hung{n}" for n in range(100)), mood="stopped")
    mounts.add("local")
    agent = agents.start()
    holes = {Path(daemon.path).name: None for daemon in hung}
    assert by_path(agent, mounts, SIZE) == holes | {"local": TMPFS_BLOCKS}

    mounts.add_fuse("sound")
    host.ip("link add v0 type veth peer name v1")
    sizes = {"local": TMPFS_BLOCKS, "sound": FUSE_BLOCKS}
    expect_sizes(agent, mounts, holes | sizes)
    assert agent.value(mib.ifHighSpeed(host.index("v0"))) == 10_000
    wait_until(lambda: agent.value(HUNG) > MOST_THREADS, "more hung mounts than threads")
    assert len(tasks(agent)) <= MOST_THREADS
    assert len(children(agent)) <= MOST_THREADS

    for daemon in hung:
        daemon.mood = "answers"
    expect_hung(agent, 0)
    expect_sizes(agent, mounts, dict.fromkeys(holes, FUSE_BLOCKS) | sizes)
    named = re.findall(r'the mount "(.*)" does not answer', agent.log)
    assert len(set(named)) == len(named) > MOST_THREADS


def test_calls_that_cannot_be_killed_starve_no_local_mount(agents, mounts):
    hung = mounts.add_fuse(*(f"hung{n}" for n in range(40)), mood="swallows")
    agent = agents.start()
    agent.walk(SIZE)
    wait_until(lambda: agent.value(HUNG) >= 14, "every worker to be stuck")
    mounts.add("local")
    names = [Path(daemon.path).name for daemon in hung]
    expect_sizes(agent, mounts, dict.fromkeys(names) | {"local": TMPFS_BLOCKS})
    assert len(tasks(agent)) <= MOST_THREADS
    for daemon in hung:
        daemon.mood = "answers"
    expect_sizes(agent, mounts, dict.fromkeys(names, FUSE_BLOCKS) | {"local": TMPFS_BLOCKS})


def test_more_slow_mounts_than_workers_all_get_their_answer(agents, mounts):
    names = [f"slow{n}" for n in range(30)]
    for daemon in mounts.add_fuse(*names):
        daemon.delay = 0.15
    expect_sizes(agents.start(), mounts, dict.fromkeys(names, FUSE_BLOCKS))


def test_the_agents_own_queries_survive_a_hung_mount(agents, mounts):
    mounts.add_fuse("hung", mood="stopped")
    config = "createUser self SHA password\niquerySecName self\nrouser self\n"
    agent = agents.start(f"{config}{ALL_DISKS}monitor -r 1 full {DSK_ERROR!r} != 0\n")
    expect_hung(agent, 1)
