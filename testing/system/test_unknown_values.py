"""A reading that fails is absent, and never 0. What can be read under -u is read."""

import contextlib
import errno
import os
import pwd
import signal
from pathlib import Path

import pytest

from harness import Unsupported, mib, wait_until
from system.pair import MODES
from system.setting import nsCacheEnabled
from system.test_mounts import (
    ALL_DISKS,
    DESCR,
    DSK,
    DSK_ERROR,
    DSK_FIGURES,
    DSK_PATH,
    DSK_TOTAL,
    FUSE_BLOCKS,
    HUNG,
    SIZE,
    STORAGE_FIGURES,
    TMPFS_BLOCKS,
    by_path,
    expect_hung,
    expect_sizes,
)
from system.test_sizes import FILES, MEMORY, MEMORY_CACHE, MEMORY_SIZE

CAP_DAC_READ_SEARCH = 1 << 2
PROCESSOR_LOAD = mib.mib2(25, 3, 3, 1, 2)
DATASTORE = "private/datastore"

in_both_modes = pytest.mark.parametrize("mode", MODES)


@pytest.fixture
def private(host, mounts):
    """A mount that is 96% full, below a directory that the agent's user may not search."""
    if not host.privileged:
        raise Unsupported("a user namespace has no second user")
    mounts.add("private", options="mode=750,gid=1,size=1m")
    mounts.add(DATASTORE)
    host.run("fallocate", "--length=984KiB", mounts.path(f"{DATASTORE}/image"))
    return mounts


def status_of(process):
    lines = (process / "status").read_text().splitlines()
    return {name: value.split() for name, _, value in (line.partition(":") for line in lines)}


def processes_named(name, mounts_of):
    """Those in the same mount namespace as the test's agents."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (
                status_of(process)["Name"] == [name]
                and (process / "ns/mnt").readlink() == mounts_of
            ):
                found.append(process)
    return found


@pytest.fixture
def named(host):
    namespace = Path(host.run("readlink", "/proc/self/ns/mnt").strip())
    return lambda name: processes_named(name, namespace)


def assert_row_without_figures(agent, mounts, name, cause):
    for names, columns in ((DESCR, STORAGE_FIGURES), (DSK_PATH, DSK_FIGURES)):
        for column in columns:
            assert by_path(agent, mounts, column, names)[name] is None
    [line] = agent.log_lines(f'"{mounts.path(name)}"')
    assert line.endswith(f"gives no figures: {cause}")


@pytest.mark.parametrize(
    ("config", "options"),
    [("", {"user": "nobody"}), ("agentuser nobody\n", {"daemon": True})],
    ids=["option", "directive"],
)
def test_a_mount_below_a_private_directory_has_its_sizes(agents, private, config, options):
    private.add("public", "private/second")
    agent = agents.start(config + ALL_DISKS, **options)
    for _ in range(2):
        names = ["private", DATASTORE, "public", "private/second"]
        assert by_path(agent, private, SIZE) == dict.fromkeys(names, TMPFS_BLOCKS)
        assert by_path(agent, private, DSK(1, 9), DSK_PATH)[DATASTORE] == 96
        assert by_path(agent, private, DSK_ERROR, DSK_PATH)[DATASTORE] == 1
        assert not agent.log_lines(private.root)
        if not config:
            agent.reload()


def test_the_helper_keeps_one_capability_and_ends_with_the_agent(agents, private, named):
    agent = agents.start(user="nobody")
    assert by_path(agent, private, SIZE)[DATASTORE] == TMPFS_BLOCKS
    [helper] = named("statfs-helper")
    rights, agents_rights = status_of(helper), status_of(Path(f"/proc/{agent.pid}"))
    assert rights["Uid"] == [str(pwd.getpwnam("nobody").pw_uid)] * 4
    assert (rights["Gid"], rights["Groups"]) == (agents_rights["Gid"], agents_rights["Groups"])
    assert int(rights["CapPrm"][0], 16) == int(rights["CapEff"][0], 16) == CAP_DAC_READ_SEARCH
    assert rights["NoNewPrivs"] == ["1"]
    assert int(agents_rights["CapPrm"][0], 16) == 0
    # /dev/null three times, the agent's socket, and the pipe to its spare.
    wait_until(lambda: len(list((helper / "fd").iterdir())) == 5, "five descriptors")
    agent.kill()
    wait_until(lambda: not named("statfs-helper") + named("statfs-spare"), "the helper to end")


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stopped"])
def test_the_spare_stands_in_for_the_helper(agents, private, named, fate):
    agent = agents.start(user="nobody")
    wait_until(lambda: named("statfs-spare"), "the spare")
    [helper] = named("statfs-helper")
    os.kill(int(helper.name), fate)
    try:
        assert by_path(agent, private, SIZE)[DATASTORE] == TMPFS_BLOCKS
    finally:
        if fate == signal.SIGSTOP:
            os.kill(int(helper.name), signal.SIGKILL)
    wait_until(lambda: set(named("statfs-helper")) - {helper}, "a new helper")
    wait_until(lambda: named("statfs-spare"), "a new spare")


@pytest.mark.parametrize(
    ("config", "options"),
    [
        ("", {}),
        ("netlinkMirror no", {"user": "nobody"}),
        ("", {"user": "nobody", "args": ["-I", "-hrh_storage,disk_hw"]}),
    ],
    ids=["root", "loaders", "no-tables"],
)
def test_no_helper_runs_where_none_is_needed(agents, private, named, config, options):
    agents.start(config, **options)
    assert not named("statfs-helper")


@pytest.mark.parametrize("lack", ["mirror", "capability", "helper"])
def test_sizes_that_cannot_be_had_are_absent(agents, private, named, lack):
    config = "netlinkMirror no\n" * (lack == "mirror") + ALL_DISKS
    wrapper = ["setpriv", "--bounding-set=-dac_read_search"] * (lack == "capability")
    agent = agents.start(config, user="nobody", wrapper=wrapper)
    if lack == "helper":
        [spare] = wait_until(lambda: named("statfs-spare"), "the spare")
        os.killpg(os.getpgid(int(spare.name)), signal.SIGKILL)
    assert_row_without_figures(agent, private, DATASTORE, "Permission denied")
    assert by_path(agent, private, SIZE)["private"] == TMPFS_BLOCKS


def test_a_private_mount_that_hangs_costs_only_its_own_figures(agents, private, named):
    names = [f"private/hung{n}" for n in range(20)]
    hung = private.add_fuse(*names, mood="stopped", allow_other=True)
    agent = agents.start(user="nobody")
    sound = dict.fromkeys(["private", DATASTORE], TMPFS_BLOCKS)
    expect_sizes(agent, private, sound | dict.fromkeys(names))
    wait_until(lambda: agent.value(HUNG) == len(names), "every mount to have had its turn")
    assert len(named("statfs")) <= 14 + 1
    for daemon in hung[1:]:
        daemon.mood = "answers"
    expect_hung(agent, 1)
    expect_sizes(agent, private, sound | dict.fromkeys(names, FUSE_BLOCKS) | {names[0]: None})
    agent.kill()
    wait_until(lambda: not named("statfs"), "the call to end")


@in_both_modes
def test_a_fuse_mount_of_another_user_has_no_figures(agents, private, mode):
    private.add_fuse("theirs")
    agent = agents.start(MODES[mode] + ALL_DISKS, user="nobody")
    assert_row_without_figures(agent, private, "theirs", "it reports no block size to this user")


@in_both_modes
def test_a_mount_that_fails_has_no_figures(agents, mounts, mode):
    mounts.add_fuse("stale")[0].error = errno.ESTALE
    mounts.add("after")
    agent = agents.start(MODES[mode] + ALL_DISKS)
    expect_sizes(agent, mounts, {"stale": None, "after": TMPFS_BLOCKS})
    assert_row_without_figures(agent, mounts, "stale", "Stale file handle")


@in_both_modes
def test_a_mount_that_another_covers_has_no_figures(agents, mounts, mode):
    mounts.add("hidden/below", "hidden")
    assert by_path(agents.start(MODES[mode]), mounts, SIZE)["hidden/below"] is None


@in_both_modes
def test_many_failing_mounts_do_not_flood_the_log(agents, mounts, mode):
    for daemon in mounts.add_fuse(*(f"line\n{n}" for n in range(30))):
        daemon.error = errno.EIO
    agent = agents.start(MODES[mode])
    wait_until(lambda: agent.walk(SIZE) and len(agent.log_lines("no figures")) >= 10, "ten lines")
    lines = agent.log_lines("no figures")
    assert len(lines) == 10
    assert all(mounts.root in line for line in lines)


@in_both_modes
def test_a_disk_line_has_a_row_whatever_the_type(agents, mounts, mode):
    mounts.add_fuse("ceph", "unnamed", kind="fuse.ceph-fuse")
    mounts.add("lower", "lower2")
    layers = f"lowerdir={mounts.path('lower')}:{mounts.path('lower2')}"
    mounts.add("overlay", kind="overlay", options=layers)
    lines = [f"disk {mounts.path(name)} 50%\n" for name in ("ceph", "overlay", "absent")]
    agent = agents.start(MODES[mode] + "".join(lines) + ALL_DISKS)
    sizes = dict.fromkeys(["overlay", "lower", "lower2"], 1024) | {"ceph": FUSE_BLOCKS * 4}
    agent.converges(lambda a: by_path(a, mounts, DSK_TOTAL, DSK_PATH), to=sizes)
    assert by_path(agent, mounts, DSK_ERROR, DSK_PATH)["ceph"] == 1
    assert by_path(agent, mounts, SIZE).keys() == {"lower", "lower2"}
    assert len(agent.log_lines('/absent" is not there; its disk line has no row')) == 1


@in_both_modes
def test_memory_that_the_kernel_does_not_tell_is_absent(host, agents, tmp_path, mode):
    (file := tmp_path / "meminfo").write_text(Path("/proc/meminfo").read_text())
    host.run("mount", "--bind", file, "/proc/meminfo")
    agent = agents.start(MODES[mode])
    agent.put((mib.nsCacheTimeout(MEMORY_CACHE), "i", 0))
    assert agent.value(MEMORY_SIZE) > 0
    file.write_text("")
    assert agent.value(MEMORY_SIZE) is None
    # The index, the name and the two forms of the limit.
    assert [oid[-2] for oid, _ in agent.walk(MEMORY)] == [1, 2, 12, 23]
    assert min(agent.column(SIZE)) > (30,)


def test_a_file_that_cannot_be_reached_has_no_size(agents, private):
    image = private.path(f"{DATASTORE}/image")
    agent = agents.start(f"file {image} 1\nfile /absent 1\nfile /dev/null 1", user="nobody")
    assert agent.column(FILES(1, 3)) == {(3,): 0}
    assert agent.column(FILES(1, 100)) == {(2,): 0, (3,): 0}
    assert len(agent.log_lines('/image" gives no size: Permission denied')) == 1


@in_both_modes
def test_processors_have_a_load_soon_after_the_start(agents, mode):
    agent = agents.start(MODES[mode])
    online = os.sysconf("SC_NPROCESSORS_ONLN")
    agent.converges(lambda a: len(a.column(PROCESSOR_LOAD)), to=online)
    assert all(0 <= load <= 100 for load in agent.column(PROCESSOR_LOAD).values())


@in_both_modes
def test_tables_are_true_with_caching_off(host, agents, mode):
    agent = agents.start(MODES[mode])
    assert agent.value(nsCacheEnabled) == 1
    agent.put((nsCacheEnabled, "i", 2))
    assert agent.value(nsCacheEnabled) == 2
    host.ip("route add 203.0.113.0/24 dev lo")
    assert any(index[2:5] == (203, 0, 113) for index in agent.column(mib.ipForward(7, 1, 7)))


def test_a_covered_mount_does_not_take_the_sizes_of_its_cover(host, agents, mounts):
    mounts.add("top/old", "top/old/inner", "top/again", "topping")
    mounts.add("top", options="size=2m")
    host.run("mkdir", "-p", mounts.path("top/old/inner"))
    mounts.add("top/again", options="size=3m")
    agent = agents.start(ALL_DISKS)
    sizes = {"top": 2 * TMPFS_BLOCKS, "top/again": 3 * TMPFS_BLOCKS, "topping": TMPFS_BLOCKS}
    assert by_path(agent, mounts, SIZE) == sizes | {"top/old": None, "top/old/inner": None}
    host.run("umount", mounts.path("top/again"), mounts.path("top"))
    names = ["top/old", "top/old/inner", "top/again", "topping"]
    expect_sizes(agent, mounts, dict.fromkeys(names, TMPFS_BLOCKS))


@in_both_modes
def test_a_limit_may_have_a_unit(agents, mounts, mode):
    limits = {"10G": 10 << 20, "1.5 MiB # half": 1536, "900 # 10% of it": 900, "10 Gigs": 10}
    mounts.add(*map(str, range(len(limits))))
    lines = (f"disk {mounts.path(str(n))} {text}\n" for n, text in enumerate(limits))
    agent = agents.start(MODES[mode] + "".join(lines))
    assert list(agent.column(DSK(1, 4)).values()) == list(limits.values())
    (line,) = agent.log_lines("is no size")
    assert '"10 Gigs"' in line
