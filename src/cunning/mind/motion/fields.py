"""Kernels: the potential fields of the thesis's section 4.2, after Goodrich's Potential Fields Tutorial."""

from cunning.base.kernel.jit import inline

# Stands in for the thesis's infinite repulsion inside the radius, which would not add up with other fields.
MAX_REPULSION = 1e6


@inline
def attraction(distance: float, radius: float, spread: float, strength: float) -> float:
    """Figure 4.7: nothing inside the radius, growing across the spread, and constant beyond it."""
    return strength * min(max(distance - radius, 0.0), spread)


@inline
def repulsion(distance: float, radius: float, spread: float, strength: float) -> float:
    """Figure 4.8: huge inside the radius, fading across the spread, and nothing beyond it."""
    return strength * (MAX_REPULSION if distance < radius else max(spread + radius - distance, 0.0))
