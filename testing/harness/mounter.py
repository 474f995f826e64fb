"""Mounts and unmounts on a Host, thousands of times faster than mount(8) does.

Standard input is a JSON list of steps: ["mount", source, path, type, flags, options], which makes
the directory too, or ["unmount", path], which takes what lies below with it.
"""

import ctypes
import json
import os
import sys
from pathlib import Path

MNT_DETACH = 2


def main() -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    for step in json.load(sys.stdin):
        verb, *arguments = (os.fsencode(a) if isinstance(a, str) else a for a in step)
        if verb == b"mount":
            source, path, kind, flags, options = arguments
            if not (directory := Path(step[2])).exists():
                directory.mkdir(parents=True)
            failed = libc.mount(source, path, kind, ctypes.c_ulong(flags), options)
        else:
            failed = libc.umount2(arguments[0], MNT_DETACH)
        if failed:
            sys.exit(f"{step}: {os.strerror(ctypes.get_errno())}")


if __name__ == "__main__":
    main()
