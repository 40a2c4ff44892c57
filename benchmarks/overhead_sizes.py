"""The sizes of the binary, and of the images that `tests/cluster/run` builds."""

import json
import shutil
import subprocess
import zlib
from pathlib import Path

from page import table

BUILT = "localhost/cloche-{}:test"
IMAGES = {
    "Controller image": BUILT.format("controller"),
    "Browser image": BUILT.format("browser"),
    "Browser image, headed": BUILT.format("headed"),
    "Their base, in each of those": "docker.io/library/debian:bookworm-slim",
}


def image_size(image: str) -> str:
    """Of its unpacked layers."""
    if shutil.which("docker") and (size := output("docker", "image", "inspect", "--format={{.Size}}", image)):
        return megabytes(int(size))
    if shutil.which("buildah") and (facts := output("buildah", "inspect", "--type=image", image)):
        return megabytes(sum(layer["size"] for layer in json.loads(json.loads(facts)["Manifest"])["layers"]))
    return "not built"


def output(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout if done.returncode == 0 else ""


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f}"


def measure(cloche: Path) -> str:
    binary = cloche.read_bytes()
    rows = [["`cloche`", megabytes(len(binary))], ["`cloche`, compressed", megabytes(len(zlib.compress(binary)))]]
    return table(["", "MB"], [*rows, *([name, image_size(image)] for name, image in IMAGES.items())])
