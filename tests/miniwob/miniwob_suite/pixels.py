"""The brightness of a screenshot's pixels."""

import struct
import zlib


def _nearest(left: int, up: int, corner: int) -> int:
    return min((left, up, corner), key=lambda it: abs(left + up - corner - it))


def brightness(png: bytes) -> list[list[int]]:
    """By row, from 0 to 255. It reads only what Chromium writes: 8-bit RGB or RGBA, not interlaced."""
    width, height, _, colour = struct.unpack(">IIBB", png[16:26])
    step, packed, offset = 4 if colour == 6 else 3, b"", 8
    while offset < len(png):
        length, kind = struct.unpack(">I4s", png[offset : offset + 8])
        packed += png[offset + 8 : offset + 8 + length] if kind == b"IDAT" else b""
        offset += length + 12
    data, size = zlib.decompress(packed), width * step + 1
    rows = [[0] * (width + 1)]
    for start in range(0, height * size, size):
        row, above = [0], rows[-1]
        for x, green in enumerate(data[start + 2 : start + size : step]):
            left, up = row[x], above[x + 1]
            row.append((green + (0, left, up, (left + up) // 2, _nearest(left, up, above[x]))[data[start]]) % 256)
        rows.append(row)
    return [row[1:] for row in rows[1:]]
