"""The part of the Learning view that starts a run."""

from collections.abc import Callable
from typing import Any

from cunning.agent.results import OUTCOME
from cunning.base.errors import CunningError
from cunning.inspector.jobs import Job
from cunning.inspector.result_widgets import job_state
from cunning.inspector.session import Session
from cunning.inspector.team_editor import TeamEditor
from cunning.inspector.trainer import fitness_of, method_for, spreads_of, takes_fitness
from cunning.inspector.widgets.markup import Node, button, h, remark, select
from cunning.inspector.widgets.panel import Panel
from cunning.lab.train.methods import METHODS

_SIZES = (20, 200, 1000, 5000, 20_000)
_SLIDER: dict[str, Any] = {"type": "range", "min": -1, "max": 1, "step": 0.1}


class TrainingForm:
    def __init__(self, session: Session, team_editor: TeamEditor, redraw: Callable[[], None]) -> None:
        self._session, self._panel, version = session, Panel(self, redraw, "training-form"), team_editor.current
        self._measuring: Job[dict[str, float]] = session.start_job(lambda progress: spreads_of(version, progress))
        self._sliders: dict[str, float] = {}
        self._fights = METHODS[method_for(version)].default_fights
        self._sizes = {size: f"{size:,} fights" for size in sorted({*_SIZES, self._fights})}

    def refresh(self) -> None:
        assert self._session.team_editor
        title = h("h2", f"Train {self._session.recording.header.teams[0]}")
        if not takes_fitness(self._session.team_editor.current):
            advice = "A Q-brain learns from its 'reward:' line. To change what it wants, edit that line in Brain."
            self._panel.show(title, remark(advice), self._start())
        elif spreads := self._measuring.result:
            self._panel.show(title, self._fitness(spreads), self._start())
        else:
            self._panel.show(title, job_state(self._measuring))

    def on_slide(self, name: str, share: str) -> None:
        self._sliders[name] = float(share)

    def on_size(self, fights: str) -> None:
        self._fights = int(fights)

    def on_start(self) -> None:
        session, team_editor = self._session, self._session.team_editor
        assert team_editor
        if team_editor.errors:
            raise CunningError("a saved brain has errors; mend them first")
        if unsaved := session.unsaved_names():
            raise CunningError(f"your text in {', '.join(unsaved)} is not saved; save or discard it first")
        version = team_editor.current
        fitness = fitness_of(self._sliders, self._measuring.result or {}) if takes_fitness(version) else OUTCOME
        session.trainer.start(version, session.arguments.map_name, self._fights, fitness, session.arguments.seed)

    def on_stop(self) -> None:
        self._measuring.stop()

    def _fitness(self, spreads: dict[str, float]) -> Node:
        if not self._sliders:
            default = next((name for name in ("outcome", "score") if name in spreads), next(iter(spreads)))
            self._sliders = {name: float(name == default) for name in spreads}
        yield remark("What should it want? Each measure is divided by how much it varies, so notches count alike.")
        for name, share in self._sliders.items():
            slider = h("input", **_SLIDER, value=share, input=("slide", name), aria_label=name)
            value = h("b", f"{share:+.1f}" if share else "0")
            yield h("label.slider", h("span", name), slider, value, classes={"idle": not share})
        yield h("code.formula", fitness_of(self._sliders, spreads) or "nothing", title="As --fitness takes it")

    def _start(self) -> Node:
        trainer = self._session.trainer
        start = button("Start training", "start", css="main", disabled=trainer.is_busy)
        yield h(".spread", select("Fights to train for", self._sizes, self._fights, "size"), start)
        yield remark(f"It goes into {trainer.next_folder}, and changes none of your files.")
