"""Usage: socketgen.py ADDRESS TCP UDP

Holds so many TCP sockets, connected in pairs to a listener, and so many UDP sockets, all on one
loopback address. It prints a line when they are open, and ends with its standard input.
"""

import resource
import socket
import struct
import sys

PORT, FIRST_CLIENT_PORT = 443, 10_000
#: Closing leaves nothing in TIME_WAIT.
RESET = struct.pack("ii", 1, 0)


def main() -> None:
    address, tcp, udp = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    held = [listener := socket.create_server((address, PORT))]
    for port in range(FIRST_CLIENT_PORT, FIRST_CLIENT_PORT + tcp // 2):
        held.append(client := socket.socket())
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET)
        client.bind((address, port))
        client.connect((address, PORT))
        held.append(listener.accept()[0])
    for port in range(FIRST_CLIENT_PORT, FIRST_CLIENT_PORT + udp):
        held.append(endpoint := socket.socket(type=socket.SOCK_DGRAM))
        endpoint.bind((address, port))
    print(flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
