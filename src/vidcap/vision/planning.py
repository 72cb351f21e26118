"""Which data sets get which features. Imported while Snakemake plans."""

import re
from pathlib import Path
from typing import Any

from vidcap.files import digest
from vidcap.workflow.plan import Plan


class Features:
    def __init__(self, plan: Plan) -> None:
        self.entries = {
            name: entry["features"] for name, entry in plan.settings.items() if plan.has_frames(name)
        }
        self.released = [name for name in self.entries if plan.uses_released_features(name)]
        self.extracted = [name for name in self.entries if name not in self.released]
        self.backbones = {self.backbone(name): entry for name, entry in self.entries.items()}

    def backbone(self, dataset: str) -> str:
        """The name of its weights' folder, which data sets and presets with the same weights share."""
        name, weights = self.entries[dataset]["backbone"], self.entries[dataset].get("weights")
        return re.sub(r"[^\w.-]", "-", name) + (f"-{digest(weights)[:8]}" if weights else "")

    def own_weights(self, backbone: str) -> dict[str, str]:
        weights = self.backbones[backbone].get("weights")
        return {"weights": str(Path(weights).expanduser())} if weights else {}

    def sampling(self, dataset: str) -> dict[str, Any]:
        return {key: self.entries[dataset].get(key) for key in ("frames", "every", "fps", "folder_fps")}

    def description(self, dataset: str) -> str:
        entry = self.entries[dataset]
        return entry["backbone"] + (f" with {Path(entry['weights']).name}" if entry.get("weights") else "")
