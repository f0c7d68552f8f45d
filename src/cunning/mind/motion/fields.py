"""Kernels: the potential fields of the thesis's section 4.2, after Goodrich's Potential Fields Tutorial."""

from cunning.base.kernel.jit import inline

# Stands in for the thesis's infinite repulsion inside the radius, which would not add up with other fields.
OVERWHELMING = 1e6


@inline
def attraction(distance: float, radius: float, spread: float, strength: float) -> float:
    """Figure 4.7: nothing inside the radius, growing across the spread, and level beyond it."""
    return strength * min(max(distance - radius, 0.0), spread)


@inline
def repulsion(distance: float, radius: float, spread: float, strength: float) -> float:
    """Figure 4.8: overwhelming inside the radius, fading across the spread, and nothing beyond it."""
    return strength * (OVERWHELMING if distance < radius else max(spread + radius - distance, 0.0))
