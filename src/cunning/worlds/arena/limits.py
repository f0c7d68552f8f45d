"""The arena's capacities. A fight's state is one record of fixed size, so each has a bound."""

TICK = 0.1  # seconds; every character may react once in each

MAX_PER_SIDE = 5
MAX_UNITS = 2 * MAX_PER_SIDE
MAX_CLASSES = 16
MAX_FORMS = 4
MAX_RESOURCES = 8
MAX_ABILITIES = 192  # each form of an ability counts
MAX_EFFECTS = 8
MAX_AURAS = 128
MAX_SCHOOLS = 12
MAX_CATEGORIES = 16
MAX_PILLARS = 12  # as many as `mind.motion.ground` holds, which needs Numba and so cannot be asked

# Past these, a new one replaces the one that would end first.
MAX_AURAS_HELD = 32
MAX_TRAPS = 10
