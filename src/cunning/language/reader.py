"""Reads a brain's files into its model: tells statements apart, and follows blocks and includes.

A faulty statement is reported and skipped, so that one pass finds every error.
"""

from collections.abc import Callable
from functools import cache
from itertools import islice
from pathlib import Path

from cunning.base.errors import CunningError, Place, Problems
from cunning.base.files.text import TextFile, find_beside, read_text
from cunning.base.files.versions import require_format
from cunning.base.names import closest, shorten
from cunning.language.checker import check_model
from cunning.language.cursor import Cursor
from cunning.language.expressions import Name
from cunning.language.limits import MAX_INCLUDED_FILES, MAX_OUTPUTS, MAX_REPLACEMENTS, MAX_RULES
from cunning.language.model import Behavior, BrainModel, Include, Output, Sense, Term
from cunning.language.parse_declarations import parse_output_body, parse_reward, parse_sense_body, parse_steering
from cunning.language.parse_q import Q_KEYWORDS, QParser, starts_q_line
from cunning.language.parse_rules import parse_replacement, parse_rule, parse_step
from cunning.language.parse_terms import SHAPES, parse_term_shape
from cunning.language.tokens import statements

Opener = Callable[[Path], TextFile]

_SETTINGS = ("format", "contribution", "commitment", "variety")
_BEFORE_A_NAME = ("sense", "behavior", "behaviour", "always", "otherwise", "reward", "steer", "output", "replace")
_STATEMENT_KEYWORDS = (
    "IF",
    "ALWAYS",
    "OTHERWISE",
    "sense",
    "output",
    "behavior",
    "replace",
    "reward",
    "steer",
    "include",
    "actions",
    "classes",
)
_Q_LINE = "q"
BRAIN_SUFFIXES = (".brain", ".xml", ".fll")
_LOGIC = {"conjunction": ("minimum", "product"), "disjunction": ("maximum", "sum")}


class _StopReading(CunningError):
    """Past a limit or in a newer format: nothing more is read."""


def read_model(file: TextFile, problems: Problems, opener: Opener = read_text) -> BrainModel:
    """The model of all that could be read. It is valid only if `problems` gained no error."""
    reader = _BrainReader(BrainModel(file.path), problems, opener)
    try:
        reader.read(file)
    except _StopReading as stop:
        problems.absorb(stop)
        return BrainModel(file.path)
    if not reader.has_all_files:  # every name that the missing file declares would be an error too
        return BrainModel(file.path)
    reader.model.declared_actions, reader.model.declared_classes = map(
        _merge_lists, (reader.action_lists, reader.class_lists)
    )
    if reader.q_parser:
        reader.q_parser.finish(reader.model, problems)
    check_model(reader.model, problems)
    return reader.model


class _BrainReader:
    def __init__(self, model: BrainModel, problems: Problems, opener: Opener) -> None:
        self.model = model
        self.has_all_files = True
        self.q_parser: QParser | None = None
        self.action_lists: list[dict[str, Name]] = []
        self.class_lists: list[dict[str, Name]] = []
        self._problems = problems
        self._opener = cache(opener)  # many files may include the same one
        self._reading: list[Path] = []
        self._block: Sense | Output | Behavior | None = None
        self._settings: dict[str, Place] = {}

    def read(self, file: TextFile) -> None:
        self._reading.append(file.path.resolve())
        self.model.sources[self._reading[-1]] = file
        empty_behavior: Behavior | None = None
        for tokens in statements(file.text):
            cursor = Cursor(str(file.path), tokens)
            keyword = _statement_keyword(cursor)
            if keyword:
                self._block = None
                self._refuse_empty(empty_behavior)
            try:
                if keyword:
                    self._declare(keyword, cursor, file)
                else:
                    self._add_to_block(cursor)
            except _StopReading:
                raise
            except CunningError as error:
                if self._problems.is_full:
                    raise _StopReading(error.problems) from None
                self._problems.absorb(error)
                empty_behavior = None
            else:
                empty_behavior = self._block if keyword and isinstance(self._block, Behavior) else None
        self._refuse_empty(empty_behavior)
        self._block = None
        self._reading.pop()

    def _refuse_empty(self, behavior: Behavior | None) -> None:
        if behavior:
            name = behavior.name
            self._problems.error(f"the behavior '{name}' has no actions; list them below it, one a line", name.place)

    def _declare(self, keyword: str, cursor: Cursor, file: TextFile) -> None:
        model = self.model
        if keyword in ("if", "always", "otherwise"):
            if len(model.rules) + len(model.output_rules) >= MAX_RULES:
                raise _StopReading(f"the brain is over the limit of {MAX_RULES:,} rules", cursor.place())
            rule = parse_rule(cursor, self._reading[-1])
            (model.output_rules if rule.settings else model.rules).append(rule)
            return
        if keyword == _Q_LINE:
            self.q_parser = self.q_parser or QParser(cursor.place())
            self.q_parser.read(cursor, self._reading[-1])
            return
        cursor.take()
        match keyword:
            case "sense":
                self._sense(cursor)
            case "behavior" | "behaviour":
                self._behavior(cursor)
            case "output":
                self._output(cursor)
            case "replace":
                if len(model.replacements) >= MAX_REPLACEMENTS:
                    raise _StopReading(
                        f"the brain is over the limit of {MAX_REPLACEMENTS} replacements", cursor.place()
                    )
                model.replacements.append(parse_replacement(cursor))
            case "reward":
                model.rewards.append(parse_reward(cursor))
            case "steer":
                model.steering.append(parse_steering(cursor))
            case "include":
                self._include(cursor, file)
            case "actions":
                self.action_lists.append(_parse_name_list(cursor, "an action"))
            case "classes":
                self.class_lists.append(_parse_name_list(cursor, "a class"))
            case _:
                self._setting(keyword, cursor)

    def _sense(self, cursor: Cursor) -> None:
        self._block = sense = Sense(Name("", "", cursor.place()))  # its terms are read even if its name is bad
        sense.name = cursor.name("the sense's name")
        _require_unique("sense", sense.name, self.model.senses.setdefault(sense.name.key, sense).name)
        parse_sense_body(cursor, sense)

    def _output(self, cursor: Cursor) -> None:
        if len(self.model.outputs) >= MAX_OUTPUTS:
            raise _StopReading(f"the brain is over the limit of {MAX_OUTPUTS} outputs", cursor.place())
        self._block = output = Output(Name("", "", cursor.place()))
        output.name = cursor.name("the output's name")
        _require_unique("output", output.name, self.model.outputs.setdefault(output.name.key, output).name)
        parse_output_body(cursor, output)

    def _behavior(self, cursor: Cursor) -> None:
        self._block = behavior = Behavior(Name("", "", cursor.place()))
        behavior.name = name = cursor.name("the behavior's name")
        _require_unique("behavior", name, self.model.behaviors.setdefault(name.key, behavior).name)
        if cursor.peek().kind == "name":
            raise cursor.space_in_name_error(name)
        cursor.accept(":")
        cursor.finish()

    def _setting(self, setting: str, cursor: Cursor) -> None:
        place = cursor.place()
        if setting == "format":
            version = cursor.number("the format")
            try:
                require_format("brain", version, place)
            except CunningError as error:
                raise _StopReading(error.problems) from None
        elif (first := self._settings.setdefault(setting, place)) is not place:
            raise CunningError(f"{setting} is already set at {first}", place)
        elif setting in _LOGIC:
            setattr(self.model, setting, cursor.one_of(_LOGIC[setting]))
        else:
            setattr(self.model, setting, cursor.number(f"the {setting}", 0, 1))
            if setting == "commitment" and cursor.accept("for"):
                self.model.commitment_seconds = cursor.number("a time in seconds", 0)
                cursor.accept("seconds", "second", "s")
        cursor.finish(["for"])

    def _include(self, cursor: Cursor, file: TextFile) -> None:
        token, place = cursor.peek(), cursor.place()
        path = find_beside(file.path.parent, cursor.text("a file's name"))
        cursor.finish()
        if path.suffix.lower() not in BRAIN_SUFFIXES:
            raise CunningError("only .brain, .xml and .fll files can be included", place)
        try:
            included = self._opener(path)
        except CunningError as error:
            self.has_all_files = False
            if any(problem.place and problem.place.line for problem in error.problems):
                raise
            raise CunningError(f"cannot include {error}", place) from None
        resolved = path.resolve()
        if resolved in self._reading:
            raise CunningError(f"{path.name} is already being read; files cannot include each other", place)
        self.model.includes.append(Include(self._reading[-1], (token.start, token.end), resolved))
        if resolved not in self.model.sources:
            if len(self.model.sources) > MAX_INCLUDED_FILES:
                raise _StopReading(f"the brain is over the limit of {MAX_INCLUDED_FILES} included files", place)
            self.read(included)

    def _add_to_block(self, cursor: Cursor) -> None:
        block, first = self._block, cursor.peek()
        if first.kind == "keyword":
            raise CunningError(f"a statement cannot start with {first.text}; a rule starts with IF", cursor.place())
        second = cursor.peek(1)
        if first.kind == "symbol":
            raise cursor.unexpected("a statement")
        if first.key == "else" and second.kind == "name":
            raise CunningError("there is no ELSE; write OTHERWISE for a fallback", cursor.place())
        fits_a_block = second.kind in ("keyword", "end") or second.key in ("(", *SHAPES)
        if not fits_a_block and first.key in Q_KEYWORDS:
            raise CunningError(f"this line goes like this: {Q_KEYWORDS[first.key]}", cursor.place())
        if not fits_a_block and (
            likely := closest(first.text, (*_STATEMENT_KEYWORDS, *_SETTINGS, *Q_KEYWORDS), cutoff=0.75)
        ):
            if likely in ("sense", "behavior") and second.kind == "name":  # read on as meant, or errors would cascade
                self._problems.error(
                    f"unknown statement '{shorten(first.text)}'; did you mean '{likely}'?", cursor.place()
                )
                cursor.take()
                if likely == "sense":
                    self._sense(cursor)
                else:
                    self._behavior(cursor)
                return
            raise CunningError(f"unknown statement '{shorten(first.text)}'; did you mean '{likely}'?", cursor.place())
        if cursor.contains("then"):
            raise cursor.unexpected("IF at the start of a rule", ["IF"])
        if isinstance(block, Behavior):
            block.steps.append(parse_step(cursor))
        elif isinstance(block, Output) or (isinstance(block, Sense) and block.kind == "number"):
            name = cursor.name("a term's name")
            # Stands in until the shape is read, so that rules naming a faulty term give no second error.
            _require_unique("term", name, block.terms.setdefault(name.key, Term(name)).name)
            block.terms[name.key] = parse_term_shape(cursor, name, of_output=isinstance(block, Output))
        else:
            raise CunningError(
                f"'{shorten(first.text)}' starts no statement; a term goes below its 'sense' line, "
                "an action below its 'behavior' line, and a rule starts with IF",
                cursor.place(),
            )


def looks_like_brain(text: str) -> bool:
    """Whether its first statement, if it has any, is one that a brain could start with."""
    return all(_statement_keyword(Cursor("", tokens)) for tokens in islice(statements(text), 1))


def _statement_keyword(cursor: Cursor) -> str | None:
    """The word that opens a statement, or None for a term or an action, which may bear the same name."""
    first, second = cursor.peek().key, cursor.peek(1)
    if first == "if":
        return first
    if starts_q_line(cursor):
        return _Q_LINE
    if second.key in SHAPES and cursor.at_number(2) and not cursor.contains(".."):
        return None
    opens = (
        ((first in _BEFORE_A_NAME or first in _LOGIC) and second.kind == "name")
        or (first in ("sense", "behavior", "behaviour") and second.key not in ("if", "("))
        or (first in _SETTINGS and cursor.at_number(1))
        or (first in ("actions", "classes") and second.key == ":")
        or (first == "include" and second.kind != "end" and second.key not in ("if", "("))
    )
    return first if opens else None


def _parse_name_list(cursor: Cursor, what: str) -> dict[str, Name]:
    cursor.expect(":")
    names = cursor.names(what)
    cursor.finish()
    return {name.key: name for name in names}


def _merge_lists(lists: list[dict[str, Name]]) -> dict[str, Name] | None:
    """A name is spelt as in the first list that has it."""
    return {key: name for names in reversed(lists) for key, name in names.items()} or None


def _require_unique(what: str, name: Name, first: Name) -> None:
    if first is not name:
        raise CunningError(f"the {what} '{name}' is already declared at {first.place}", name.place)
