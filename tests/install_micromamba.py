"""Installs micromamba from conda-forge, beside what a prefix already holds. Argument: PREFIX"""

# py-rattler is installed only for this one run.
# mypy: disable-error-code="import-not-found"

import asyncio
import sys

import rattler


async def install(prefix: str) -> None:
    records = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, installed_packages=[])


asyncio.run(asyncio.wait_for(install(sys.argv[1]), timeout=900))
