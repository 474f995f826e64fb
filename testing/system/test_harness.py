"""The harness notices what it promises to notice."""

import signal

import pytest

from harness import (
    ADDRESSES,
    LINKS,
    NEIGHBOURS,
    ROUTES,
    STOCK,
    Agent,
    AgentError,
    HostError,
    wait_until,
)


@pytest.mark.parametrize("daemon", [False, True])
def test_a_crash_fails_the_test(host, daemon):
    agent = Agent(host, build=STOCK, daemon=daemon)
    agent.send_signal(signal.SIGKILL)
    wait_until(lambda: agent.status, "the agent to die")
    with pytest.raises(AgentError, match="ended by itself with SIGKILL"):
        agent.close()


def test_an_unclean_exit_fails_the_test(host):
    script = '"$@" & trap "kill $!; wait; exit 3" TERM; wait'
    agent = Agent(host, build=STOCK, wrapper=["sh", "-c", script, "sh"])
    with pytest.raises(AgentError, match="SIGTERM with status 3"):
        agent.close()


def test_a_sanitizer_report_fails_the_test(host):
    script = 'echo "a.c:1:1: runtime error: overflow" >&2; exec "$@"'
    with pytest.raises(AgentError, match="sanitizer report"):
        Agent(host, build=STOCK, wrapper=["sh", "-c", script, "sh"]).close()


def test_a_failed_command_is_named(host):
    with pytest.raises(HostError, match="link set absent0 up"):
        host.ip("link set lo up\nlink set absent0 up")


def test_the_host_has_its_own_sysfs(host):
    host.add_uplink()
    assert {"lo", "up0", "wire0"} <= set(host.run("ls", "/sys/class/net").split())


def test_the_kernel_views_describe_stock(host, agents):
    host.add_uplink()
    host.ip("""
        route add default via 192.0.2.2
        route add 198.51.100.0/24 via 192.0.2.2 metric 10
        route add 198.51.100.0/24 via 192.0.2.2 metric 20
        route add 203.0.113.0/26 nexthop via 192.0.2.2 nexthop via 192.0.2.3
        route add blackhole 203.0.113.64/26
        route add 2001:db8:1::/48 nexthop via 2001:db8::2 nexthop via 2001:db8::3
        route add 2001:db8:2::/48 via 2001:db8::2 table 100
        route add blackhole 2001:db8:3::/48
        neigh add 192.0.2.2 lladdr 02:00:00:00:00:02 dev up0
        neigh add 2001:db8::2 lladdr 02:00:00:00:00:02 dev up0
    """)
    wait_until(lambda: len(host.addresses()) == 6, "the link-local addresses")
    stock = agents.start(build=STOCK)
    stock.converges(LINKS, to=host.links)
    stock.converges(ADDRESSES, to=host.addresses)
    stock.converges(ROUTES, to=host.routes)
    stock.converges(NEIGHBOURS, to=host.neighbours)


def test_a_table_that_never_converges_fails(stock):
    with pytest.raises(AssertionError, match=r"unwanted: Link\(if_index=1, name='lo'"):
        stock.converges(LINKS, to=set(), timeout=0)
