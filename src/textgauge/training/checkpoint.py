"""A nest of tensors, arrays and plain values as one safetensors file, replaced atomically."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from textgauge.errors import InputError
from textgauge.io.files import replacing
from textgauge.models.runtime import neural


def save(path: Path, state: object) -> None:
    torch, tensors = neural("torch"), dict[str, Any]()

    def packed(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {"array": packed(torch.from_numpy(value.copy()))}
        if torch.is_tensor(value):
            key = str(len(tensors))
            tensors[key] = value.detach().cpu().clone(memory_format=torch.contiguous_format)
            return {"tensor": key}
        if isinstance(value, Mapping):
            return {"dict": [[packed(key), packed(item)] for key, item in value.items()]}
        if isinstance(value, list | tuple):
            return {"list" if isinstance(value, list) else "tuple": list(map(packed, value))}
        return value.item() if isinstance(value, np.generic) else value

    text = json.dumps(packed(state))
    metadata = {"state": text, "checksum": _checksum(text, tensors)}
    with replacing(path) as scratch:
        try:
            neural("safetensors.torch").save_file(tensors, scratch, metadata)
        except neural("safetensors").SafetensorError as error:
            raise OSError(str(error)) from error


def load(path: Path) -> Any:
    safetensors = neural("safetensors")
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata, keys = file.metadata() or {}, file.keys()
            tensors = {key: file.get_tensor(key).clone() for key in keys}
        if metadata.get("checksum") != _checksum(metadata.get("state", ""), tensors):
            raise ValueError("its checksum is wrong")
    except (safetensors.SafetensorError, OSError, ValueError) as error:
        raise InputError(
            f"The checkpoint {path} is damaged ({error}). Start again with --restart "
            "(restart=True in Python)."
        ) from error

    def unpacked(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        ((kind, content),) = value.items()
        if kind == "tensor":
            return tensors[content]
        if kind == "array":
            return unpacked(content).numpy()
        if kind == "dict":
            return {unpacked(key): unpacked(item) for key, item in content}
        return (list if kind == "list" else tuple)(map(unpacked, content))

    return unpacked(json.loads(metadata["state"]))


def _checksum(text: str, tensors: Mapping[str, Any]) -> str:
    total, byte = zlib.crc32(text.encode()), neural("torch").uint8
    for key in sorted(tensors):
        if tensors[key].numel():
            total = zlib.crc32(tensors[key].reshape(-1).view(byte).numpy(), total)
    return str(total)
