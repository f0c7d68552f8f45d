"""Saving a part of an attached game's past as a replay."""

import time

from cunning.agent.recording.fights import note_result
from cunning.agent.recording.file import replay_bytes
from cunning.inspector.attached.excerpt import Excerpt, Reach
from cunning.inspector.attached.game import AttachedGame
from cunning.inspector.attached.past import Past
from cunning.lab.match.executor import Progress

_MAX_RECORDS, _MAX_FIGHTS = 50_000, 500


def replay_around(game: AttachedGame, past: Past, position: int, progress: Progress) -> bytes:
    """With every decision of every agent, as far as a replay can hold them.

    `past` is the tab's. If that is paused, the game has played on since, and may have dropped what the tab shows.
    """
    past = past.continued_by(game.past)
    records, recordings = _around(position, range(past.start, past.stop), _MAX_RECORDS), []
    first, own, last = (past.fight_at(at).number for at in (records[0], position, records[-1]))
    for number in _around(own, range(first, last + 1), _MAX_FIGHTS):
        fight = past.fight_at(past.fight_starts[number - past.first_fight])
        start, stop = max(fight.start, records.start), min(fight.stop, records.stop)
        excerpt = Excerpt(game, past, stop - 1, None, Reach(stop - start, of_selected=0, ahead=0, room=0))
        while not excerpt.is_done:
            progress("Saving decisions", start - records.start + len(excerpt.rows), len(records))
            excerpt.work(time.monotonic() + 0.1)
        header = excerpt.recording.header
        have_finished = len({finish.character for finish in header.finishes}) == len(header.characters)
        if have_finished or stop == fight.stop < past.stop:
            note_result(header)
        if past.last_fight.number > 1:
            header.title = f"Fight {number}"
        if excerpt.rows:  # or else all that is left of it are rewards
            recordings.append(excerpt.recording)
    return replay_bytes(*recordings)


def _around(middle: int, within: range, count: int) -> range:
    start = max(min(middle - count // 2, within.stop - count), within.start)
    return range(start, min(start + count, within.stop))
