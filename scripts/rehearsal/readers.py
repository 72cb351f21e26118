"""The readers whose files have published checksums, expecting those of the generated files instead."""

from dataclasses import replace

from vidcap.datasets import msvd, youcook2


class OtherChecksums:
    def __init__(self, checksums):
        self.checksums = checksums
        self.extras = self._expected(self.extras)

    def annotations(self, data):
        return self._expected(super().annotations(data))

    def _expected(self, sources):
        return {key: replace(each, sha256=self.checksums.get(each.name)) for key, each in sources.items()}


class YouCook2(OtherChecksums, youcook2.YouCook2):
    pass


class Msvd(OtherChecksums, msvd.Msvd):
    pass
