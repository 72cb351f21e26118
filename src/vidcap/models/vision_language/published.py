"""The two halves of a published SmolVLM, read one layer at a time, so that only their int8 form is held."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from accelerate import init_empty_weights
from torch import Tensor, nn
from transformers import AutoConfig, SmolVLMForConditionalGeneration
from transformers.utils import logging

from vidcap.errors import VidcapError
from vidcap.models.int8 import Int8Linear, fits_int8
from vidcap.models.weights_file import WeightsFile


class Published:
    def __init__(self, folder: Path) -> None:
        logging.set_verbosity_error()  # The published configuration names a padding token that it lacks.
        self.files = sorted(folder.glob("model*.safetensors"))
        self.config: Any = (folder / "config.json").is_file() and AutoConfig.from_pretrained(folder)
        if not self.files or not self.config or self.config.model_type != "smolvlm":
            raise VidcapError(f"{folder} holds no SmolVLM2. Give `model` one, in safetensors.")

    def part(self, name: str, in_int8: bool, lora: Mapping[str, Tensor] | None = None) -> Any:
        """A frozen submodule, on the CPU. `lora` has PEFT's names within it, and is merged in."""
        file_of = {key: file for file in map(WeightsFile, self.files) for key in file}
        with init_empty_weights():
            whole = SmolVLMForConditionalGeneration(self.config)
        for place, module in [*whole.get_submodule(name).named_modules(prefix=name)]:
            names = {key: f"{place}.{key}" for key, _ in module.named_parameters(recurse=False)}
            own = {key: file_of[full][full].float() for key, full in names.items()}
            within = place.removeprefix(f"{name}.")
            if lora and f"{within}.lora_A.default.weight" in lora:
                own["weight"].addmm_(*(lora[f"{within}.lora_{side}.default.weight"].float() for side in "BA"))
            if in_int8 and isinstance(module, nn.Linear) and fits_int8(own["weight"]):
                whole.set_submodule(place, Int8Linear(own["weight"], own.get("bias")))
            else:
                for key, weight in own.items():
                    setattr(module, key, nn.Parameter(weight, requires_grad=False))
        return whole.get_submodule(name).eval()

    def identity(self) -> list[tuple[str, int, int]]:
        return [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in self.files]
