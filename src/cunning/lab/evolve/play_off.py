"""The end of an evolution: what the fights gave no evidence on is put back as it was before the generations."""

import math
from collections.abc import Sequence

from cunning.agent.team import Team
from cunning.lab.evolve.comparison import is_ahead
from cunning.lab.evolve.evaluate import CandidateResult, Evaluator
from cunning.lab.evolve.genes import Genes
from cunning.lab.evolve.genome import Genome
from cunning.lab.evolve.opposition import Opposition
from cunning.lab.evolve.support import Support
from cunning.lab.evolve.undoing import Undoing

# Each finalist keeps the changes that have this support, in standard errors, or this size, in typical steps.
_STRICT, _USUAL, _LOOSE = (2.0, math.inf), (1.0, math.inf), (0.0, 1.0)
_MIN_FIGHTS = 4  # for a finalist
_FOR_ALL_FINALISTS = 100  # fights; fewer can only tell the usual one from the start
_FOR_UNDOING, _MAX_UNDOING = 0.4, 32  # a share of the fights; and the fights that show a change to do nothing


class PlayOff:
    def __init__(self, evaluator: Evaluator, opposition: Opposition, fights: int) -> None:
        self._evaluator, self._opposition, self._limit = evaluator, opposition, evaluator.fights + fights

    def best(self, start: Team, genome: Genome, genes: Genes, support: Support | None, is_tuned: bool) -> Genes | None:
        """None for the start. The favourite wins unless another is ahead, or is as good with fewer changes.

        That is the usual finalist, or a start that the first stage has tuned.
        """
        idle = genome.in_play.never_chosen(support.chosen) if support else set()
        fights = int(self._left * (1 - _FOR_UNDOING * bool(genome.in_play.uncounted() or genome.team is not start)))
        levels = (_STRICT, _USUAL, _LOOSE) if fights >= _FOR_ALL_FINALISTS else (_USUAL,)
        plans = {level: _supported(genome, genes, support, *level) for level in levels}
        reached = genome.in_play.reached(idle)
        texts = {level: genome.texts(plan, reached) for level, plan in plans.items()}
        distinct = [level for level in levels if level == _USUAL or texts[level] != texts[_USUAL]]
        each = fights // (1 + len(distinct))
        if each < _MIN_FIGHTS or (genome.team is start and not any(texts.values())):
            return plans[_USUAL]
        teams = [start, *(genome.express(plans[level], reached) for level in distinct)]
        all_played = self._evaluator.play(teams, self._opposition.of_all("play-off", each))
        best = _best(all_played, 0 if is_tuned else 1 + distinct.index(_USUAL))
        return plans[distinct[best - 1]] if best else None

    def texts(self, genome: Genome, genes: Genes, support: Support | None) -> dict[str, str]:
        """Where no count shows whether a statement came into play, its changes stay if undoing them changes a fight."""
        reached, idle = genome.in_play.reached, genome.in_play.never_chosen(support.chosen) if support else set()
        texts, uncounted = genome.texts(genes, reached(idle)), genome.in_play.uncounted()
        if genome.texts(genes, reached({*idle, *uncounted})) == texts:
            return texts
        undoing = self._undoing(genome.express(genes, reached(idle)))
        for done, statement in enumerate(uncounted):
            undone = genome.texts(genes, fewer := reached(idle | {statement}))
            if undone == texts or undoing.fights_alike(genome.express(genes, fewer), len(uncounted) - done):
                idle, texts = idle | {statement}, undone
        return texts

    def plays_alike(self, team: Team, other: Team, waiting: int) -> bool:
        return self._undoing(team).fights_alike(other, waiting) >= _MAX_UNDOING // 2

    def _undoing(self, team: Team) -> Undoing:
        return Undoing(self._evaluator, team, self._opposition.of_all("undoing", _MAX_UNDOING), self._left)

    @property
    def _left(self) -> int:
        return max(self._limit - self._evaluator.fights, 0)


def _supported(genome: Genome, genes: Genes, support: Support | None, errors: float, size: float) -> Genes:
    """A run from before format 4 has recorded no support, so there only the size tells."""
    offsets = genome.offsets(genes).items()
    if support is None:
        return genome.put_back(genes, [key for key, offset in offsets if abs(offset) < errors / 4])
    return genome.put_back(genes, [key for key, by in offsets if support.of(key, by) <= errors and abs(by) < size])


def _best(all_played: Sequence[CandidateResult], favourite: int) -> int:
    def replaces(at: int) -> bool:
        is_alike = all_played[at].signals == all_played[favourite].signals
        return at <= favourite if is_alike else is_ahead(all_played[at], all_played[favourite], errors=0.5)

    return max(filter(replaces, range(len(all_played))), key=lambda at: math.fsum(all_played[at].signals))
