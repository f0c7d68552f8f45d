"""The arena's capacities. A fight's state is one record of fixed size, so each has a bound."""

TICK = 0.1  # seconds; every character may react once in each

MOST_A_SIDE = 5
MOST_UNITS = 2 * MOST_A_SIDE
MOST_CLASSES = 16
MOST_FORMS = 4
MOST_RESOURCES = 8
MOST_ABILITIES = 192  # each form of an ability counts
MOST_EFFECTS = 8
MOST_AURAS = 128
MOST_SCHOOLS = 12
MOST_CATEGORIES = 16
MOST_PILLARS = 12  # as many as `motion.ground` holds, which needs Numba and so cannot be asked

# Past these, the one that would end first makes way.
MOST_AURAS_HELD = 32
MOST_TRAPS = 10
