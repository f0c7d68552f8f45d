import pytest

from cunning.inspector.editing.marks import marks_of


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("number reach 2 WITHIN 1..6", "number WITHIN"),
        ("define near = count foe (distance(self, foe) < abs(reach)) > 1", "define count distance abs"),
        ("WHEN since(hit) > elapsed() SET mood = calm", "WHEN since elapsed SET"),
        ("IF NO foe (hurt[foe]) THEN prefer hit[self] WITH 0.3 URGENT EVERY 2", "IF NO THEN prefer WITH URGENT EVERY"),
        ("sequence raid\n  do trade IF rich FOR 2\n  wait UNTIL done", "sequence do IF FOR UNTIL"),
        ("IF urgent AND distance[foe] IS very urgent THEN avoid[foe]", "IF AND IS THEN"),
        ("sense until\nbehavior every\n  do\n  min(level 2)", "sense behavior"),
    ],
)
def test_a_word_is_coloured_only_where_it_is_the_language_s(text, keywords):
    assert [text[m.start : m.end] for m in marks_of(text, []) if m.css == "token-keyword"] == keywords.split()
