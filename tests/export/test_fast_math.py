"""Unreal compiles with fast maths, under which a compiler may assume that no number is NaN or infinite."""

import subprocess

import pytest

BRAIN = """
output fear 0..1
  high rising 0 1
IF hp < 5 THEN fear IS high
IF min hp[foe] < 50 THEN hit WITH 0.5
ALWAYS rest WITH 0.4
steer away from foe spread 9 strength 2 * fear
"""
GAME = """
#include <stdio.h>
#include <stdlib.h>
#include "npc.h"
int main(int count, char **words) {
    npc_agent npc; npc_scene scene; npc_thing foe; npc_decision decision;
    double bad = atof(words[count - 1]), numbers[NPC_STATE_SIZE];
    int at, size, taken = 0;
    memset(&scene, 0, sizeof scene); memset(&foe, 0, sizeof foe);
    foe.hp = 20; foe.x = 1; scene.self.hp = 50; scene.foe = &foe; scene.foe_count = 1;
    npc_init(&npc, 1);
    npc.learning = NPC_LEARN_FROM_OUTCOMES;
    for (at = 0; at < 4; at++) { npc_decide(&npc, &scene, bad); npc_finish_scored(&npc, at == 2 ? bad : at); }
    size = npc_state(&npc, numbers);
    for (at = 0; at < size; at++) {
        double good = numbers[at];
        numbers[at] = bad;
        taken += npc_restore(&npc, numbers, size);
        numbers[at] = good;
    }
    printf("%d %d ", taken, npc_restore(&npc, numbers, size));
    npc.learning = (npc_learn)0;
    npc_forget(&npc);
    decision = npc_decide(&npc, &scene, 0);
    printf("%s %d %g", decision.name, npc_is_number(decision.outputs.fear), fabs(npc_steer(&npc, &scene).x));
    return 0;
}
"""


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
def test_nan_and_infinity_are_refused_and_an_output_with_no_value_can_be_told(cli, write, program, compiler):
    cli("export", write("npc.brain", BRAIN), "--to", "c")
    subprocess.run([program(compiler), "-O2", "-ffast-math", write("game.c", GAME), "-lm"], check=True)
    for bad in ("nan", "inf"):
        assert subprocess.run(["./a.out", bad], capture_output=True, text=True).stdout == "0 1 hit 0 0"


FORMULAS = """
IF a / b != 1 THEN differ WITH 0.9
IF max(sqrt(a - 1), 1) > 0 THEN larger WITH 0.8
IF a * since(rest) < 1 THEN small WITH 0.7
IF 0 * (a / b) = 0 THEN nothing WITH 0.6
ALWAYS rest WITH 0.1
"""
FORMULAS_GAME = """
#include <stdio.h>
#include "npc.h"
int main(void) {
    static volatile double zero;
    npc_agent npc; npc_scene scene;
    memset(&scene, 0, sizeof scene);
    scene.self.a = zero; scene.self.b = zero;
    npc_init(&npc, 1);
    return puts(npc_decide(&npc, &scene, 0).name) < 0;
}
"""


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
def test_a_formula_that_gives_no_number_still_makes_its_clause_false(cli, write, program, compiler):
    cli("export", write("npc.brain", FORMULAS), "--to", "c")
    subprocess.run([program(compiler), "-O2", "-ffast-math", write("game.c", FORMULAS_GAME), "-lm"], check=True)
    assert subprocess.run(["./a.out"], capture_output=True, text=True).stdout == "rest\n"
