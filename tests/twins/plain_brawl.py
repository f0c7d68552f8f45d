"""The brawl as its page describes it, in plain Python, on the public API. Damage does not vary."""

from statistics import fmean


def play(rules, teams, healths):
    """`healths` has a list for each team. Returns the outcome, the rounds, and the healths at the end."""
    quiet = 0
    for turn in range(rules.stalemate.most_rounds):
        seen = [
            [{"id": (side, at), "health": health, "round": turn} for at, health in enumerate(team)]
            for side, team in enumerate(healths)
        ]
        standing = [[fighter for fighter in team if fighter["health"] > 0] for team in seen]
        moves, hits = {}, []
        for side, team in enumerate(teams):
            team.coordinate({"friend": seen[side], "enemy": seen[1 - side]}, turn)
            for place, own in enumerate(standing[side]):
                opponent = standing[1 - side][(turn * (rules.pairing == "rotating") - place) % len(standing[1 - side])]
                decision = team[own["id"][1]].decide(
                    {"self": own, "opponent": [opponent], "enemy": seen[1 - side]}, turn
                )
                moves[own["id"]] = move = rules.actions[decision.action]
                victim = decision.target if decision.target in standing[1 - side] else opponent
                hits += [(victim["id"], move.damage)] if move.damage else []
        for (side, at), damage in hits:
            healths[side][at] = max(healths[side][at] - damage * moves[side, at].exposure, 0)
        first, second = map(fmean, healths)
        quiet = 0 if hits else quiet + 1
        if min(first, second) <= rules.defeat_at:
            return (first > rules.defeat_at) - (second > rules.defeat_at), turn + 1, healths
        if quiet >= rules.stalemate.quiet_rounds:
            break
    return (first > second) - (first < second), turn + 1, healths
