"""A run's report, for the page to show. The run may be someone else's, so its HTML is never trusted."""

import re
from base64 import b64encode
from pathlib import Path

from cunning.base.errors import CunningError, Place
from cunning.base.files.text import read_bytes
from cunning.inspector.widgets.markup import Node, h
from cunning.lab.run.folder import PLOTS, REPORT

_MAX_BYTES = 16 << 20  # of the page with its plots
_PLOT = re.compile(rf'(?<=<img src="){PLOTS}/[\w-]+\.png(?=")')


def report_frame(folder: Path) -> Node:
    """An empty `sandbox` gives it an origin of its own, with no scripts, no forms and no cookie."""
    return h("iframe.report", sandbox="", srcdoc=report_with_plots(folder), title="Report")


def report_with_plots(folder: Path) -> str:
    """The frame can fetch nothing, so the plots go into its text."""
    room = _MAX_BYTES

    def read(name: str) -> bytes:
        nonlocal room
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise CunningError("this is a link that leads out of the run's folder", Place(str(folder / name)))
        room -= len(content := read_bytes(folder / name, _MAX_BYTES))
        if room < 0:
            raise CunningError(f"this report is over the limit of {_MAX_BYTES >> 20} MB", Place(str(folder / REPORT)))
        return content

    def inline(found: re.Match[str]) -> str:
        content = read(found[0]) if (folder / found[0]).exists() else b""
        return f"data:image/png;base64,{b64encode(content).decode()}"

    return _PLOT.sub(inline, read(REPORT).decode(errors="replace"))
