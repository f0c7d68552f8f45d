"""Playing many fights at once. Threads will do: a compiled world releases the GIL, and a user's game is a process."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice, starmap

from cunning.kernel.seeds import derive_seed
from cunning.learning.contract import Trial
from cunning.worlds.contract import Draw, Matchup, Result

Progress = Callable[[str, int, int], None]  # the stage, the fights done, and the fights in all

_QUEUED_A_THREAD = 8


def no_progress(stage: str, done: int, total: int) -> None:
    """For a caller that shows none."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads_for(jobs: int | None) -> int:
    return min(jobs or usable_cores(), 4 * usable_cores())


def draw_of(seed: int, purpose: str, index: int) -> Draw:
    """Each purpose has seeds of its own, so no match or judgement meets a fight that training saw."""
    return Draw(derive_seed(seed, purpose, index), swapped=index % 2 == 1)


def play_all(matchup: Matchup, fights: Iterable[tuple[Draw, Trial | None]], jobs: int | None) -> Iterator[Result]:
    """Results come in the order of the fights, whatever `jobs` is."""
    threads = threads_for(jobs)
    pending: deque[Future[list[Result]]] = deque()
    pool, waiting = ThreadPoolExecutor(threads), iter(fights)
    try:
        while task := list(islice(waiting, matchup.fights_a_task)):
            if not pending and len(task) < matchup.fights_a_task:  # all there is, and too little to hand over
                yield from starmap(matchup.play, task)
                return
            pending.append(pool.submit(list, starmap(matchup.play, task)))
            if len(pending) > threads * _QUEUED_A_THREAD:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # a game that hangs ends when its matchup is closed
