"""Closes every way off this machine, in each Python process that has this folder on its path.

An attempt to get out, or to listen beyond the loopback address, is stopped and printed, where the tests look for it.
"""

import sys

_LOCAL = {"127.0.0.1", "localhost", "::1"}


def refuse(what):
    print("OUTSIDE REQUEST", what, file=sys.stderr, flush=True)
    raise OSError(f"the tests allow no request to {what}")


def _audit(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto", "socket.bind") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in _LOCAL:
        refuse(host)


sys.addaudithook(_audit)
