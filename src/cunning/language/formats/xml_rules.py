"""The XML rule files of Larsen and Thorsteinsson's thesis (figure 6.2), as brain text.

Each rule keeps its line and column, so that errors point into the XML file.
"""

import re
from dataclasses import dataclass, field
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl, Locator

from defusedxml import DefusedXmlException
from defusedxml.sax import make_parser

from cunning.base.errors import CunningError, Place, Problems
from cunning.base.files.text import LINE_END, TextFile
from cunning.base.names import fold, shorten

_WRAPPER = "<file>"  # the figure shows a rule with no root element round it
_PROLOGUE = re.compile(r"<\?xml[^<]*?\?>|<!DOCTYPE[^<>\[]*>", re.IGNORECASE)
_WEIGHT = re.compile(r"[0-9]*[.,]?[0-9]+")  # the thesis prints learned weights with a decimal comma


@dataclass
class _XmlRule:
    line: int
    options: str
    column: int = 1
    pieces: list[str] = field(default_factory=list)


def xml_as_brain_text(file: TextFile) -> TextFile:
    handler = _RuleHandler(str(file.path))
    parser = make_parser()
    parser.setContentHandler(handler)
    handler.setDocumentLocator(parser)  # an expat parser is its own locator
    text = re.sub(r"[^\S\n]", " ", LINE_END.sub("\n", file.text))
    text = _PROLOGUE.sub(lambda found: re.sub(".", " ", found[0]), text)
    try:
        parser.feed(f"{_WRAPPER}{text}</file>")
        parser.close()
    except SAXParseException as error:
        cause = "entity declarations are not read" if "<!ENTITY" in text else error.getMessage()
        cause += "; in a rule, write < as &lt;" if re.search(r"<[\s=\d]", text) else ""
        raise CunningError(f"this is not valid XML: {cause}", handler.place(error)) from None
    except DefusedXmlException:
        raise CunningError("entity declarations are not read", handler.place()) from None
    handler.problems.raise_errors()
    if not handler.rules:
        raise CunningError("there is no <Rule> element in this file", Place(str(file.path), 1, 1))
    lines: list[str] = []
    for rule in handler.rules:
        lines += [""] * (rule.line - 1 - len(lines))
        indent = rule.column - 1 if len(lines) < rule.line else 0  # not where all are on one long line
        lines.append(" " * indent + "".join(rule.pieces).strip().replace("\n", " ") + rule.options)
    return TextFile(file.path, "\n".join(lines) + "\n")


class _RuleHandler(ContentHandler):
    _locator: Locator

    def __init__(self, file: str) -> None:
        super().__init__()
        self.rules: list[_XmlRule] = []
        self.problems = Problems()
        self._file = file
        self._inside = False

    def place(self, error: SAXParseException | None = None) -> Place:
        locator = error or self._locator
        line, column = locator.getLineNumber() or 1, locator.getColumnNumber() or 0
        return Place(self._file, line, max(1, column + 1 - (len(_WRAPPER) if line == 1 else 0)))

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if self._inside:
            self.problems.error(f"a <Rule> holds only the rule's text, not <{shorten(name)}>", self.place())
        elif fold(name) == "rule":
            self._inside = True
            options = "".join(self._option(key, value.strip()) for key, value in sorted(attrs.items(), reverse=True))
            self.rules.append(_XmlRule(self.place().line, options))

    def _option(self, key: str, value: str) -> str:
        if fold(key) == "name":
            return ' AS "{}"'.format(re.sub('["\u201c\u201d\uff02]', "'", " ".join(value.split())))
        if fold(key) != "weight":
            self.problems.unknown("attribute", key, ["Weight", "Name"], self.place())
        elif not _WEIGHT.fullmatch(value) or float(value.replace(",", ".")) > 1:
            self.problems.error(f"a weight must be a number in 0..1, and '{shorten(value)}' is not", self.place())
        return f" WITH {value.replace(',', '.')}"

    def characters(self, content: str) -> None:
        if self._inside and (self.rules[-1].pieces or content.strip()):
            rule = self.rules[-1]
            if not rule.pieces:
                rule.line, rule.column = self.place().line, self.place().column + len(content) - len(content.lstrip())
            rule.pieces.append(content)
        elif content.strip():
            self.problems.error(f"'{shorten(content.strip())}' stands outside any <Rule> element", self.place())

    def endElement(self, name: str) -> None:
        if fold(name) == "rule":
            self._inside = False
            text = "".join(self.rules[-1].pieces).strip()
            if not re.match(r"(?i)if\b", text) or "#" in text:
                self.problems.error("a <Rule> holds one rule, from IF to its target, with no comment", self.place())
