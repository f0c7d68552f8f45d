"""Opening any file that can serve as brain text."""

from pathlib import Path

from cunning.files.text import TextFile, read_text


def is_foreign(path: Path) -> bool:
    return path.suffix.lower() == ".xml"


def open_brain_text(path: Path) -> TextFile:
    file = read_text(path)
    if not is_foreign(path):
        return file
    from cunning.formats.xml_rules import xml_as_brain_text  # the XML parser is slow to import

    return xml_as_brain_text(file)
