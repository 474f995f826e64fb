"""The process that keeps a Host's namespaces alive, and opens descriptors inside them.

Standard input is a Unix socket. Each message names a socket or a file, and the answer carries its
descriptor or an errno. The namespaces go when the other end closes, even if it was killed.
"""

import json
import os
import socket


def main() -> None:
    channel = socket.socket(fileno=0)
    channel.send(b"0")
    while request := channel.recv(4096):
        kind, *arguments = json.loads(request)
        try:
            fd = socket.socket(*arguments).detach() if kind == "socket" else os.open(*arguments)
        except OSError as error:
            channel.send(str(error.errno).encode())
        else:
            socket.send_fds(channel, [b"0"], [fd])
            os.close(fd)


if __name__ == "__main__":
    main()
