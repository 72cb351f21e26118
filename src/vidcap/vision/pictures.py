"""Reading still images, and cutting any picture to a backbone's input."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from vidcap.download.folders import IMAGE_ENDINGS


class Unreadable(Exception):
    """Why one video or image gives no frames. The others go on."""


@dataclass(frozen=True)
class Crop:
    """timm's evaluation transform, which for torchvision's weights is torchvision's too."""

    height: int = 224
    width: int = 224
    share: float = 0.875  # Of the scaled picture's side.
    mode: str = "center"  # Scale the shorter side; or `squash` both; or the longer, and add a `border`.
    interpolation: str = "bilinear"
    border: tuple[int, ...] = (0, 0, 0)

    def __call__(self, picture: Image.Image) -> np.ndarray:
        width, height = int(self.width / self.share), int(self.height / self.share)
        if self.mode == "border":
            scale = min(width / picture.width, height / picture.height)
            width, height = (max(1, round(side * scale)) for side in picture.size)
        elif self.mode == "center" and picture.width * height > picture.height * width:
            width = height * picture.width // picture.height
        elif self.mode == "center":
            height = width * picture.height // picture.width
        left, top = (max(0, round(spare / 2)) for spare in (width - self.width, height - self.height))
        size = min(width, self.width), min(height, self.height)
        across, down = picture.width / width, picture.height / height
        right, bottom = (left + size[0]) * across, (top + size[1]) * down
        # Scaling only the part that is kept gives the same pixels in half the time.
        box = (left * across, top * down, min(right, picture.width), min(bottom, picture.height))
        kept = picture.resize(size, Image.Resampling[self.interpolation.upper()], box)
        if size == (self.width, self.height):
            return np.asarray(kept)
        canvas = Image.new("RGB", (self.width, self.height), tuple(self.border))
        canvas.paste(kept, ((self.width - size[0]) // 2, (self.height - size[1]) // 2))
        return np.asarray(canvas)


def is_still(path: Path) -> bool:
    if path.suffix.lower() != ".gif":
        return path.suffix.lower() in IMAGE_ENDINGS
    with Image.open(path) as image:
        return not getattr(image, "is_animated", False)


def read_image(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            upright = ImageOps.exif_transpose(image)
    except (OSError, Image.DecompressionBombError) as error:
        raise Unreadable(f"{path.name} is damaged or is no image ({error})") from None
    if upright.mode.startswith("I;16"):  # Pillow would clip it to white.
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    return upright if upright.mode == "RGB" else upright.convert("RGB")


def frame_files(folder: Path) -> list[Path]:
    """A folder's images, with `2.jpg` before `10.jpg`."""
    files = [
        file for file in folder.iterdir() if file.suffix.lower() in IMAGE_ENDINGS and file.name[0] != "."
    ]
    if not files:
        raise Unreadable("the folder holds no images")
    return sorted(
        files, key=lambda file: (re.sub(r"\d+", lambda run: run[0].zfill(20), file.stem), file.name)
    )
