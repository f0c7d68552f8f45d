"""Random brains and scenes."""

from hypothesis import strategies as st

SENSES = """
sense hp 0..100
  low falling 20 60
  mid trapezoid 20 40 40 80
  high trapezoid 60 60 100 100
sense gap
  near triangle 0 0 16
  far rising 8 40
sense role: tank, healer
sense count
  many rising 1 3
"""
ACTIONS = ["hit", "stun", "heal", "wait"]
TERMS = [("hp", "low"), ("hp", "mid"), ("hp", "high"), ("gap", "near"), ("gap", "far"), ("role", "healer")]


def conditions(variables):
    who = st.sampled_from(variables)
    hedges = st.lists(st.sampled_from(["NOT", "very", "somewhat"]), max_size=3).map(" ".join)
    sign = st.sampled_from(["<", "<=", "=", "!=", ">=", ">"])
    clause = st.one_of(
        st.builds(lambda pair, v, h: f"{pair[0]}[{v}] IS {h} {pair[1]}", st.sampled_from(TERMS), who, hedges),
        st.builds("angry[{}]".format, who),
        st.builds("hp[{}] {} {}".format, who, sign, st.sampled_from([0, 40, 100])),
        st.builds("hp[{}] {} gap[{}]".format, who, sign, who),
        st.builds("count[enemy] {} 2".format, sign),
        st.just("count[friend] IS many"),
        st.builds(
            "{} enemy3 (hp[enemy3] {} hp[{}] AND gap[enemy3] IS far)".format, st.sampled_from(["NO", "ANY"]), sign, who
        ),
    )
    return st.recursive(
        clause,
        lambda inner: st.one_of(
            st.builds("NOT ({})".format, inner),
            st.builds("{} AND {}".format, inner, inner),
            st.builds("({} OR {})".format, inner, inner),
        ),
        max_leaves=5,
    )


conclusions = st.sampled_from(["fight", "care", "wait"])
targets = st.sampled_from(["self", "enemy", "enemy1", "friend"])
rules = st.one_of(
    st.builds(
        "IF {} THEN {}[{}] WITH {} {}".format,
        conditions(["self", "enemy", "enemy1", "friend"]),
        conclusions,
        targets,
        st.sampled_from([0, 0.25, 0.5, 1]),
        st.sampled_from(["", "", "DISTINCT"]),
    ),
    st.builds("{} {}[{}]".format, st.sampled_from(["ALWAYS", "OTHERWISE"]), conclusions, targets),
)
steps = st.lists(
    st.builds("{} IF {}".format, st.sampled_from(ACTIONS), conditions(["self", "target"])), min_size=1, max_size=3
).map("\n".join)
brains = st.builds(
    lambda lines, fight, care, c: (
        f"{SENSES}\ncontribution {c}\n{lines}\nbehavior fight\n{fight}\nbehavior care\n{care}"
    ),
    st.lists(rules, min_size=1, max_size=6).map("\n".join),
    steps,
    steps,
    st.sampled_from([0.9, 0, 1]),
)
bars = st.dictionaries(st.sampled_from(ACTIONS), st.just("why not"), max_size=2)
objects = st.fixed_dictionaries(
    {
        "hp": st.sampled_from([-5, 0, 20, 30, 40, 50, 60, 100, 120]) | st.integers(0, 100),
        "gap": st.integers(-1, 45),
        "role": st.sampled_from(["tank", "healer"]),
        "angry": st.booleans(),
        "immune": bars,
        "unusable": bars,
    }
)
scenes = st.fixed_dictionaries(
    {"self": objects, "enemy": st.lists(objects, max_size=3), "friend": st.lists(objects, max_size=2)}
)
