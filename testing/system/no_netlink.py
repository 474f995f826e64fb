"""A wrapper under which an agent gets no netlink socket."""

import sys

_FILTER = """
import errno, os, seccomp, socket, sys
rules = seccomp.SyscallFilter(seccomp.ALLOW)
netlink = seccomp.Arg(0, seccomp.EQ, socket.AF_NETLINK)
rules.add_rule(seccomp.ERRNO(errno.EAFNOSUPPORT), "socket", netlink)
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
WITHOUT_NETLINK = [sys.executable, "-c", _FILTER]
