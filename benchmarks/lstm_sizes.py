"""The MSVD paper's sizes, for the LSTM's benchmarks."""

from pathlib import Path
from typing import Any

import yaml

DIMENSIONS = 4096  # Of AlexNet's fc7.


def paper_settings(**changes: Any) -> dict[str, Any]:
    entry = yaml.safe_load((Path(__file__).parents[1] / "config.yaml").read_text())["captioners"]["lstm"]
    return {key: value for key, value in entry.items() if key not in ("source", "inputs")} | changes
