"""The one error that users are meant to see."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class VidcapError(Exception):
    """A problem that the user can mend. The message names the file or setting, and the mend."""


PLAIN = (VidcapError, OSError)  # Not bugs, so shown without a traceback.


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with one message and no traceback, unless the fault is a bug."""
    try:
        yield
    except PLAIN as error:
        sys.exit(f"vidcap: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
