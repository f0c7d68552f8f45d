"""Installs conda-forge's Windows Python into the folder that is named. It runs on Linux."""

import asyncio
import sys

import rattler


async def install(folder):
    packages = await rattler.solve(["conda-forge"], ["python=3.11"], platforms=["win-64", "noarch"])
    await rattler.install(packages, folder, platform=rattler.Platform("win-64"), show_progress=False)


asyncio.run(install(sys.argv[1]))
