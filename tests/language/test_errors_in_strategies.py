"""Mistakes with numbers, formulas, derived senses, memory, evidence and sequences. Each gives just one error."""

import pytest

MOOD = "memory mood: calm, afraid\nIF mood IS afraid THEN run\n"
RAGE = "memory rage 0\nIF rage > 3 THEN run\n"
REACH = "IF gap < reach THEN hit\nsense gap\n near falling 0 reach\n"
DANGER = "define danger[enemy] = hp[enemy] * 2\n"
STEPS = "ALWAYS s\nsequence s\n"

MISTAKES = [
    (REACH + "number reach 9 WITHIN 1..6", "4:8: reach is 9, which lies outside its bounds 1..6"),
    (REACH + "number reach", "4:13: expected a value"),
    (REACH + "number reach 2 1..6", "4:16: expected WITHIN"),
    (REACH + "number reach = gap * 3", "4:16: a number has one value; for a formula, write 'define reach = ...'"),
    (REACH + "numbr reach 2", "4:1: unknown statement 'numbr'; did you mean 'number'?"),
    (REACH + "number reach 2 WITHIN -1..6", "3:17: learning could make this term's points cross"),
    (REACH + "number reach 1\nALWAYS a WITH raech", "5:15: unknown number 'raech'; did you mean 'reach'?"),
    (REACH + "number reach 1 WITHIN 0..2\nALWAYS a WITH reach", "5:15: a weight must lie in 0..1, and the bounds"),
    (REACH + "number reach 1 WITHIN 0..1\nvariety reach", "5:9: learning cannot tune the variety"),
    (REACH + "number reach 1\nmemory reach 2\nALWAYS SET reach = 1", "5:8: the name 'reach' is already declared"),
    (REACH + "number reach 1\nIF reach THEN a", "5:4: 'reach' is a number; a condition needs a comparison"),
    ("number x 3\nIF distance(self, enemy) > x THEN a[enemy]", "1:8: this hides the sense x, which 'distance' reads"),
    ("define a = b + 1\ndefine b = a + 1\nIF a > b THEN c", "1:8: a cycle: a is defined in terms of itself, through b"),
    ("define hp = hp * 2", "1:8: a cycle: hp is defined in terms of itself; its name hides"),
    ("define d = hp[enemy]", "1:15: d does not know [enemy]; write 'define d[enemy]'"),
    ("define d[enemy] = hp[enemy1]", "1:22: d[enemy] does not know [enemy1]; write [enemy]"),
    ("define d hp\nIF d IS high THEN a", "1:10: expected '='"),
    ("define count[enemy] = 1", "1:8: count[enemy] is always the number of objects"),
    ("defne d = hp > 1\nIF d THEN a\nIF d > 0 THEN b", "1:1: unknown statement 'defne'; did you mean 'define'?"),
    ("let danger = hp * 2", "1:1: write 'define danger = ...'"),
    (DANGER + "IF danger > 1 THEN a", "2:4: danger is defined for enemy, and is read here of self"),
    (DANGER + "ALWAYS b[friend]\nbehavior b\n a IF danger[target] > 1", "4:7: danger is defined for enemy"),
    (DANGER + "IF danger[target] > 1 THEN a[target]", "2:4: danger is defined for enemy, and is read here of target"),
    (DANGER + "ALWAYS b[target]\nbehavior b\n a IF danger[target] > 1", "4:7: danger is defined for enemy"),
    (DANGER + "IF danger[enemy] THEN a[enemy]", "2:4: danger is a number; compare it"),
    (DANGER + "IF danger[enemy] IS high THEN a[enemy]", "2:21: danger has no terms"),
    (DANGER + "define danger = hp > 2\nIF danger THEN a", "1:8: danger[enemy] is a number, but for another class"),
    (MOOD + "WHEN a SET mood = afriad", "3:19: unknown mood label 'afriad'; did you mean 'afraid'?"),
    (MOOD + "WHEN a SET mod = afraid", "3:12: unknown memory 'mod'; did you mean 'mood'?"),
    (MOOD + "WHEN a SET mood = 1", "3:12: mood takes one of its labels: calm, afraid"),
    (MOOD + 'WHEN a SET mood = "calm"', "3:19: a memory holds a number or one of its labels, which needs no quotes"),
    (MOOD + "WHEN a THEN mood = afraid", "3:1: WHEN sets memory"),
    (MOOD + "IF a THEN SET mood = afraid", "3:11: a rule cannot set memory"),
    (MOOD + "IF a THEN mood IS afraid", "3:11: mood is a memory, which a rule cannot set"),
    (MOOD + "IF mood = calm THEN a", "3:11: calm is a term or label; write mood[self] IS calm"),
    (MOOD + "IF mood[enemy] IS calm THEN a[enemy]", "3:4: mood is a memory of the character itself"),
    (MOOD.replace("memory", "memroy") + "ALWAYS SET mood = calm", "1:1: unknown statement 'memroy'"),
    (MOOD.replace(":", "") + "ALWAYS SET mood = calm", "1:13: expected a number to start at, or labels"),
    (RAGE + "WHEN a SET rage += 1", "3:17: write the new value in full, as in SET rage = rage + 1"),
    (RAGE + "WHEN a SET rage = hp < 3", "3:19: put the condition in round brackets"),
    (RAGE + "WHEN a SET rage = true", "3:19: rage holds a number; write 1 or 0"),
    (RAGE + "behavior b\n SET rage = 1\n hit", "4:2: expected the end of the line, found 'SET'; only a WHEN line"),
    ("memory rage 0 WITHIN 0..5", "1:15: learning never tunes a memory"),
    ("ALWAYS hit\nIF a THEN prefer hti", "2:18: there is nothing to prefer: no rule chooses 'hti'; did you mean"),
    ("ALWAYS hit\nIF a[enemy] THEN perfer hit[enemy]", "2:18: unknown word 'perfer'; did you mean 'prefer'?"),
    ("ALWAYS hit\navoid hit IF a", "2:1: this line goes like this: IF shielded[enemy] THEN avoid"),
    (STEPS + " hit UNTL hp > 5", "3:6: expected the end of the line, found 'UNTL'; did you mean 'UNTIL'?"),
    (STEPS + " hit WHILE hp > 5", "3:6: there is no WHILE"),
    (STEPS + " wait 2", "3:7: expected FOR"),
    (STEPS + " wait FOR -1", "3:11: a time in seconds must be 0 or more"),
    (STEPS, "2:10: the sequence 's' has no actions"),
    (STEPS + " hit\nbehavior b\n do s", "5:5: s is a sequence, which only a rule can start"),
    ("behavior b\n hit FOR 2", "2:6: only a step of a 'sequence' can last"),
    ("IF a THEN hit UNTIL b", "1:15: only a step of a 'sequence' can last"),
    ("behavior b\n do c\nbehavior c\n do d\nbehavior d\n do b", "6:5: a cycle: 'do b' leads back to d"),
    ("behavior flee\n do fle", "2:5: unknown behavior 'fle'; did you mean 'flee'?"),
    ("IF a THEN do b\nbehavior b\n hit", "1:11: a rule names its behavior directly"),
    ("IF since(hti) > 2 THEN hit", "1:10: unknown action or behavior 'hti'; did you mean 'hit'?"),
    ("IF since hit > 2 THEN hit", "1:4: since goes like this: since(attack)"),
    ("IF count enemy > 2 THEN a", "1:4: count goes like this: count[enemy] or"),
    ("IF sum hp[enemy] > 2 THEN a", "1:4: sum goes like this: sum enemy (health[enemy])"),
    ("IF distance(self, enemy) IS near THEN a[enemy]", "1:4: only a sense has terms"),
    ("IF abs(a, b) > 2 THEN c", "1:4: abs takes 1 number"),
    ("IF sqr(a) > 2 THEN c", "1:7: unknown function 'sqr'; did you mean 'sqrt'?"),
    ("IF a => 0 THEN c", "1:7: expected a sense, found '>'; write >="),
    ("IF a AND a + 1 > 0 THEN c", "1:10: a, as used at test.brain:1:4, is a flag"),
    ("ALWAYS pay(amount gold / 2)", "1:12: a computed argument needs '='"),
    ("ALWAYS pay(amount = gold[enemy])", "1:26: an argument can read [enemy] only if"),
]


@pytest.mark.parametrize(("text", "told"), MISTAKES, ids=[told[:40] for _, told in MISTAKES])
def test_a_mistake(check, text, told):
    (error,), _ = check(text)
    assert error.startswith(f"test.brain:{told}")


def test_all_of_them_come_in_one_pass(check):
    lines = [
        "number reach 9 WITHIN 1..6",
        "define a = a + 1",
        "memory mood calm, afraid",
        "WHEN (hp < reach SET mood = afraid",
        "WHEN hp < reach SET moood = afraid",
        "IF mood IS afraid THEN prefer nothing",
        "IF since(nothing) > a THEN run",
    ]
    errors, _ = check("\n".join(lines))
    assert [error.split(":")[1] for error in errors] == list("1234567")
