"""netlinkPressure, and the details of memory and file systems, agree with node_exporter."""

import ast
import re
import shutil
import sys

import pytest

from bench import exporter
from harness import Oid, mib
from system.test_conntrack import UNMOUNT_PROC
from system.test_exporter import MONITORING, page_of, shipped_configuration
from system.test_health import MIB_FILE, SMI_TYPES, smi
from system.test_mounts import STORAGE

__all__ = ["smi"]

ON = "netlinkPressure yes"
OBJECTS = mib.mirrorHealth(27, 1)
BACKLOG, NEIGHBOURS, STALLS, DISKS = (OBJECTS(table, 1) for table in (1, 2, 4, 5))
OPEN_FILES, FILE_LIMIT = OBJECTS(3, 1, 0), OBJECTS(3, 2, 0)
DISK_NAME = Oid(".1.3.6.1.4.1.2021.13.15.1.1.2")
CPU, MEMORY, IO = 1, 2, 3
PHYSICAL_MEMORY, FIXED_DISK, NETWORK_DISK = 1, 4, 10
NOBODY = "65534"
MIB = MIB_FILE.with_name("NET-SNMP-NETLINK-PRESSURE-MIB.txt")


def scrape(host, collector):
    if not exporter.PROGRAM:
        pytest.skip("node_exporter is not installed")
    with exporter.Exporter(host, exporter.Collector(collector, "")) as server:
        lines, _ = server.scrape(30)
    return {name: float(value) for name, _, value in (line.rpartition(" ") for line in lines)}


def by_number(agent, column):
    return {index[0]: value for index, value in agent.column(column).items()}


def stand_in(host, tmp_path, path, text):
    (file := tmp_path / path.replace("/", "_")).write_text(text)
    host.run("mount", "--bind", file, path)


def backlog_counts(agent):
    names = {2: "processed", 3: "dropped", 4: "times_squeezed"}
    return {
        f'node_softnet_{name}_total{{cpu="{cpu}"}}': value
        for column, name in names.items()
        for cpu, value in by_number(agent, BACKLOG(column)).items()
    }


def stall_times(agent):
    some, full = by_number(agent, STALLS(2)), by_number(agent, STALLS(6))
    if not some:
        pytest.skip("this kernel has no pressure stall information")
    times = {"cpu_waiting": some[CPU], "memory_waiting": some[MEMORY], "io_waiting": some[IO]}
    times |= {"memory_stalled": full[MEMORY], "io_stalled": full[IO]}
    return {f"node_pressure_{name}_seconds_total": time / 1e6 for name, time in times.items()}


@pytest.mark.parametrize(
    ("collector", "read"), [("softnet", backlog_counts), ("pressure", stall_times)]
)
def test_counters_lie_between_two_scrapes_of_node_exporter(host, agents, collector, read):
    agent = agents.start(ON, args=["-u", NOBODY, "-g", NOBODY] if host.privileged else [])
    before, served, after = scrape(host, collector), read(agent), scrape(host, collector)
    assert any(served.values())
    for name, value in served.items():
        assert before[name] - 1e-6 <= value <= after[name] + 1e-6, name


def test_open_files_and_disks_equal_node_exporters(host, agents, tmp_path):
    """The machine's own figures rise and fall, so files of the test's stand in for them."""
    stand_in(host, tmp_path, "/proc/sys/fs/file-nr", "1234\t0\t99999\n")
    lines = [
        f" 253 {n} dm-{n} {' '.join(str(100 * n + f) for f in range(17))}\n" for n in (7, 3, 5)
    ]
    stand_in(host, tmp_path, "/proc/diskstats", "".join(lines))
    agent = agents.start(ON)
    files, disks = scrape(host, "filefd"), scrape(host, "diskstats")
    assert agent.value(OPEN_FILES) == files["node_filefd_allocated"] == 1234
    assert agent.value(FILE_LIMIT) == files["node_filefd_maximum"]

    names = by_number(agent, DISKS(2))
    assert names == by_number(agent, DISK_NAME)
    assert len(names) == len(lines)
    for column, metric, scale in [
        (3, "read_time_seconds_total", 1000),
        (4, "write_time_seconds_total", 1000),
        (5, "io_now", 1),
    ]:
        assert by_number(agent, DISKS(column)) == {
            number: round(disks[f'node_disk_{metric}{{device="{name.decode()}"}}'] * scale)
            for number, name in names.items()
        }


def test_a_limit_beyond_a_gauge_is_its_maximum(host, agents, tmp_path):
    stand_in(host, tmp_path, "/proc/sys/fs/file-nr", f"7\t0\t{2**63 - 1}\n")
    assert agents.start(ON).value(FILE_LIMIT) == 2**32 - 1


def test_stall_averages_are_hundredths_and_a_missing_line_has_no_instance(host, agents, tmp_path):
    if host.run("sh", "-c", "test -e /proc/pressure/cpu || echo no"):
        pytest.skip("this kernel has no pressure stall information")
    line = f"some avg10=0.07 avg60=12.30 avg300=100.00 total={2**40}\n"
    stand_in(host, tmp_path, "/proc/pressure/cpu", line)
    found = agents.start(ON).get(*(STALLS(column, CPU) for column in range(2, 10)))
    assert [each.value.value for each in found] == [2**40, 7, 1230, 10000, None, None, None, None]


@pytest.mark.parametrize(("numbered", "cpus"), [(True, [0, 2, 511]), (False, [0, 1, 2])])
def test_a_cpu_keeps_its_number_beside_those_that_are_offline(
    host, agents, tmp_path, numbered, cpus
):
    """Before Linux 5.10 the lines have no number."""
    rest = " 00000000" * 8
    lines = [
        f"0000000a {cpu:08x} fffffff0{rest}" + (f" 00000000 {cpu:08x}\n" if numbered else "\n")
        for cpu in (0, 2, 511)
    ]
    agent = agents.start(ON)
    (tmp_path / "net").mkdir()
    (tmp_path / "net" / "softnet_stat").write_text("".join(lines))
    host.run("mount", "--bind", tmp_path, "/proc")
    try:
        assert by_number(agent, BACKLOG(3)) == dict(zip(cpus, (0, 2, 511), strict=True))
        assert set(by_number(agent, BACKLOG(4)).values()) == {0xFFFFFFF0}
    finally:
        host.run(sys.executable, "-c", UNMOUNT_PROC)


def test_the_neighbour_tables_are_those_of_ip_ntable(host, agents):
    """Other tests share the tables, so the entries are only known to include ours."""

    def tables():
        listed = host.ip_json("-statistics ntable show")
        return {1 + (t["family"] == "inet6"): t for t in listed if "thresh3" in t}

    host.add_uplink()
    host.ip(f"neigh add 192.0.2.{n} lladdr 02:00:00:00:00:01 dev up0" for n in range(10, 210))
    before, agent = tables(), agents.start(ON)
    entries, soft, hard, collections, overflows = (
        by_number(agent, NEIGHBOURS(column)) for column in range(2, 7)
    )
    after = tables()
    assert entries[1] >= 200
    assert soft == {version: table["thresh2"] for version, table in after.items()}
    assert hard == {version: table["thresh3"] for version, table in after.items()}
    for version, table in after.items():
        assert before[version]["forced_gc_runs"] <= collections[version] <= table["forced_gc_runs"]
        assert before[version]["table_fulls"] <= overflows[version] <= table["table_fulls"]


def test_the_objects_come_and_go_with_the_directive(agent):
    for config in ("", ON, ""):
        agent.reload(config)
        assert bool(agent.walk(OBJECTS)) == bool(config)


def test_the_shipped_module_has_what_the_alerts_need(host, agents, tmp_path):
    stand_in(host, tmp_path, "/proc/diskstats", " 8 0 sda 1 2 3 44 5 6 7 8 9 10 11\n")
    agent = agents.start(ON)
    stall_times(agent)
    page = page_of(host, agent, tmp_path, shipped_configuration(host), "netlink_mirror")
    assert 'nsPressureDiskReadTime{device="sda",diskIOIndex="1"} 44\n' in page
    scraped, module, alerts = (
        set(re.findall(r"nsPressure\w+", text))
        for text in (
            page,
            *((MONITORING / name).read_text() for name in ("snmp.yml", "alerts.yml")),
        )
    )
    assert alerts <= scraped == module


def test_the_mib_is_clean_and_is_what_the_agent_serves(smi, host, agents, tmp_path):
    shutil.copy(MIB_FILE, tmp_path)
    assert MIB.name not in smi("smilint", "-l6", MIB)
    stand_in(host, tmp_path, "/proc/diskstats", " 8 0 sda 1 2 3 4 5 6 7 8 9 10 11\n")
    agent = agents.start(ON)
    stall_times(agent)
    dump = smi("smidump", "-q", "-k", "-fpython", MIB)
    text = dump.partition("\nMIB = ")[2].partition("\n}\n")[0] + "}"
    declared = {}
    for node in ast.literal_eval(text)["nodes"].values():
        if node.get("access") == "readonly":
            syntax = node["syntax"]["type"]
            name = syntax.get("name") or syntax["parent module"]["type"]
            declared[Oid(node["oid"])] = SMI_TYPES.get(name, name)
    assert {Oid(oid[:-1]): value.type for oid, value in agent.walk(OBJECTS)} == declared


def test_used_memory_is_node_exporters_total_less_available(host, agents, tmp_path):
    amounts = {"MemTotal": 900_000, "MemFree": 100_000, "MemAvailable": 650_000}
    amounts |= dict.fromkeys(("Buffers", "Cached", "SwapTotal", "SwapFree", "Shmem"), 1000)
    text = "".join(f"{name}: {kb} kB\n" for name, kb in amounts.items())
    stand_in(host, tmp_path, "/proc/meminfo", text)
    samples = scrape(host, "meminfo")
    used = samples["node_memory_MemTotal_bytes"] - samples["node_memory_MemAvailable_bytes"]
    agent = agents.start("netlinkDetail full")
    assert agent.value(STORAGE(1, 6, PHYSICAL_MEMORY)) == 800_000
    agent.reload("netlinkDetail memory")
    assert agent.value(STORAGE(1, 6, PHYSICAL_MEMORY)) * 1024 == used


def test_file_systems_of_any_type_are_listed_but_no_overlay(host, agents, mounts):
    def types():
        kinds = by_number(agent, STORAGE(1, 2))
        return {path.decode(): kinds[n][-1] for n, path in by_number(agent, STORAGE(1, 3)).items()}

    mounts.add_fuse("new", kind="fuse.unheard-of")
    mounts.add_fuse("far", kind="fuse.ceph-fuse")
    mounts.add_fuse("pod", kind="fuse.fuse-overlayfs")
    mounts.add("kernel", kind="mqueue", options="")
    ours = {mounts.path(name) for name in ("new", "far", "pod", "kernel")}
    agent = agents.start()
    assert not ours & set(types())
    agent.reload("netlinkDetail fileSystems")
    listed = {path: kind for path, kind in types().items() if path in ours or path == "/proc"}
    assert listed == {mounts.path("new"): FIXED_DISK, mounts.path("far"): NETWORK_DISK}
