"""The C export beside C++ fuzzylite, and how long the largest brain takes to compile in each language."""

import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from fuzzylite_peer import Peer

from cunning.errors import Problems
from cunning.export.exporter import export
from cunning.resolver import find_alone, stock_teams

ROUNDS, SCENES = 7, 4096

# Too many scenes for the branch predictor to learn. The behaviors, which fuzzylite lacks, run too.
DRIVER = """
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include "druid.h"
static druid_thing things[%(scenes)d][4];
static druid_scene scenes[%(scenes)d];
static double upto(double most) { return most * rand() / RAND_MAX; }
int main(void) {
    druid_agent druid;
    double acted = 0;
    druid_init(&druid, 0);
    for (int n = 0; n < %(scenes)d; n++) {
        for (int k = 0; k < 4; k++) {
            druid_thing *thing = &things[n][k];
            thing->health = upto(100), thing->distance = upto(50), thing->damage_taken = upto(6);
            thing->player_type = (druid_player_type_label)(1 + rand() %% 3);
            thing->form = DRUID_FORM_CAT;
        }
        scenes[n].self = things[n][0], scenes[n].enemy = &things[n][1], scenes[n].enemy_count = 3;
    }
    clock_t began = clock();
    for (int n = 0; n < 200 * %(scenes)d; n++) acted += druid_decide(&druid, &scenes[n %% %(scenes)d], n).action != 0;
    printf("%%f %%f", 1e6 * (double)(clock() - began) / CLOCKS_PER_SEC / 200 / %(scenes)d, acted / 200 / %(scenes)d);
}
"""
BIG_MAIN = """#include "big.h"
int decide(big_agent *agent, const big_scene *scene) { return big_decide(agent, scene, 0).action; }
"""


def run(*command, folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    assert "SCRIPT ERROR" not in done.stderr, done.stderr
    return done.stdout


def speed(folder: Path) -> None:
    team = find_alone(str(stock_teams()["arena/expert"] / "druid.brain"), Problems())
    export(team, "c", None, folder)
    (folder / "main.c").write_text(DRIVER % {"scenes": SCENES})
    run("gcc", "-O2", "main.c", "-o", "druid", "-lm", folder=folder)
    peer = Peer(team.brains[0], folder)
    rounds = [(peer.microseconds(), *map(float, run("./druid", folder=folder).split())) for _ in range(ROUNDS)]
    theirs, ours, acted = map(statistics.median, zip(*rounds, strict=True))
    ratios = sorted(one / other for one, other, _ in rounds)
    print(f"the druid against three: fuzzylite {theirs:.3g} us, the C export {ours:.3g} us, acting in {acted:.0%}")
    print(f"theirs over ours: {statistics.median(ratios):.0f} ({ratios[0]:.0f} to {ratios[-1]:.0f}); target: 30")


def size(folder: Path) -> None:
    dice = random.Random(0)
    lines = [f"sense s{n} 0..100\n low falling {n} 60\n high rising 40 {99 - n}" for n in range(20)]
    lines += [f"behavior b{n}\n a{n} IF s{n % 20}[target] > 30\n wait" for n in range(50)]
    for _ in range(5000):
        clauses = (
            f"s{dice.randrange(20)}[{who}] IS {dice.choice(['low', 'high'])}" for who in ("self", "enemy", "enemy")
        )
        lines.append(f"IF {' AND '.join(clauses)} THEN b{dice.randrange(50)}[enemy] WITH {dice.random():.2f}")
    (folder / "big.brain").write_text("\n".join(lines))
    (folder / "big.c").write_text(BIG_MAIN)
    (folder / "load.gd").write_text('extends SceneTree\nfunc _init():\n\tload("big.gd").new()\n\tquit()\n')
    team = find_alone(str(folder / "big.brain"), Problems())
    for language, command in {
        "c": "gcc -O2 -Wall -Wextra -Werror -c big.c",
        "csharp": "mcs -optimize -target:library BigAgent.cs",
        "gdscript": "timeout 200 godot3-server -s load.gd",
    }.items():
        began = time.perf_counter()
        export(team, language, None, folder)
        written = time.perf_counter()
        run(*command.split(), folder=folder)
        print(
            f"5,000 rules in {language}: written in {written - began:.1f} s, compiled in {time.perf_counter() - written:.1f} s"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch))
        size(Path(scratch))
