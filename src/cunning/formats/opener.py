"""Opening any file that can serve as a brain."""

from functools import partial
from pathlib import Path

from cunning.errors import CunningError, Problems
from cunning.files.text import TextFile, read_text
from cunning.language.model import BrainModel
from cunning.language.reader import BRAIN_SUFFIXES, Opener, opens_like_a_brain, read_model

# An XML file holds rules alone. The thesis's senses are the arena's, so that is where they are declared.
_THESIS_SENSES = Path(__file__).parent.parent / "worlds" / "arena" / "teams" / "common" / "senses.brain"


def is_foreign(path: Path) -> bool:
    return path.suffix.lower() in (".xml", ".fll")


def is_openkore(path: Path) -> bool:
    """A brain may be called `.txt` too."""
    is_a_variant = path.suffix.lower() in (".conf", ".cfg") or path.stem.lower().endswith(".txt")
    if path.suffix.lower() != ".txt" and (
        path.suffix.lower() in BRAIN_SUFFIXES or not is_a_variant or _is_absent(path)
    ):
        return False
    try:
        return not opens_like_a_brain(read_text(path).text)
    except CunningError:
        return True  # as many configs are in older encodings


def _is_absent(path: Path) -> bool:
    try:
        return not path.is_file()
    except OSError:  # as when its name is too long
        return True


def read_brain(path: Path, problems: Problems, encoding: str | None = None, opener: Opener = read_text) -> BrainModel:
    """`encoding` is for an OpenKore config."""
    if is_openkore(path):
        from cunning.formats.openkore.config import read_config
        from cunning.formats.openkore.script import script_of
        from cunning.formats.openkore.translation import model_of

        return model_of(script_of(read_config(path, encoding).whole()), path)
    file = _open_brain_text(opener, path)
    if path.suffix.lower() == ".xml":
        file = TextFile(path, f'{file.text}\ninclude "{_THESIS_SENSES.as_posix()}"\n')
    model = read_model(file, problems, partial(_open_brain_text, opener))
    if model.q and not problems.errors and model.table_path.exists():
        from cunning.formats.q_tables import read_table  # pydantic is slow to import

        try:
            model.q.table = read_table(model.table_path, model.q)
        except CunningError as error:
            problems.absorb(error)
    return model


def _open_brain_text(opener: Opener, path: Path) -> TextFile:
    file = opener(path)
    if not is_foreign(path):
        return file
    if path.suffix.lower() == ".fll":
        from cunning.formats.fll import fll_as_brain_text

        return fll_as_brain_text(file)
    from cunning.formats.xml_rules import xml_as_brain_text  # the XML parser is slow to import

    return xml_as_brain_text(file)
