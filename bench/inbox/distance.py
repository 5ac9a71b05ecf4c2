"""Makes a server on loopback seem far away. Arguments: a socket, the server's port, and the round trip in ms."""

import contextlib
import socket
import sys
import time
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

SERVER_PORT, DELAY = int(sys.argv[2]), float(sys.argv[3]) / 1000


def read(source: socket.socket, pass_on: Callable[[bytes], None]) -> None:
    with contextlib.suppress(OSError):
        while chunk := source.recv(1 << 20):
            pass_on(chunk)


def carry(client: socket.socket) -> None:
    """The whole delay is on the way there. Chunks overlap in it, as on a wire."""
    on_the_way: SimpleQueue[tuple[float, bytes]] = SimpleQueue()

    def take() -> None:
        read(client, lambda chunk: on_the_way.put((time.monotonic() + DELAY, chunk)))
        on_the_way.put((0, b""))

    with client, socket.create_connection(("127.0.0.1", SERVER_PORT)) as server:
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        Thread(target=take).start()
        Thread(target=read, args=(server, client.sendall)).start()
        for due, chunk in iter(on_the_way.get, (0, b"")):
            time.sleep(max(0, due - time.monotonic()))
            server.sendall(chunk)


listener = socket.socket(fileno=int(sys.argv[1]))
while True:
    Thread(target=carry, args=(listener.accept()[0],)).start()
