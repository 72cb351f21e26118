"""A published model's weights."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from safetensors import safe_open
from torch import Tensor


class WeightsFile(Mapping[str, Tensor]):
    """Reads each tensor when asked. A mapped file would stay in memory beside the layers' copies of it."""

    def __init__(self, path: Path) -> None:
        self.file = safe_open(path, "pt", backend="pread")

    def __getitem__(self, name: str) -> Tensor:
        return self.file.get_tensor(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.file.keys())

    def __len__(self) -> int:
        return len(self.file.keys())
