"""What `evolve` reaches with its defaults: python benchmarks/evolution.py arena hunt styles

Runs are kept in runs/benchmark, and a second call goes on with them.
"""

import sys
from itertools import combinations
from statistics import fmean

from teams import cunning

STOCK = ("expert", "scripted", "coordinated", "published", "no-fields", "unweighted", "random")
STARTS = (("unweighted", 1), ("expert", 2), ("scripted", 3))  # with their seeds
STYLES = ("steady", "careful", "reckless", "roamer")


def evolved(name: str, *arguments: object) -> tuple[str, dict]:
    folder = f"runs/benchmark/{name}"
    return folder, cunning("evolve", *arguments, "--out", folder, "--resume")


def win_rate(team: str, opponent: str) -> str:
    result = cunning("match", team, opponent, "--fights", 400)
    return "{:.1%} ({:.0%} to {:.0%})".format(result["win_rate"], *result["interval"])


def score(team: str, ground: str = "orcs") -> float:
    return cunning("match", team, "--map", ground, "--fights", 60)["fitness"]["mean"]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def arena() -> None:
    runs = [evolved(f"{name}-{n}", f"arena/{name}", "--against", "arena/expert", "--seed", n) for name, n in STARTS]
    row("fights", *(result["fights"] for _, result in runs))
    for name in STOCK:
        row(name, *(win_rate(folder, f"arena/{name}") for folder, _ in runs))
    for (one, _), (other, _) in combinations(runs, 2):
        row(f"{one} against {other}", win_rate(one, other))


def hunt() -> None:
    manual = score("hunt/manual")
    row("manual", f"{manual:,.0f}")
    for generations in (15, 50):
        options = ("hunt/untrained", "--generations", generations, "--judge-fights", 1)
        shares = sorted(
            score(evolved(f"hunt-{generations}-{n}", *options, "--seed", n)[0]) / manual for n in range(1, 11)
        )
        row(generations, " ".join(f"{share:.0%}" for share in shares), f"{fmean(shares):.1%}")


def styles() -> None:
    mixed = f"orcs:{','.join(STYLES)}"
    buddy, _ = evolved("styles", "hunt/untrained", "--map", mixed, "--seed", 1)
    grounds = [*(f"orcs:{style}" for style in STYLES), mixed, f"{mixed},told"]
    row("", *grounds)
    for team in ("hunt/manual", *(f"{buddy}/{style}.txt" for style in STYLES), buddy):
        row(team, *(f"{score(team, ground) / 1000:.0f}" for ground in grounds))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("arena", "hunt", "styles"):
        {"arena": arena, "hunt": hunt, "styles": styles}[part]()
