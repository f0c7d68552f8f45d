"""A decision as the manual describes it, from the lines of a brain as they are written."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from twins.plain_truth import View, class_of, is_true

from cunning.language.behaviors import Action, Step
from cunning.language.rules import Rule


class Candidate(NamedTuple):
    rule: Rule
    target: dict
    match: float
    score: float
    view: View  # with its best binding


@dataclass(frozen=True)
class Choice:
    action: Action | None = None
    arguments: dict = field(default_factory=dict)
    through: tuple[str, ...] = ()  # the behaviors that `do` lines led through
    candidate: Candidate | None = None
    first: View | None = None  # with which its sequence began
    stage: int | None = None  # in a sequence
    began: float | None = None  # that stage


class PlainMind:
    """One fight. `seen` gathers the names of what has happened, so that a test can tell what it has covered."""

    def __init__(self, model):
        self.model, self.seen = model, set()
        self.memory = {key: each.labels[0].key if each.labels else each.start for key, each in model.memories.items()}
        self._moments, self._now, self._last = {}, 0.0, Choice()

    def since(self, what):
        return round(self._now - self._moments.get(what, -math.inf), 9)

    def decide(self, scene, now=0.0):
        self._now = now
        self._moments.setdefault("the first decision", now)
        self._update_memory(scene)
        ranking = self.ranking(scene)
        if following := self._continue_sequence(scene):
            choice = self._first_usable(self._urgent(ranking, following.candidate)) or following
            self.seen.add("continued" if choice is following else "broken off")
        else:
            choice = self._first_usable(ranking) or Choice()
        if choice.action:
            rule = choice.candidate.rule
            timed = [choice.action.name.key, _exactly(choice.action), *choice.through]
            timed += [rule.conclusion.name.key] * (rule.conclusion.name.key in self.model.behaviors)
            self._moments |= dict.fromkeys(timed + [rule] * (choice is not following), now)
            self.seen |= {"called"} if choice.through else set()
            self.seen |= {"computed argument"} if choice.action.computed else set()
        self._last = choice
        return choice

    def ranking(self, scene):
        """The candidates, best first."""
        evidence, found = [each for rule in self.model.evidence for each in self._matches(rule, scene)], []
        for candidate in (each for rule in self.model.rules for each in self._matches(rule, scene)):
            rule, match, share = candidate.rule, candidate.match, self.model.contribution
            added = sum(
                each.rule.evidence * each.match * each.rule.weight for each in evidence if _speaks_of(each, candidate)
            )
            score = round(round(match * (1 - share) + match * rule.weight * share, 9) + added, 9)
            if rule.fallback:
                found.append(candidate)
            elif added < 0 and score <= 0:
                self.seen.add("dropped")
            else:
                self.seen.add("preferred" if added > 0 else "avoided" if added < 0 else "no evidence")
                found.append(candidate._replace(score=score))
        return sorted(found, key=lambda candidate: (candidate.rule.fallback, -candidate.score))

    def _matches(self, rule, scene):
        for target in [scene["self"]] if rule.target.is_self else scene.get(rule.target.group.key, []):
            degree, view = View(self, scene, {str(rule.target): target}, True, rule.distinct).best_binding(rule)
            if (match := round(degree, 9)) > 0:
                yield Candidate(rule, target, match, 0.0, view)

    def _update_memory(self, scene):
        for update in self.model.updates:
            degree, view = View(self, scene, {}).best_binding(update)
            values = {each.memory.key: view.number(each.value) for each in update.assignments if is_true(degree)}
            for key, value in values.items():
                labels = self.model.memories[key].labels
                self.seen.add("memory kept" if math.isnan(value) else "label set" if labels else "number set")
                if not math.isnan(value):
                    self.memory[key] = labels[int(value)].key if labels else value

    def _urgent(self, ranking, running):
        for candidate in (each for each in ranking if each.rule.urgent):
            if candidate.rule is running.rule and candidate.target is running.target:
                self.seen.add("urgent for the same")
                return
            yield candidate

    def _first_usable(self, candidates):
        for candidate in candidates:
            if choice := self._try(candidate):
                return replace(choice, candidate=candidate)
        return None

    def _try(self, candidate):
        rule = candidate.rule
        view = View(self, candidate.view.scene, {"target": candidate.target})
        if not self._has_cooled(rule, rule.cooldown, view):
            self.seen.add("rule cooling")
            return None
        if (behavior := self.model.behaviors.get(rule.conclusion.name.key)) is None:
            return self._first_action(
                [Step(rule.conclusion)], replace(view, binding=view.binding | candidate.view.binding)
            )
        return self._enter(behavior, 0, view) if behavior.is_sequence else self._first_action(behavior.lines, view)

    def _has_cooled(self, what, cooldown, view):
        return cooldown is None or self.since(what) >= view.number(cooldown)

    def _line_has_cooled(self, line, view):
        action = line.action
        what = _exactly(action) if action.arguments and not action.computed else action.name.key
        if not (has_cooled := self._has_cooled(what, line.cooldown, view)):
            self.seen.add("behavior cooling" if line.calls else "action cooling")
        return has_cooled

    def _first_action(self, lines, view):
        choice = next(self._usable(lines, view), None)
        for replacement in self.model.replacements if choice else ():
            is_listed = any(_covers(listed, choice.action) for listed in replacement.actions) or not replacement.actions
            is_same = _exactly(replacement.step.action) == _exactly(choice.action)
            if is_listed and not is_same and (instead := next(self._usable([replacement.step], view), None)):
                self.seen.add("replaced")
                return replace(instead, through=choice.through)
        return choice

    def _usable(self, lines, view, through=()):
        for line in lines:
            name = line.action.name.key
            if not (self._line_has_cooled(line, view) and is_true(view.truth(line.precondition))):
                continue
            if line.calls:
                yield from self._usable(self.model.behaviors[name].lines, view, (*through, name))
            elif name not in (*view.scene["self"].get("unusable", ()), *view.binding["target"].get("immune", ())):
                arguments = {key.text: x if isinstance(x, str) else view.number(x) for key, x in line.action.arguments}
                if all(isinstance(value, str) or not math.isnan(value) for value in arguments.values()):
                    yield Choice(line.action, arguments, through)
                else:
                    self.seen.add("argument is no number")

    def _is_over(self, line, began, view):
        if line.duration is not None and not round(self._now - began, 9) < view.number(line.duration):
            self.seen.add("FOR over")
            return True
        if line.until is not None and is_true(view.truth(line.until)):
            self.seen.add("UNTIL over")
            return True
        return False

    def _enter(self, sequence, first, view):
        for stage, line in list(enumerate(sequence.lines))[first:]:
            if not self._is_over(line, self._now, view):
                return self._stage(sequence, stage, self._now, view) if self._line_has_cooled(line, view) else None
            self.seen.add("stage skipped")
        self.seen.add("no stage left")
        return None

    def _stage(self, sequence, stage, began, view):
        choice = self._first_action([replace(sequence.lines[stage], cooldown=None)], view)
        self.seen.add("stage given" if choice else "stage unusable")
        return choice and replace(choice, stage=stage, began=began)

    def _continue_sequence(self, scene):
        last = self._last
        if last.stage is None:
            return None
        rule, before = last.candidate.rule, last.first or last.candidate.view
        binding = {variable: _found_again(thing, before.scene, scene) for variable, thing in before.binding.items()}
        if (target := binding[str(rule.target)]) is None:
            self.seen.add("target gone")
            return None
        sequence, view = self.model.behaviors[rule.conclusion.name.key], View(self, scene, {"target": target})
        line = sequence.lines[last.stage]
        if (line.duration is None and line.until is None) or self._is_over(line, last.began, view):
            choice = self._enter(sequence, last.stage + 1, view)
        else:
            self.seen.add("stage lasts")
            choice = self._stage(sequence, last.stage, last.began, view)
        candidate = last.candidate._replace(target=target, view=View(self, scene, binding))
        return choice and replace(choice, candidate=candidate, first=before)


def _found_again(thing, before, scene):
    if thing is before["self"]:
        return scene["self"]
    return thing and next((other for other in scene[class_of(before, thing)] if other["id"] == thing["id"]), None)


def _exactly(action):
    return action.name.key, frozenset(action.arguments)


def _covers(named, action):
    """Without arguments, a name speaks of the action with any."""
    return _exactly(named) == _exactly(action) if named.arguments else named.name == action.name


def _speaks_of(evidence, candidate):
    return evidence.target is candidate.target and _covers(evidence.rule.conclusion, candidate.rule.conclusion)
