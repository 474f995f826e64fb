"""Usage: processgen.py COUNT. Holds that many idle processes until its input closes.

Run it as the first process of a PID namespace, so that they end with it. They share its memory,
so each costs the kernel only some 25 KB.
"""

import ctypes
import os
import signal
import sys

CLONE_VM, CLONE_FS, CLONE_FILES = 0x100, 0x200, 0x400
STACK_SIZE = 2048


def main(count: int) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    stacks = ctypes.create_string_buffer((count + 1) * STACK_SIZE)
    flags = CLONE_VM | CLONE_FS | CLONE_FILES | signal.SIGCHLD
    for number in range(1, count + 1):
        top = ctypes.c_void_p(ctypes.addressof(stacks) + number * STACK_SIZE)
        if libc.clone(libc.pause, top, flags, None) < 0:
            raise OSError(ctypes.get_errno(), f"process {number}")
    print("ready", flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
