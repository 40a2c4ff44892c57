"""Installs micromamba from conda-forge. Argument: PREFIX"""

# py-rattler is installed only for this one run.
# mypy: disable-error-code="import-not-found"

import asyncio
import os
import sys

import rattler


async def install(prefix: str) -> None:
    records = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix)


asyncio.run(asyncio.wait_for(install(sys.argv[1]), timeout=900))
# Its threads can abort Python while that shuts down.
os._exit(0)
