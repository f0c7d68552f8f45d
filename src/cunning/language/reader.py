"""Reads a brain's files into its model: tells statements apart, and follows blocks and includes.

A faulty statement is reported and skipped, so that one pass finds every error.
"""

import math
from collections.abc import Callable
from functools import cache
from pathlib import Path

from cunning.base.errors import CunningError, Place, Problems
from cunning.base.files.text import TextFile, find_beside, read_text
from cunning.base.files.versions import require_format
from cunning.base.names import closest, fold, shorten
from cunning.language import limits
from cunning.language.checker import check_model
from cunning.language.cursor import Cursor, KnownNames
from cunning.language.expressions import Name, Named
from cunning.language.model import Behavior, BrainModel, Define, Include, Output, Sense, Term
from cunning.language.own_names import separate_own_senses
from cunning.language.parse_actions import at_call, parse_replacement, parse_step
from cunning.language.parse_declarations import (
    parse_define_head,
    parse_memory_body,
    parse_number_body,
    parse_output_body,
    parse_reward,
    parse_sense_body,
    parse_steering,
)
from cunning.language.parse_expressions import STEP_OPTIONS, parse_either
from cunning.language.parse_q import Q_KEYWORDS, QParser
from cunning.language.parse_rules import parse_rule, parse_update
from cunning.language.parse_terms import SHAPES, parse_term_shape
from cunning.language.statement_kinds import LOGIC, Q_LINE, SETTINGS, Block, statement_keyword
from cunning.language.tokens import statements

Opener = Callable[[Path], TextFile]

_STATEMENT_KEYWORDS = (
    *("IF", "ALWAYS", "OTHERWISE", "WHEN", "sense", "number", "define", "memory", "output", "behavior", "sequence"),
    *("replace", "reward", "steer", "include", "actions", "classes"),
)
BRAIN_SUFFIXES = (".brain", ".xml", ".fll")


class _StopReading(CunningError):
    """Past a limit or in a newer format: nothing more is read."""


def read_model(file: TextFile, problems: Problems, opener: Opener = read_text) -> BrainModel:
    """The model of all that could be read. It is valid only if `problems` gained no error."""
    opener, known = cache(opener), KnownNames()  # many files may include the same one
    reader = _read_files(file, opener, known)
    if known.came_late:
        reader = _read_files(file, opener, known)
    problems.absorb(CunningError(reader.problems.errors))
    if not reader.is_whole:  # every name that the missing part declares would be an error too
        return BrainModel(file.path)
    reader.model.declared_actions, reader.model.declared_classes = map(
        _merge_lists, (reader.action_lists, reader.class_lists)
    )
    separate_own_senses(reader.model, reader.unread_names)
    if reader.q_parser:
        reader.q_parser.finish(reader.model, problems)
    check_model(reader.model, problems, reader.unread_names)
    return reader.model


def _read_files(file: TextFile, opener: Opener, known: KnownNames) -> "_BrainReader":
    reader = _BrainReader(BrainModel(file.path), opener, known)
    try:
        reader.read(file)
    except _StopReading as stop:
        reader.problems.absorb(stop)
        reader.is_whole = False
    return reader


class _BrainReader:
    def __init__(self, model: BrainModel, opener: Opener, known: KnownNames) -> None:
        self.model = model
        self.problems = Problems()
        self.is_whole = True
        self.unread_names: set[str] = set()  # of faulty defines and memories, whose uses give no second error
        self.q_parser: QParser | None = None
        self.action_lists: list[dict[str, Name]] = []
        self.class_lists: list[dict[str, Name]] = []
        self._opener, self._known = opener, known
        self._own_names: dict[str, tuple[str, Name]] = {}  # each with the word that declared it
        self._reading: list[Path] = []
        self._block: Block = None
        self._settings: dict[str, Place] = {}

    def read(self, file: TextFile) -> None:
        self._reading.append(file.path.resolve())
        self.model.sources[self._reading[-1]] = file
        empty_behavior: Behavior | None = None
        seeks_numbers = False
        for tokens in statements(file.text):
            if seeks_numbers and (tokens[0].key != "number" or len(self._own_names) > limits.MAX_NUMBERS):
                continue
            cursor = Cursor(str(file.path), tokens, self._known)
            keyword = statement_keyword(cursor, self._block)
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
                if self.problems.is_full and not seeks_numbers:
                    self.is_whole = False
                    if "number" not in fold(file.text):
                        raise _StopReading(error.problems) from None
                    seeks_numbers = True  # its errors may be uses of numbers that it has yet to declare
                self.problems.absorb(error)
                empty_behavior = None
            else:
                empty_behavior = self._block if keyword and isinstance(self._block, Behavior) else None
        self._refuse_empty(empty_behavior)
        self._block = None
        self._reading.pop()

    def _refuse_empty(self, behavior: Behavior | None) -> None:
        if behavior:
            name, kind = behavior.name, "sequence" if behavior.is_sequence else "behavior"
            self.problems.error(f"the {kind} '{name}' has no actions; list them below it, one a line", name.place)

    def _declare(self, keyword: str, cursor: Cursor, file: TextFile) -> None:
        model = self.model
        if keyword in ("if", "always", "otherwise"):
            count = len(model.rules) + len(model.output_rules) + len(model.evidence)
            _require_room(count, limits.MAX_RULES, "rules", cursor)
            rule = parse_rule(cursor, self._reading[-1])
            (model.output_rules if rule.settings else model.evidence if rule.evidence else model.rules).append(rule)
            return
        if keyword == "when":
            _require_room(len(model.updates), limits.MAX_UPDATES, "WHEN lines", cursor)
            model.updates.append(parse_update(cursor, self._reading[-1]))
            return
        if keyword == Q_LINE:
            self.q_parser = self.q_parser or QParser(cursor.place())
            self.q_parser.read(cursor, self._reading[-1])
            return
        cursor.take()
        match keyword:
            case "sense":
                self._sense(cursor)
            case "behavior" | "behaviour" | "sequence":
                self._behavior(cursor, keyword == "sequence")
            case "number":
                self._number(cursor)
            case "define":
                self._define(cursor)
            case "memory":
                self._memory(cursor)
            case "output":
                self._output(cursor)
            case "replace":
                _require_room(len(model.replacements), limits.MAX_REPLACEMENTS, "replacements", cursor)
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

    def _own_name(self, cursor: Cursor, keyword: str) -> Name:
        """Only a define may stand twice, for two classes."""
        name = cursor.name(f"a name for the {keyword}")
        first_keyword, first = self._own_names.setdefault(name.key, (keyword, name))
        if not keyword == first_keyword == "define":
            _require_unique("name", name, first)
        return name

    def _number(self, cursor: Cursor) -> None:
        _require_room(len(self.model.numbers), limits.MAX_NUMBERS, "numbers", cursor)
        name = self._own_name(cursor, "number")
        self._known.numbers.setdefault(name.key, Named(name, math.nan, (math.nan, math.nan)))  # passes every check
        cursor.known = KnownNames({key: self._known.numbers[key] for key in self.model.numbers})  # those above it
        number = parse_number_body(cursor, name, self._reading[-1])
        if not number.bounds[0] <= number.value <= number.bounds[1]:
            bounds = f"{number.bounds[0]:g}..{number.bounds[1]:g}"
            raise CunningError(f"{name} is {number.value:g}, which lies outside its bounds {bounds}", name.place)
        self.model.numbers[name.key], self._known.numbers[name.key] = number, Named(name, number.value, number.bounds)

    def _define(self, cursor: Cursor) -> None:
        _require_room(len(self.model.defines), limits.MAX_DEFINES, "derived senses", cursor)
        name = self._own_name(cursor, "define")
        try:
            variable = parse_define_head(cursor, name)
            cursor.expect("=", f"and what {name} stands for")
            define = Define(name, variable, parse_either(cursor))
            cursor.finish(["AND", "OR", "IS"])
        except CunningError:
            self.unread_names.add(name.key)
            raise
        _require_unique("derived sense", name, self.model.defines.setdefault(define.key, define).name)

    def _memory(self, cursor: Cursor) -> None:
        _require_room(len(self.model.memories), limits.MAX_MEMORIES, "memories", cursor)
        name = self._own_name(cursor, "memory")
        try:
            self.model.memories[name.key] = parse_memory_body(cursor, name)
        except CunningError:
            self.unread_names.add(name.key)
            raise

    def _output(self, cursor: Cursor) -> None:
        _require_room(len(self.model.outputs), limits.MAX_OUTPUTS, "outputs", cursor)
        self._block = output = Output(Name("", "", cursor.place()))
        output.name = cursor.name("the output's name")
        _require_unique("output", output.name, self.model.outputs.setdefault(output.name.key, output).name)
        self._known.outputs.add(output.name.key)
        parse_output_body(cursor, output)

    def _behavior(self, cursor: Cursor, is_sequence: bool) -> None:
        self._block = behavior = Behavior(Name("", "", cursor.place()), is_sequence=is_sequence)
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
        elif setting in LOGIC:
            setattr(self.model, setting, cursor.one_of(LOGIC[setting]))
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
            self.is_whole = False
            if any(problem.place and problem.place.line for problem in error.problems):
                raise
            raise CunningError(f"cannot include {error}", place) from None
        resolved = path.resolve()
        if resolved in self._reading:
            raise CunningError(f"{path.name} is already being read; files cannot include each other", place)
        self.model.includes.append(Include(self._reading[-1], (token.start, token.end), resolved))
        if resolved not in self.model.sources:
            if len(self.model.sources) > (limit := limits.MAX_INCLUDED_FILES):
                raise _StopReading(f"the brain is over the limit of {limit} included files", place)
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
        fits_a_block = (
            second.kind in ("keyword", "end") or second.key in ("(", *SHAPES, *STEP_OPTIONS) or at_call(cursor)
        )
        if not fits_a_block and first.key in Q_KEYWORDS:
            raise CunningError(f"this line goes like this: {Q_KEYWORDS[first.key]}", cursor.place())
        if not fits_a_block and (
            likely := closest(first.text, (*_STATEMENT_KEYWORDS, *SETTINGS, *Q_KEYWORDS), cutoff=0.75)
        ):
            if likely in ("sense", "behavior", "sequence") and second.kind == "name":  # or else errors would cascade
                self.problems.error(
                    f"unknown statement '{shorten(first.text)}'; did you mean '{likely}'?", cursor.place()
                )
                cursor.take()
                if likely == "sense":
                    self._sense(cursor)
                else:
                    self._behavior(cursor, likely == "sequence")
                return
            raise CunningError(f"unknown statement '{shorten(first.text)}'; did you mean '{likely}'?", cursor.place())
        if cursor.contains("then"):
            raise cursor.unexpected("IF at the start of a rule", ["IF"])
        if isinstance(block, Behavior):
            block.lines.append(parse_step(cursor, block.is_sequence))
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


def _require_room(count: int, limit: int, what: str, cursor: Cursor) -> None:
    if count >= limit:
        raise _StopReading(f"the brain is over the limit of {limit:,} {what}", cursor.place())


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
