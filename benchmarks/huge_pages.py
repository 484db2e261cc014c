"""Peak memory while 32 huge pages and compression bombs are fetched at once, on loopback. Linux only."""

import gzip
import itertools
import resource
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from loopback import Response, Server

from footnoted.errors import UnreadableError
from footnoted.settings import Settings
from footnoted.sources.web import Web
from footnoted.system import threads

MEGABYTE = b" " * 1_000_000
PACKED = gzip.compress(MEGABYTE)
HOSTS = tuple(f"127.0.0.{number}" for number in range(1, 9))


def respond(request):
    start = b"%PDF-1.7" if "pdf" in request.path else b"<html>"
    bomb = gzip.compress(start) + PACKED * 1000
    if "stacked" in request.path:
        return Response(gzip.compress(bomb), headers={"Content-Encoding": "gzip, gzip"})
    if "bomb" in request.path:
        return Response(bomb, headers={"Content-Encoding": "gzip"})
    if "huge" in request.path:
        return Response(itertools.chain([start], itertools.repeat(MEGABYTE, 200)))
    return Response("", 404)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 // 1_000_000


def main():
    servers = [Server(respond, host) for host in HOSTS]
    web = Web(Settings(allow_host=HOSTS), print, time.sleep)

    def outcome(url):
        try:
            return web.read(url).kind
        except UnreadableError as error:
            return str(error)

    print(f"before: {peak_megabytes()} MB")
    for case in ("huge", "huge-pdf", "bomb", "bomb-pdf", "stacked"):
        began = time.monotonic()
        urls = [f"{server.url}/{case}/{number}" for server in servers for number in range(4)]
        outcomes = dict(Counter(threads.parallel(outcome, urls)))
        print(f"{case}: peak so far {peak_megabytes()} MB, {time.monotonic() - began:.1f} s, {outcomes}")
    web.close()


if __name__ == "__main__":
    main()
