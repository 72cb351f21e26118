"""Getting files and videos onto this machine."""

CONNECT_SECONDS = 4
STALL_SECONDS = 30
BUSY = (408, 429, 500, 502, 503, 504)  # HTTP statuses that are worth waiting out.
# Settings that change when a file arrives and never what it holds, so they make nothing stale.
PACE = ("videos_an_hour", "waits", "api_quota")
