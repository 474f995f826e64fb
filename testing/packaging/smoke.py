"""The least that any build must do."""

from pathlib import Path

from harness import Agent, Build, Host, Oid

IF_DESCR = Oid(".1.3.6.1.2.1.2.2.1.2")
IP_AD_ENT_IF_INDEX = Oid(".1.3.6.1.2.1.4.20.1.2")
SYS_UP_TIME = Oid(".1.3.6.1.2.1.1.3.0")
MIRROR_MODE = Oid(".1.3.6.1.4.1.8072.9999.1161.1.0")
MIRROR, LOADERS = 1, 2
TLS_FLAGS = ["--with-transports=TLSTCP", "--with-security-modules=tsm"]


def serves_a_host(prefix: Path, mode: int | None = None, reports_health: bool = True) -> None:
    with Host(ipv6=False) as host:
        host.add_uplink()
        with Agent(host, build=Build(prefix.name, prefix), args=["-DnetlinkMirror"]) as agent:
            assert set(agent.column(IF_DESCR).values()) == {b"lo", b"up0", b"wire0"}
            assert agent.value(IP_AD_ENT_IF_INDEX("192.0.2.1")) == host.index("up0")
            if mode is not None:
                assert bool(agent.log_lines("load of links")) == (mode == MIRROR)
                assert agent.value(MIRROR_MODE) == (mode if reports_health else None)


def answers(prefix: Path) -> None:
    with Host(ipv6=False) as host, Agent(host, build=Build(prefix.name, prefix)) as agent:
        assert isinstance(agent.value(SYS_UP_TIME), int)
