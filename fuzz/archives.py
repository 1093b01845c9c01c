"""ZIP archives as one string of bytes, in which a fuzzer can change any member."""

import zipfile
from io import BytesIO

_BETWEEN = b"\n\x1e\x1e"


def unpack(archive: bytes, without: tuple[str, ...] = ()) -> bytes:
    with zipfile.ZipFile(BytesIO(archive)) as opened:
        names = [name for name in opened.namelist() if not name.startswith(without)]
        return _BETWEEN.join(name.encode() + b"\n" + opened.read(name) for name in names)


def pack(content: bytes) -> bytes:
    parts = (member.partition(b"\n") for member in content.split(_BETWEEN))
    members = {name[:200].decode("latin-1").replace("\0", ""): body for name, _, body in parts}
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, body in members.items():
            archive.writestr(zipfile.ZipInfo(name or "unnamed"), body)
    return packed.getvalue()
