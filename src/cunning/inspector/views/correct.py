"""The view in which the designer says what a character should have done, and makes that last."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from nicegui import ui

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.agent.recording.recording import Recording
from cunning.base.names import fold
from cunning.inspector.decisions.case_book import CaseBook, Subject
from cunning.inspector.decisions.headline import headline
from cunning.inspector.decisions.proposal import Proposal
from cunning.inspector.session import Session
from cunning.inspector.view import DecisionView
from cunning.inspector.widgets.markup import Node, alert, button, h, remark, select
from cunning.lab.correct.capture import Wish, scene_and_state
from cunning.lab.correct.correction import ChangedLine, Correction
from cunning.lab.correct.other_decisions import OtherDecisions
from cunning.lab.correct.reasons import Reason
from cunning.lab.correct.team_cases import BrainCase
from cunning.language.rules import Parameter
from cunning.mind.tables import NONE

_ANYTHING_ELSE = "*"  # which no action is named
_MAX_ACTIONS, _MAX_KINDS, _MAX_CASES, _MAX_CANDIDATES = 100, 4, 200, 300
_FEW_VALUES = 2
_DIM = "No rule now comes to the dim ones. Pick one to see whether a number can change that, or why not."
_SMALLEST = "Size is how far the values move, each as a share of its range."


class CorrectView(DecisionView):
    TITLE, ORDER = "Correct", 25

    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        super().__init__(session, redraw)
        self._book = CaseBook(session)
        self._proposal: Proposal | None = None
        self._subject: Subject | None = None
        self._name = self._done = ""

    def explain(self, decision: RecordedDecision) -> Node:
        self._subject = subject = self._book.subject_of(decision)
        if (proposal := self._proposal) and not (proposal.decision is decision and proposal.subject is subject):
            self._ask(proposal.wish if _is_same(proposal.decision, decision) else None)
        yield headline(self.session, decision)
        yield self._done and h("p.done", self._done, role="status")
        yield decision.is_reproduced and self._question(decision)
        yield self._proposal and self._answer(self._proposal)
        yield self._cases(subject)

    def on_action(self, name: str) -> None:
        self._name = self._done = ""
        if not (name and self.session.playback and (decision := self.session.decision)):
            self._ask(None)
            return
        self.session.playback.go_to(decision.position)
        if name != _ANYTHING_ELSE:
            self._ask(Wish(name))
        elif decision.action:
            target = None if decision.model.rules[decision.rule].target.is_self else decision.row
            self._ask(Wish(decision.action.name.text, target, is_forbidden=True))

    def on_target(self, row: str) -> None:
        if proposal := self._proposal:
            self._ask(Wish(proposal.wish.action, int(row) if row else None, proposal.wish.is_forbidden))

    def on_another(self) -> None:
        if (proposal := self._proposal) and proposal.correction:
            self._ask(proposal.wish, [*proposal.left_alone, *(each for each, _ in proposal.correction.changes)])

    def on_first(self) -> None:
        self._ask(self._proposal.wish if self._proposal else None)

    def on_name(self, name: str) -> None:
        self._name = name

    def on_apply(self) -> None:
        if self._proposal and self._proposal.correction:
            self._done = self._proposal.apply(self._name)
            self._ask(None)

    def on_keep(self) -> None:
        if self._proposal:
            self._done = self._proposal.keep(self._name)
            self._ask(None)

    def on_download(self, with_new: bool) -> None:
        if subject := self._subject:
            new = [self._proposal.case_text(self._name)] if with_new and self._proposal else []
            ui.download.content(self._book.whole_file(subject, *new), subject.path.name)

    def _ask(self, wish: Wish | None, left_alone: Sequence[Parameter] = ()) -> None:
        if self._proposal:
            self._proposal.job.stop()
        self._proposal = None
        if wish and (decision := self.session.decision):
            self._proposal = Proposal(self.session, self._book, decision, wish, left_alone)

    def _question(self, decision: RecordedDecision) -> Node:
        layout, wish = decision.trace.layout, self._proposal and self._proposal.wish
        names = [*decision.snapshot.offered, *map(layout.action_name, layout.actions)]
        actions = sorted({fold(name): name for name in names}.values(), key=fold)
        options = {name: name for name in actions} | ({_ANYTHING_ELSE: "anything else"} if decision.action else {})
        if not wish:
            yield h("h3", "What should it have done?")
            shown = [*actions[:_MAX_ACTIONS], *options.keys() & {_ANYTHING_ELSE}]
            is_slow = self.session.is_playing or decision.trace.candidate_count > _MAX_CANDIDATES
            usable = None if is_slow else {*_usable_actions(decision), _ANYTHING_ELSE}
            css = {key: "" if usable is None or fold(key) in usable else "unlikely" for key in shown}
            yield h(
                ".chips",
                (button(options[key], "action", key, css=css[key]) for key in sorted(shown, key=css.__getitem__)),
            )
            yield any(css.values()) and remark(_DIM)
            return
        targets = {
            str(row): name + (f" ({decision.moves[row]})" if row in decision.moves else "")
            for row, name in decision.names.items()
            if row in _rows_for(decision, wish)
        }
        options |= {_ANYTHING_ELSE: "anything but"} if decision.action else {}
        target = select("Target", {"": "anyone"} | targets, "" if wish.target is None else wish.target, "target")
        yield h(
            ".question",
            "It should have chosen",
            select("Action", {"": "…"} | options, _ANYTHING_ELSE if wish.is_forbidden else wish.action, "action"),
            wish.is_forbidden and h("b", wish.action),
            list(targets.values()) != ["itself"] and [h("span", "on"), target],
        )

    def _answer(self, proposal: Proposal) -> Node:
        if not (correction := proposal.correction):
            yield alert(proposal.job.error) if proposal.job.error else remark("Searching for the smallest change…")
            return
        if correction.reason and proposal.left_alone:
            yield h("p.answer", "No other way was found."), button("Back to the first", "first")
            return
        if correction.reason:
            yield self._reason(correction.reason)
            yield not correction.is_exact and remark("A search of the brain's numbers found no way either.")
        elif correction.changes:
            yield self._change(proposal, correction)
        else:
            yield h("p.answer", f"As it is saved, the brain chooses {proposal.choice} here, so it needs no change.")
            yield proposal.decision.trace.by_chance and remark("In the fight it chose by chance, as it explores.")
        if proposal.subject.brain.variety:
            yield remark("This brain has variety. The case repeats this decision's draw, and other draws may differ.")
        known, why_not = proposal.kept_as, correction.changes and proposal.why_not_applied()
        name = h("input", type="text", value=self._name, placeholder=proposal.default_name, input=["name"])
        yield remark(f"This is the case “{known.name}”.") if known else h("label.case-name", "Case name", name)
        keep = "Keep the case only" if correction.changes else "Keep the case"
        yield h(
            ".chips.actions",
            correction.changes
            and proposal.subject.side is not None
            and button("Apply and keep the case", "apply", css="main", disabled=bool(why_not)),
            not known and button(keep, "keep"),
            not known and proposal.subject.why_no_file and button("Download the case", "download", True),
        )
        notes = [proposal.subject.why_no_file, why_not]
        yield any(notes) and remark(" ".join(note for note in notes if isinstance(note, str)))
        yield (others := proposal.others) and others.altered and _altered(proposal.decision.recording, others)

    def _change(self, proposal: Proposal, correction: Correction) -> Node:
        kept = len(correction.kept)
        keeping = kept and (" The other case still holds." if kept == 1 else f" The {kept} other cases still hold.")
        smallest = "The smallest change" if correction.is_exact else "The smallest change found"
        smallest = "This change of other values" if proposal.left_alone else smallest
        yield h("p.answer", f"{smallest} makes it choose ", h("b", proposal.choice), ".", keeping)
        if len(correction.changes) > _FEW_VALUES:
            yield remark(f"It has to move {len(correction.changes)} values, so a new rule may serve better.")
        for line in correction.lines:
            yield h(".changed-line", h("small", f"{line.path.name}, line {line.number}"), _diff(line))
        another = button("Another way", "another", css="quiet", title="Leave these values, and change others")
        yield h(".spread", remark(_SMALLEST), another)
        if proposal.job.error:
            yield alert(proposal.job.error)
        elif not (others := proposal.others):
            yield h("p.counting", "Deciding the rest of the fight again…")
        else:
            count = f"{len(others.altered):,}" if others.altered else "none"
            if others.compared < others.total:
                count = f"about {round(len(others.altered) * others.total / max(others.compared, 1)):,}"
            where = "in this fight" + ("" if self.session.source.is_complete else " so far")
            if self.session.team_editor and not self.session.fights:  # an attached game is shown in excerpts
                where = "around this moment"
            yield h("p.others", f"It alters {count} of the {others.total:,} other decisions {where}.")

    def _reason(self, reason: Reason) -> Node:
        yield h("p.answer.impossible", reason.sentence)
        yield (self._detail(parameter, why) for parameter, why in reason.details)
        yield (h(".case.fails", h("b", each.name), h("small", _where(each))) for each in reason.cases)

    def _detail(self, parameter: Parameter, why: str) -> Node:
        name, line = parameter.source.name, parameter.place.line
        edit = self.session.team_editor and button("Edit", "edit", name, line, css="quiet")
        text = h("span.rule-text", parameter.title)
        return h(".rule.route.blocked", h(".spread", h("small", f"{name}, line {line}"), edit), text, h("p", why))

    def _cases(self, subject: Subject) -> Node:
        verdicts = sorted(subject.verdicts, key=lambda verdict: bool(verdict[1]))[::-1]  # failing, and then latest
        holding = sum(not why for _, why in verdicts)
        yield h(
            ".spread.cases-title",
            h("h3", f"Cases of {subject.brain.path.name}", verdicts and f": {holding} of {len(verdicts)} hold"),
            self._book.in_tab(subject) and button("Download the cases", "download", False, css="quiet"),
        )
        yield not verdicts and remark("None yet. A case keeps a scene and your answer, for tests and for training.")
        for each, why in verdicts[:_MAX_CASES]:
            verdict, text = h("span.verdict", "fails" if why else "holds"), h("span", each.name, why and remark(why))
            yield h(".case", verdict, text, classes={"fails": why}, title=_where(each))
        yield len(verdicts) > _MAX_CASES and remark(f"And {len(verdicts) - _MAX_CASES:,} more.")


def _altered(recording: Recording, others: OtherDecisions) -> Node:
    """The commonest kinds, each with a way to its first."""
    kinds = [(each.before.partition(" on ")[0], each.after.partition(" on ")[0]) for each in others.altered]
    yield h("h3", "What else it alters", others.compared < others.total and f", in a sample of {others.compared:,}")
    listed = []
    for kind, times in Counter(kinds).most_common(_MAX_KINDS):
        first, what = others.altered[kinds.index(kind)], "another target" if kind[0] == kind[1] else kind[1]
        when = recording.clock_at(min(first.frame, recording.last_frame))
        go = button(when, "go_to", first.position, css="link", title=f"{first.before} → {first.after}")
        listed.append(h("li", f"{times:,} × {kind[0]} → {what}, first at ", go))
    yield h("ul.altered", listed)


def _is_same(one: RecordedDecision, other: RecordedDecision) -> bool:
    """After an edit the fight is played again, and may come to the same scene."""
    return one.character == other.character and scene_and_state(one) == scene_and_state(other)


def _usable_actions(decision: RecordedDecision) -> Iterator[str]:
    """What each candidate would do, if it won."""
    trace = decision.trace
    for each in (*map(trace.candidate, range(trace.candidate_count)), *trace.dropped):
        if (step := trace.attempts.of_rule(each.index, each.row).step) != NONE:
            yield trace.attempts.taken(each.index, each.row, step).action.name.key
    yield from (decision.action.name.key,) if decision.action else ()


def _rows_for(decision: RecordedDecision, wish: Wish) -> set[int]:
    """The objects of each class that a rule with this action can have as its target; or else all."""
    model, probe = decision.model, decision.trace.probe
    rules = (r for r in model.rules if any(s.action.name.key == fold(wish.action) for s in model.behavior_of(r).steps))
    rows = {row for rule in rules for row in probe.rows_of(rule.target)} or set(decision.entities)
    return rows | ({wish.target} if wish.target is not None else set())


def _where(each: BrainCase) -> str:
    name = each.place.file.replace("\\", "/").rpartition("/")[2]
    return f"{name}, line {each.place.line}" if name.endswith(".toml") else "in this tab"


def _diff(line: ChangedLine) -> Node:
    """With the words that differ in bold. An edit replaces a word, or adds some."""
    old, new = line.before.split(), line.after.split()
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()

    def marked(tag: str, sign: str, runs: Iterable[tuple[str, list[str]]]) -> Node:
        return h(tag, sign, ([" ", h("span" if kind == "equal" else "b", " ".join(run))] for kind, run in runs if run))

    removed = marked("del", "-", ((kind, old[start:end]) for kind, start, end, _, _ in blocks))
    return h(".diff", removed, marked("ins", "+", ((kind, new[start:end]) for kind, _, _, start, end in blocks)))
