"""A brain with every kind of reason to explain, and scenes for it."""

SKIRMISHER = """\
number reach 2.5 WITHIN 1..6
define danger[enemy] = damage[enemy] / distance(self, enemy)
define cornered = count enemy (distance(self, enemy) < reach) > 1
sense danger
  high rising reach 8
memory mood: calm, afraid
WHEN health < 30 SET mood = afraid
WHEN health > 70 SET mood = calm
IF danger[enemy] IS high THEN hit_and_run[enemy] WITH 0.5
IF health[enemy] < 2 * damage THEN prefer hit_and_run[enemy] WITH 0.3
IF shielded[enemy] THEN avoid hit_and_run[enemy] WITH 0.4
IF mood IS afraid AND cornered THEN escape WITH 0.9 URGENT
ALWAYS rest WITH 0.1
sequence hit_and_run
  hit IF distance(self, target) <= reach
  retreat FOR 1.5
  circle UNTIL reload = 0
behavior escape
  blink EVERY 8
  do bargain IF gold > 0
  run
behavior bargain
  bribe(amount = gold / 2)
"""
ORC = {"id": "orc", "x": 2, "y": 0, "damage": 16, "health": 8, "shielded": False}
IMP = {"id": "imp", "x": 0, "y": 1, "damage": 3.6, "health": 20, "shielded": True}


def skirmish(enemies=(ORC, IMP), **own):
    return {"self": {"x": 0, "y": 0, "health": 80, "damage": 5, "reload": 1, "gold": 100} | own, "enemy": list(enemies)}
