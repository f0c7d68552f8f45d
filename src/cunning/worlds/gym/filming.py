"""An environment's own frames, in a recorded fight.

Rendering may draw random numbers, or change the physics. So the fight is played in the usual environment, and a twin
that renders is given the same seed and actions. It can change nothing, and its faults cost only the frames.
"""

import inspect
import os
import random
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from typing import Any

import numpy as np

from cunning.agent.drawing.canvas import canvas
from cunning.agent.drawing.draw import draw
from cunning.agent.results import is_finite

_MODE = "rgb_array"
_NO_WINDOW = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}


class Twin:
    """It is made for the first recorded fight, and kept for the next."""

    def __init__(self, make_env: Callable[..., Any], options: Mapping[str, Any]) -> None:
        self._make_env, self._options = make_env, options
        self._env: Any = None

    def of(self, env: Any) -> Any:
        """None if the environment has no frames to give."""
        modes = (getattr(env, "metadata", None) or {}).get("render_modes", ())
        if self._env is None and _MODE in modes and getattr(env, "render_mode", None) != "human" and self._takes_mode():
            twin = self._make_env(**{**self._options, "render_mode": _MODE})
            if getattr(twin, "unwrapped", twin) is not getattr(env, "unwrapped", env):
                self._env = twin
        return self._env

    def close(self) -> None:
        twin, self._env = self._env, None
        if twin is not None:
            with suppress(Exception):  # it may have failed halfway through making its screen
                twin.close()

    def _takes_mode(self) -> bool:
        with suppress(ValueError, TypeError):
            return bool(inspect.signature(self._make_env).bind_partial(render_mode=_MODE))
        return False


class Filmed:
    """Stands in for the environment in an episode, and draws its frames."""

    def __init__(self, env: Any, twin: Twin, step_seconds: float) -> None:
        self._env, self._twin = env, twin
        self._is_filming, self._steps, self._seconds_left = True, 0, canvas.render_seconds
        metadata = getattr(env, "metadata", None) or {}
        self._takes_turns = hasattr(env, "agent_iter")
        self._films_rounds = self._takes_turns and metadata.get("is_parallelizable")  # its turns are simultaneous
        self._have_moved: set[Any] = set()
        if is_finite(rate := metadata.get("render_fps", 0)) and rate > 0:
            canvas.usual_speed = float(rate * step_seconds)
        draw.frame(None)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._env, name)

    def reset(self, seed: int) -> Any:
        return self._on_both(lambda env: env.reset(seed=seed))

    def step(self, action: Any) -> Any:
        if self._films_rounds:
            self._have_moved.add(self._env.agent_selection)
        copies = [deepcopy(action) if self._is_filming else action, action]  # an environment may change its action
        return self._on_both(lambda env: env.step(copies.pop()))

    def _on_both(self, call: Callable[[Any], Any]) -> Any:
        if not self._is_filming:
            return call(self._env)
        before = random.getstate(), np.random.get_state()
        returned, began = call(self._env), time.perf_counter()
        try:
            with _apart(before):
                self._follow(call, returned)
        except Exception as error:
            self._twin.close()
            self._stop(f"The environment's own frames are missing: {_cause(error)}")
        self._seconds_left -= time.perf_counter() - began
        if self._is_filming and self._seconds_left <= 0:
            self._stop("The environment's own frames stop early, since it is too slow to render them all.")
        return returned

    def _follow(self, call: Callable[[Any], Any], returned: Any) -> None:
        if (twin := self._twin.of(self._env)) is None:
            self._is_filming = False
            return
        its_own = call(twin)
        if self._films_rounds and self._have_moved and self._env.agents:
            if self._env.agent_selection not in self._have_moved:
                return
            self._have_moved.clear()
        if self._takes_turns:
            returned, its_own = (env.last() if env.agents else () for env in (self._env, twin))
        if not _is_alike(returned[:-1], its_own[:-1]):  # the last is `info`, which may hold anything
            self._stop("The environment's own frames stop early, since it plays differently when it renders.")
        elif self._steps % int(canvas.render_seconds / self._seconds_left) == 0:  # fewer frames as its time runs out
            draw.frame(twin.render())
            canvas.snapshot()  # now, so that encoding it counts too
        else:
            canvas.remark = "The environment is slow to render, so late in the fight a frame stays for several steps."
        self._steps += 1

    def _stop(self, remark: str) -> None:
        self._is_filming, canvas.remark = False, remark
        draw.frame(None)


@contextmanager
def _apart(states: tuple[Any, Any]) -> Iterator[None]:
    """With the global generators in these states, and with no window, sound or warning. All is then put back."""
    own, settings = (random.getstate(), np.random.get_state()), {name: os.environ.get(name) for name in _NO_WINDOW}
    random.setstate(states[0])
    np.random.set_state(states[1])
    os.environ.update(_NO_WINDOW)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        random.setstate(own[0])
        np.random.set_state(own[1])
        for name, value in settings.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _is_alike(one: Any, other: Any) -> bool:
    if isinstance(one, Mapping):
        return one.keys() == other.keys() and all(_is_alike(one[key], other[key]) for key in one)
    if isinstance(one, tuple | list):
        return len(one) == len(other) and all(map(_is_alike, one, other))
    if np.asarray(one).dtype.kind not in "biuf":
        return True
    return np.shape(one) == np.shape(other) and (
        np.array_equal(one, other) or np.allclose(one, other, 1e-2, 1e-2, True)
    )


def _cause(error: Exception) -> str:
    missing = error if isinstance(error, ModuleNotFoundError) else error.__cause__
    if isinstance(missing, ModuleNotFoundError):
        return f"it needs the module '{missing.name}' to render them."
    return f"{type(error).__name__}: {str(error)[:200]}"
