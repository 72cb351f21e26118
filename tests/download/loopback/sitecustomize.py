"""Points yt-dlp and Google's client at the tests' server, and bars every other host.

On PYTHONPATH it does so in each process that a workflow starts.
"""

import os
import socket

import httplib2
from yt_dlp import YoutubeDL
from yt_dlp.networking import Request


def local(url):
    server = os.environ["TEST_SERVER"]
    return url if url.startswith(server) else f"{server}/{url.partition('://')[2]}"


def redirect(patch):
    urlopen, request, getaddrinfo = YoutubeDL.urlopen, httplib2.Http.request, socket.getaddrinfo

    def local_urlopen(client, asked):
        asked = Request(asked) if isinstance(asked, str) else asked
        asked.url = local(asked.url)
        return urlopen(client, asked)

    def only_loopback(host, *rest, **options):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return getaddrinfo(host, *rest, **options)

    patch(YoutubeDL, "urlopen", local_urlopen)
    patch(
        httplib2.Http, "request", lambda http, uri, *rest, **named: request(http, local(uri), *rest, **named)
    )
    patch(socket, "getaddrinfo", only_loopback)


if __name__ == "sitecustomize":
    redirect(setattr)
