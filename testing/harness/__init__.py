"""Real agents, real clients and a real kernel, in a network namespace that is thrown away."""

from . import mib
from .agent import TRACE, Agent, AgentError, Agents
from .builds import PATCHED, STOCK, Build
from .host import Host
from .machine import HostError, Machine, Unsupported
from .snmp import Client, Oid, SnmpError, Value, Varbind
from .views import ADDRESSES, LINKS, NEIGHBOURS, ROUTES
from .waiting import DEADLINE, wait_until

__all__ = [
    "ADDRESSES",
    "DEADLINE",
    "LINKS",
    "NEIGHBOURS",
    "PATCHED",
    "ROUTES",
    "STOCK",
    "TRACE",
    "Agent",
    "AgentError",
    "Agents",
    "Build",
    "Client",
    "Host",
    "HostError",
    "Machine",
    "Oid",
    "SnmpError",
    "Unsupported",
    "Value",
    "Varbind",
    "mib",
    "wait_until",
]
