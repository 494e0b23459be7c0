"""Turn an object in the notebook into something to show: text, a picture, a sound, or Jupyter's own outputs."""

import base64
import hashlib
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import Audio, display
from IPython.utils.capture import capture_output
from PIL import Image, ImageOps

from crowdui.base.errors import CrowdUIError
from crowdui.pages.content import data_address, shown
from crowdui.pages.page import Page
from crowdui.study.items import Item

MAX_SIDE = 1600  # pixels: a larger picture is shrunk, since every byte goes to the browser with the item
MAX_FILE_BYTES = 50_000_000
_LOSSLESS_PIXELS = 512 * 512


@dataclass(frozen=True)
class Content:
    """`parts` are what the worker's card takes, `outputs` are for an Output widget, and `problem` stands for both."""

    parts: Mapping[str, str] = field(default_factory=dict)
    outputs: tuple[dict[str, Any], ...] = ()
    problem: str = ""


def of_item(item: Item, page: Page | None = None, *, swapped: bool = False) -> Content:
    """With its study's `page`, a pair is side by side."""
    return Content(page.show(item, _embedded, swapped) if page else shown(item, _embedded))


def _embedded(path: Path) -> str:
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise CrowdUIError(f"{path} is over {MAX_FILE_BYTES // 10**6} MB. Give its address, or use `crowdui.serve`.")
    return data_address(path)


def of_object(value: Any) -> Content:
    """Text, a PIL image, an array, `Audio` or `(samples, rate)` goes on the card, and Jupyter shows the rest."""
    if isinstance(value, str):
        return Content({"text": value})
    if isinstance(value, tuple) and len(value) == 2 and _is_array(value[0]) and isinstance(value[1], Number):
        samples = np.asarray(value[0], float)
        samples = samples.T if len(samples) > samples.shape[-1] else samples
        value = Audio(samples / (np.abs(samples).max() or 1), rate=value[1], normalize=False)
    if isinstance(value, Audio):
        return Content({"audio_url": value.src_attr()})
    if isinstance(value, Image.Image):
        return Content({"image_url": _picture_address(value)})
    if _is_array(value):
        return Content({"image_url": _picture_address(_picture(np.asarray(value)))})
    return Content(outputs=_captured(lambda: display(value))[0])


def of_call(function: Callable[[Any], Any], value: Any) -> Content:
    """What a display function prints, displays or plots or, if it does none of those, what it returns."""
    outputs, returned = _captured(lambda: function(value))
    if outputs and not (isinstance(returned, Image.Image) or hasattr(returned, "_repr_html_")):
        return Content(outputs=outputs)
    if returned is None:
        raise CrowdUIError("The display function showed nothing. Have it display, print, plot or return something.")
    if not outputs:
        return of_object(returned)
    drawn = any("image/png" in output.get("data", {}) for output in outputs)
    return Content(outputs=outputs if drawn else outputs + _captured(lambda: display(returned))[0])


def _captured(show: Callable[[], Any]) -> tuple[tuple[dict[str, Any], ...], Any]:
    with capture_output(stderr=False) as captured:
        try:
            returned = show()
        finally:
            # The inline backend draws figures only when a cell ends, and a key press is no cell.
            if inline := sys.modules.get("matplotlib_inline.backend_inline"):
                inline.flush_figures()
    printed = [{"output_type": "stream", "name": "stdout", "text": captured.stdout}] if captured.stdout else []
    displayed = [
        {
            "output_type": "display_data",
            "data": {kind: _base64(data) if isinstance(data, bytes) else data for kind, data in output.data.items()},
            "metadata": output.metadata,
        }
        for output in captured.outputs
    ]
    return (*printed, *displayed), returned


def _is_array(value: Any) -> bool:
    return hasattr(value, "__array__") and not isinstance(value, pd.Series | pd.DataFrame | np.generic)


def _picture(pixels: Any) -> Image.Image:
    """Bytes and numbers from 0 to 1 are taken as they are. Any other range is stretched from black to white."""
    if pixels.ndim == 3 and pixels.shape[2] not in (1, 3, 4) and len(pixels) in (1, 3, 4):
        pixels = np.moveaxis(pixels, 0, 2)
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,), (4,)) or pixels.dtype.kind not in "biuf":
        raise CrowdUIError(
            f"An array of shape {pixels.shape} is not a picture. Reshape it to (height, width) or (height, width, 3), "
            "give a sound as (samples, rate), or give a display function."
        )
    if pixels.dtype != np.uint8:
        pixels = np.nan_to_num(pixels.astype(float), posinf=0, neginf=0)
        low, high = pixels.min(), pixels.max()
        if low >= 0 and (high <= 1 or (high <= 255 and pixels.ndim == 3 and pixels.shape[2] > 1)):
            low, high = 0, 1 if high <= 1 else 255
        pixels = np.rint(255 * (pixels - low) / (high - low or 1)).astype(np.uint8)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)


def _picture_address(image: Image.Image) -> str:
    if image.mode[0] in "IF":  # more than eight bits, which a conversion would clip
        image = _picture(np.asarray(image))
    image = (ImageOps.exif_transpose(image) or image).convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    kind = "png" if image.mode == "RGBA" or image.width * image.height <= _LOSSLESS_PIXELS else "jpeg"
    file = BytesIO()
    image.save(file, kind, compress_level=1, quality=95)
    return f"data:image/{kind};base64,{_base64(file.getvalue())}"


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def digest(value: Any) -> str:
    """The same for the same content in every kernel, so that the store notices when items change places."""
    if isinstance(value, Audio):
        value = value.data or value.url
    if isinstance(value, Mapping | pd.Series):
        value = list(value.items())
    if isinstance(value, list | tuple):
        data = "".join(map(digest, value)).encode()
    elif isinstance(value, bytes):
        data = value
    elif isinstance(value, Image.Image) or (_is_array(value) and np.asarray(value).dtype != object):
        data = np.asarray(value).tobytes()
    else:  # the default repr holds an address in memory
        data = (str(value) if isinstance(value, str | Number | Path) else type(value).__name__).encode()
    return hashlib.sha256(data).hexdigest()
