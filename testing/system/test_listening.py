"""An agentaddress that the host does not have yet."""

import pytest

from harness import Client, Oid, Unsupported, wait_until
from harness.agent import AgentError

sysUpTime = Oid(".1.3.6.1.2.1.1.3.0")
ANYONE = "rocommunity public\nrocommunity6 public\n"


@pytest.fixture
def listening_on(agents):
    """Starts an agent that has this endpoint after the harness's own."""
    return lambda endpoint, **options: agents.start(ANYONE, args=[endpoint], **options)


@pytest.mark.parametrize(
    "endpoint",
    ["192.0.2.1:161", "tcp:192.0.2.1:161", "udp6:[2001:db8::1]:161", "tcp6:[2001:db8::1]:161"],
)
def test_an_address_is_served_when_it_comes(host, listening_on, endpoint):
    """Even on port 161, which the agent could not open once it has given up root."""
    if not host.privileged:
        raise Unsupported("only root can become another user")
    agent = listening_on(endpoint, user="nobody")
    assert agent.log_lines(f'does not have the address of endpoint "{endpoint}" yet')
    assert agent.value(sysUpTime) is not None
    host.add_uplink()
    assert Client(endpoint, host.command).value(sysUpTime) is not None


@pytest.mark.parametrize("endpoint", ["udp:192.0.2.1@up0:1161", "udp6:[fe80::1%up0]:1161"])
def test_an_interface_is_served_when_it_comes(host, listening_on, endpoint):
    agent = listening_on(endpoint)
    assert agent.log_lines(f'does not have the interface of endpoint "{endpoint}" yet')
    assert agent.value(sysUpTime) is not None
    host.add_uplink()
    host.ip("addr add fe80::1/64 dev up0 nodad")
    wait_until(lambda: agent.log_lines(f'Opened endpoint "{endpoint}"'), "the endpoint")
    assert Client(endpoint, host.command).value(sysUpTime) is not None


def test_a_port_in_use_ends_the_agent_with_the_cause(host, listening_on):
    with host.socket() as holder:
        holder.bind(("127.0.0.1", 1161))
        with pytest.raises(AgentError, match='"127.0.0.1:1161": Address already in use'):
            listening_on("127.0.0.1:1161")
