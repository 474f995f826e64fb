"""The tests that a fault or a habit of some tree's stock leaves nothing to compare with.

Each is found by trying it on stock, whatever its version. Debian's trees have none.
"""

import contextlib
import functools
import re
import tempfile
from collections.abc import Callable

from compare.addresses import inet_address
from harness import STOCK, Agent, Host, Oid, SnmpError, mib
from harness.agent import AgentError
from harness.peers import SmuxPeer
from system.hosts import furnish
from system.manager import Manager, get
from system.no_netlink import WITHOUT_NETLINK
from system.pair import reload_table

Probe = Callable[[Host], bool]

UP = 1
PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999.9999")
DISK_INDEX = Oid(".1.3.6.1.4.1.2021.9.1.1")
EXEC_OUTPUT = Oid(".1.3.6.1.4.1.2021.8.1.101")
SCOPE_ZONES = Oid(".1.3.6.1.2.1.4.36")
SYSTEM_STATISTICS = Oid(".1.3.6.1.2.1.4.31.1")

_faults: list[tuple[str, Probe]] = []


def spoils(*tests: str) -> Callable[[Probe], Probe]:
    """Each pattern is the start of "file::test[case]", where * stands for anything."""

    def note(probe: Probe) -> Probe:
        _faults.extend((".*".join(map(re.escape, test.split("*"))), probe) for test in tests)
        return probe

    return note


@functools.cache
def stock_has(probe: Probe) -> bool:
    with Host() as host:
        return probe(host)


def fault_in(test: str) -> str | None:
    spoiling = (probe for pattern, probe in _faults if re.match(pattern, test))
    return next((probe.__doc__ for probe in spoiling if stock_has(probe)), None)


def _is_refused(host: Host, config: str, request: Callable[[Agent], object]) -> bool:
    with Agent(host, config, build=STOCK) as stock:
        try:
            request(stock)
        except SnmpError:
            stock.kill()
            return True
    return False


@spoils(
    "test_compare.py::*[names-",
    "test_compare.py::*[shared_addresses-",
    "test_saves.py::test_what_an_interrupted_save_of_stock_left_is_mended[in-the-engine-id",
    "test_saves.py::test_what_an_interrupted_save_of_stock_left_is_mended[whole",
)
def repeats_first_row(host: Host) -> bool:
    """Stock lets a duplicate of a table's first row in."""
    furnish(host, "shared_addresses")
    return _is_refused(host, "", lambda stock: stock.walk(SCOPE_ZONES))


@spoils(
    "test_cases.py::test_a_labelled_address",
    "test_contexts.py::test_a_context_equals_stock_inside",
)
def lacks_ip_statistics(host: Host) -> bool:
    """Stock has no ipSystemStatsTable on this kernel."""
    with Agent(host, build=STOCK) as stock:
        return not stock.get_next(SYSTEM_STATISTICS)[0].oid.within(SYSTEM_STATISTICS)


@spoils("test_mounts.py::test_odd_requests_get_stocks_answers")
def fails_on_odd_disk_indexes(host: Host) -> bool:
    """Stock does not survive these requests."""
    odd = [DISK_INDEX(index) for index in ((), (0,), (1, 0), (2**31 - 1,))]
    return _is_refused(host, "disk /", lambda stock: (stock.get(*odd), stock.get_next(*odd)))


@spoils(
    "test_comparison.py::test_no_exception_is_a_mask[misread_addresses",
    "test_comparison.py::test_the_address_model_describes_stock",
    "test_daemon.py::test_sighup_does_not_switch_the_mirror_and_says_so[no-",
    "test_directives.py::test_turning_it_off",
    "test_harness.py::test_the_kernel_views_describe_stock",
    "test_model_itself.py::test_model_agrees_with_a_freshly_started_stock",
    "test_set_mixtures.py::*-loaders]",
    "test_sets.py::test_a_row_that_an_override_splits*[loaders]",
    "test_sets.py::test_a_set_changes_what_it_names_or_nothing[address *-loaders]",
    "test_sets.py::test_a_set_changes_what_it_names_or_nothing[secondary-loaders]",
    "test_sets.py::test_a_set_does_what_stocks_does[delete address",
    "test_stock_faults.py::test_a_sighup_leaves_the_addresses[loaders]",
    "test_stock_faults.py::test_an_emptied_cache_is_loaded_again",
)
def lists_one_address(host: Host) -> bool:
    """Stock's ipAddressTable has only one address of each link and family."""
    host.ip("addr add 192.0.2.1/32 dev lo\naddr add 192.0.2.2/32 dev lo")
    with Agent(host, build=STOCK) as stock:
        return sum(index[0] == 1 for index in stock.column(mib.ipAddressIfIndex)) == 1


@spoils("test_compare_access.py::test_answers_cut_by_a_size")
def drops_a_long_answer(host: Host) -> bool:
    """Stock does not answer a GETBULK that is over sendMessageMaxSize."""
    return _is_refused(
        host,
        "[snmp] sendMessageMaxSize 484",
        lambda stock: stock.get_bulk(mib.ifDescr, repetitions=100),
    )


@spoils(
    "test_directives.py::test_the_first_answers_*[maximum-",
    "test_directives.py::test_the_first_answers_*[both-",
)
def ignores_the_link_limit(host: Host) -> bool:
    """Stock's ifTable ignores ifmib_max_num_ifaces."""
    host.add_uplink()
    with Agent(host, "ifmib_max_num_ifaces 1", build=STOCK) as stock:
        reload_table(stock, mib.ifTable)
        return bool(stock.value(mib.ifAdminStatus(host.index("up0"))) == UP)


@spoils("test_scripts.py::test_reads_and_sets[pass_persist")
def leaves_a_set_unended(host: Host) -> bool:
    """Stock sends pass_persist the value of a SET without a line feed."""
    script = """
        while read verb; do
            case $verb in
            PING) echo PONG;;
            get) read name; printf '%s\\ninteger\\n1\\n' $name;;
            set) read name; read -t 1 value && echo DONE || echo wrong-value;;
            esac
        done
    """
    with tempfile.NamedTemporaryFile("w") as file:
        print(script, file=file, flush=True)
        config = f"pass_persist {PLAYPEN} /bin/bash {file.name}"
        return _is_refused(host, config, lambda stock: stock.put((PLAYPEN(1), "i", 2)))


@spoils(
    "test_daemon.py::test_saved_state_opens_whole_in_the_other_build",
    "test_full_detail.py::test_a_set_alias_wins_over_the_kernels",
    "test_saved_aliases.py::test_a_run_without_the_mirror",
    "test_saved_aliases.py::test_older_agents_read_the_file_and_theirs_is_read[stock",
)
def shows_the_kernels_alias(host: Host) -> bool:
    """Stock's ifAlias is the kernel's alias."""
    host.ip("link set lo alias home")
    with Agent(host, build=STOCK) as stock:
        return bool(stock.value(mib.ifAlias(1)))


@spoils("test_set_mixtures.py::", "test_stock_faults.py::test_a_sighup_ends_a_proxied_request[set")
def cannot_clear_an_alias(host: Host) -> bool:
    """Stock writes ifAlias to the kernel, and can neither empty it again nor undo the first."""
    with Agent(host, build=STOCK) as stock:
        stock.put((mib.ifAlias(1), "s", "home"))
        stock.put((mib.ifAlias(1), "s", ""))
    return "ifalias" in host.ip_json("link show lo")[0]


@spoils(
    "test_detail_features.py::test_each_feature_alone",
    "test_full_detail.py::test_speed_of_a_link_that_is_not_ethernet",
)
def gives_every_link_a_speed(host: Host) -> bool:
    """Stock asks every link for its speed, and not only Ethernet's."""
    host.ip("tuntap add tun0 mode tun")
    with Agent(host, build=STOCK) as stock:
        return bool(stock.value(mib.ifSpeed(host.index("tun0"))))


@spoils(
    "test_mounts.py::test_a_path_keeps_its_indexes",
    "test_mounts.py::test_walks_stay_ordered_and_whole_under_churn",
    "test_unknown_values.py::test_a_disk_line_has_a_row_whatever_the_type",
)
def renumbers_disks(host: Host) -> bool:
    """Stock numbers the rows of dskTable anew whenever the mounts change."""
    with Agent(host, "disk /absent\nincludeAllDisks 1%", build=STOCK) as stock:
        return (1,) in stock.column(DISK_INDEX)


@spoils(
    "test_monitors.py::test_those_that_wait_hold_up_no_manager",
    "test_scripts.py::test_a_read_outlasts_a_sighup[exec",
    "test_scripts.py::*a_sighup[sh]",
)
def frees_exec_lines_too_soon(host: Host) -> bool:
    """Stock keeps the freed rows of extTable after a SIGHUP."""

    def read_after_a_reload(stock: Agent) -> None:
        stock.reload()
        stock.get(EXEC_OUTPUT(1))

    return _is_refused(host, "exec greeting /bin/echo hello", read_after_a_reload)


@spoils("test_access_model.py::test_each_gets_what_its_own_lines_grant")
def refuses_an_empty_context(host: Host) -> bool:
    """Stock refuses an access line whose context is written as two quotation marks."""
    with Agent(host, 'rouser reader auth .1 ""', build=STOCK) as stock:
        return bool(stock.log_lines("Error:"))


@spoils(
    "test_bad_peers.py::test_answers_and_sets_are_stocks",
    "test_bad_peers.py::test_a_slow_answer_comes_a_byte_at_a_time",
)
def garbles_a_smux_request(host: Host) -> bool:
    """Stock gives the varbind of a SMUX request a wrong length."""
    port = host.free_port()
    with (
        Agent(host, SmuxPeer.CONFIG.format(port=port), build=STOCK) as stock,
        SmuxPeer(host, port, PLAYPEN) as peer,
        contextlib.closing(Manager(host, stock)) as manager,
    ):
        manager.send(get(PLAYPEN(1)))
        request = peer.read()
        stock.kill()
    try:
        peer.response(*request)
    except ValueError:
        return True
    return False


@spoils("test_compare.py::test_getbulk_walks_equal_stock[shared_addresses-mirror")
def keeps_the_first_owner(host: Host) -> bool:
    """Stock lists an IPv6 address that two links share on the one that got it first."""
    host.ip("""
        tuntap add tun0 mode tun
        tuntap add tun1 mode tun
        addr add 2001:db8::1/64 dev tun0
        addr add 2001:db8::1/64 dev tun1
    """)
    with Agent(host, build=STOCK) as stock:
        owner = stock.value(mib.ipAddressIfIndex(inet_address("2001:db8::1")))
    return bool(owner == host.index("tun0"))


@spoils("test_directives.py::test_a_refused_socket_logs_one_line")
def needs_netlink(host: Host) -> bool:
    """Stock crashes if it gets no netlink socket."""
    try:
        with Agent(host, build=STOCK, wrapper=WITHOUT_NETLINK) as stock:
            stock.walk(mib.ifTable)
    except AgentError:
        return True
    return False
