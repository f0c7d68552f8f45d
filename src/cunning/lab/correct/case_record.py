"""How a team's cases fared in a run. It imports little, as a run's history holds it."""

from collections.abc import Sequence
from dataclasses import dataclass

from cunning.base.names import shorten

_MAX_NAMED = 3


@dataclass(frozen=True)
class CaseRecord:
    """Each list has the cases' names."""

    kept: list[str]  # that hold in the learned team
    mended: list[str]  # those of them that failed at the start
    broken: list[str]  # that held at the start only. The learned team is then not handed over
    left_out: list[str]  # that could not be kept

    @property
    def sentence(self) -> str:
        kept, total = len(self.kept), len(self.kept) + len(self.broken) + len(self.left_out)
        sentence = f"The learned team keeps {kept} of {total} case{'s' if total > 1 else ''}"
        sentence += f", including {len(self.mended)} that failed at the start." if self.mended else "."
        if self.broken:
            sentence += f" It breaks {_listed(self.broken)}."
        return f"{sentence} It was not held to {_listed(self.left_out)}." if self.left_out else sentence


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(f"'{shorten(name)}'" for name in names[:_MAX_NAMED]) + more
