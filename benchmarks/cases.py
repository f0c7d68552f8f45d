"""What five cases cost or gain when the squirrel trains against the hoarder.

The cases are decisions of the untrained squirrel, drawn at random. They either pin what it did, or ask for what a
trained squirrel does in that scene, where the two differ. That squirrel stands in for a designer who knows better.
"""

import os
import random
import shutil
import time
from contextlib import chdir, closing
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

os.environ.update(CUNNING_WAIT="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy is imported

from cunning.agent.case_files import with_case
from cunning.agent.decider import Decider
from cunning.agent.loading import read_model
from cunning.agent.recording.recorded_decision import RecordedDecisions
from cunning.lab.correct.capture import Wish, case_from, text_for
from cunning.lab.match.executor import seeding_of
from cunning.lab.match.statistics import mean_interval
from cunning.lab.run.contest import named_contest
from cunning.lab.run.request import Request
from cunning.lab.train.run import train

SQUIRRELS = Path(__file__).resolve().parents[1] / "examples" / "squirrels"
GIVEN = {"team": "squirrel.brain", "against": ("hoarder.brain",), "world": "game.py:fight"}
SEEDS, CASES, FIGHTS, TEACHER_FIGHTS, JUDGE_FIGHTS = range(1, 7), 5, 60, 300, 100
CASES_FILE = Path("squirrel.cases.toml")


def trained(name: str, seed: int, fights: int):
    given = GIVEN | {"seed": seed, "fights": fights, "judge_fights": JUDGE_FIGHTS}
    return train(Request(Path(f"{name}-{seed}"), given, jobs=1))


def possible_cases(teacher: Decider) -> dict[str, list[str]]:
    contest, found = named_contest(Request(Path(), GIVEN)), {"none": [], "pinning": [], "advising": []}
    with closing(contest.worlds[0].matchup(*contest.teams)) as matchup:
        recordings = [matchup.record(seeding_of(0, "match", index)) for index in range(0, 8, 2)]
    for decisions, recording in zip(map(RecordedDecisions, recordings), recordings, strict=True):
        for decision in map(decisions.at_position, range(len(recording.decisions))):
            if decision.snapshot.name == GIVEN["team"] and decision.action:
                found["pinning"].append(text := text_for(decision, Wish(decision.action.name.text), "as it was"))
                if (better := case_from(text).run(teacher)).differences:
                    found["advising"].append(text_for(decision, Wish(better.decision.action), "better"))
    return found


def main() -> None:
    teacher = trained("teacher", 0, TEACHER_FIGHTS)
    print(f"The start wins {teacher.before.value:.0%}, and the teacher {teacher.after.value:.0%}.")
    for kind, texts in possible_cases(Decider.of(read_model(teacher.run.path / GIVEN["team"]), None)).items():
        rates, kept, began = [], 0, time.process_time()
        for seed in SEEDS:
            CASES_FILE.unlink(missing_ok=True)
            if texts:
                CASES_FILE.write_bytes(with_case(CASES_FILE, "\n".join(random.Random(seed).sample(texts, CASES))))
            findings = trained(kind, seed, FIGHTS)
            rates.append(findings.after.value)
            kept += len(findings.cases.kept) if findings.cases else 0
        (low, high), seconds = mean_interval(rates), (time.process_time() - began) / len(SEEDS)
        print(f"{kind}: wins {fmean(rates):.0%} ({low:.0%} to {high:.0%}), {kept} cases kept", end=", ")
        print(f"{seconds:.1f} CPU seconds a run outside the game", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(shutil.copytree(SQUIRRELS, Path(folder, "squirrels"))):
        main()
