"""A program that runs beside the agent, such as a trap receiver."""

import subprocess
from collections.abc import Callable
from typing import Self

from .waiting import wait_until


class Server:
    """Owns a process, from when it is ready until the end of a `with` block."""

    def __init__(
        self, process: subprocess.Popen[bytes], is_ready: Callable[[], bool], awaited: str
    ) -> None:
        self._process = process
        try:
            wait_until(is_ready, awaited)
        except BaseException:
            self.__exit__()
            raise

    def send_signal(self, number: int) -> None:
        self._process.send_signal(number)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
