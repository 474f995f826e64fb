"""Mounts in a Host's own mount namespace, among them FUSE file systems that hang on demand."""

import contextlib
import json
import os
import select
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from .host import Host
from .machine import HostError, Unsupported

MS_RDONLY, MS_REMOUNT, MS_BIND = 1, 32, 4096
FUSE_INIT, FUSE_STATFS = 26, 17
FUSE_LOOKUP = 1
#: FORGET, INTERRUPT and BATCH_FORGET take no reply.
FUSE_NOTICES = (2, 36, 42)
ENOSYS = 38
#: The one type of FUSE that stock lists.
LISTED_FUSE = "fuse.glusterfs"


class Space(NamedTuple):
    """What statfs reports."""

    blocks: int = 1000
    free: int = 400
    available: int = 300
    inodes: int = 100
    free_inodes: int = 75
    block_size: int = 4096
    #: f_bsize, if it is not the same.
    transfer_size: int = 0


#: A daemon that is stopped leaves a request where a fatal signal can still withdraw it. One that
#: swallows a request, as when its server has gone, keeps the caller until it replies.
Mood = Literal["answers", "stopped", "swallows"]


class Fuse:
    """The daemon of a file system that knows only statfs."""

    def __init__(self, fd: int, path: str, space: Space, mood: Mood) -> None:
        self.fd, self.path, self.space, self.mood = fd, path, space, mood
        #: An errno value to give in place of the space.
        self.error = 0
        #: Seconds for which it keeps each request.
        self.delay = 0.0
        #: Whether it takes a request to look a name up, and never replies.
        self.keeps_lookups = False
        self.times_asked = 0
        self._owed: list[tuple[int, float]] = []

    def _reply(self, request: int, body: bytes, error: int = 0) -> None:
        os.write(self.fd, struct.pack("=IiQ", 16 + len(body), -error, request) + body)

    def take_request(self) -> None:
        opcode, request = struct.unpack_from("=4xIQ", os.read(self.fd, 1 << 17))
        if opcode == FUSE_INIT:
            self._reply(request, struct.pack("=IIIIHHI", 7, 22, 0, 0, 0, 0, 4096))
        elif opcode == FUSE_STATFS:
            self.times_asked += 1
            self._owed.append((request, time.monotonic() + self.delay))
        elif opcode not in FUSE_NOTICES and not (opcode == FUSE_LOOKUP and self.keeps_lookups):
            self._reply(request, b"", ENOSYS)

    def answer(self) -> None:
        while self._owed and self.mood == "answers" and self._owed[0][1] <= time.monotonic():
            *counts, unit, transfer_size = self.space
            body = struct.pack("=5QIII28x", *counts, transfer_size or unit, 255, unit)
            self._reply(self._owed.pop(0)[0], b"" if self.error else body, self.error)


class Mounts(contextlib.ExitStack):
    """Paths are relative to `root`, a tmpfs that only the host sees."""

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host = host
        self._daemons: list[Fuse] = []
        self._closing = threading.Event()
        self.root = self.enter_context(tempfile.TemporaryDirectory(prefix="mounts-"))
        self.add(self.root)
        self.callback(self.remove, self.root)
        server = threading.Thread(target=self._serve)
        server.start()
        self.callback(server.join)
        self.callback(self._closing.set)

    def _serve(self) -> None:
        while not self._closing.is_set():
            listening = {d.fd: d for d in self._daemons if d.mood != "stopped"}
            poller = select.poll()
            for fd in listening:
                poller.register(fd, select.POLLIN)
            ready = {fd for fd, _ in poller.poll(20)}
            for fd, daemon in listening.items():
                # Its caller may have been killed, or it may have been unmounted.
                with contextlib.suppress(OSError):
                    if fd in ready:
                        daemon.take_request()
                    daemon.answer()
        for daemon in self._daemons:
            os.close(daemon.fd)

    def _run(self, steps: Iterable[Sequence[object]], descriptors: Sequence[int] = ()) -> None:
        done = subprocess.run(
            self.host.command([sys.executable, "-IS", Path(__file__).with_name("mounter.py")]),
            input=json.dumps(list(steps)),
            pass_fds=descriptors,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise HostError(done.stderr.strip())

    def path(self, name: str) -> str:
        return str(Path(self.root, name))

    def add(
        self,
        *names: str,
        source: str = "none",
        kind: str = "tmpfs",
        flags: int = 0,
        options: str = "size=1m",
    ) -> None:
        """`{name}` in the source stands for each name."""
        self._run(
            ("mount", source.replace("{name}", name), self.path(name), kind, flags, options)
            for name in names
        )

    def remove(self, *names: str) -> None:
        self._run(("unmount", self.path(name)) for name in names)

    def add_fuse(
        self,
        *names: str,
        mood: Mood = "answers",
        source: str = "server",
        kind: str = LISTED_FUSE,
        space: Space | None = None,
        allow_other: bool = False,
    ) -> list[Fuse]:
        try:
            fds = [self.host.open("/dev/fuse", os.O_RDWR | os.O_NONBLOCK) for _ in names]
        except OSError as error:
            raise Unsupported(f"cannot open /dev/fuse: {error.strerror}") from None
        daemons = [
            Fuse(fd, self.path(name), space or Space(), mood)
            for fd, name in zip(fds, names, strict=True)
        ]
        options = "fd={},rootmode=40000,user_id=0,group_id=0" + ",allow_other" * allow_other
        steps = (
            ("mount", source.replace("{name}", name), self.path(name), kind, 0, options.format(fd))
            for fd, name in zip(fds, names, strict=True)
        )
        self._run(steps, fds)
        self._daemons += daemons
        return daemons
