"""The server's socket and its own address."""

import errno
import ipaddress
import socket
import sys
from contextlib import suppress

from crowdui.base.errors import CrowdUIError

MAX_CONNECTIONS = 2000


def listen(host: str, port: int) -> socket.socket:
    if not isinstance(port, int) or not 0 <= port <= 65535:
        raise CrowdUIError(f"The port must be a whole number from 0 to 65535, not {port!r}.")
    if not host.strip():
        raise CrowdUIError("The host is empty. Give 127.0.0.1 for this machine alone, or 0.0.0.0 for the network.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=MAX_CONNECTIONS)
    except (OSError, UnicodeError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CrowdUIError(f"Port {port} is in use. Stop what is using it, or choose another (`port`).") from None
        raise CrowdUIError(f"Cannot listen on {host}, port {port}: {error}. Check `host` and `port`.") from None
    # asyncio would not set this on our socket, and each reply would then wait 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def own_url(host: str, listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    name = socket.gethostname() if ipaddress.ip_address(address).is_unspecified else host
    return f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"


def allow_open_files() -> None:
    """Each connection is an open file, and some systems start a process with room for only 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * MAX_CONNECTIONS if hard == resource.RLIM_INFINITY else min(hard, 2 * MAX_CONNECTIONS)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
