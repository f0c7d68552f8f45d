"""Opening any file that can serve as a brain."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from cunning.base.errors import CunningError, Place, Problems
from cunning.base.files.text import TextFile, read_bytes, read_text
from cunning.language.model import BrainModel
from cunning.language.reader import BRAIN_SUFFIXES, Opener, opens_like_a_brain, read_model

# An XML file holds rules alone, so the senses of the thesis's appendix are declared for it.
_THESIS_SENSES = Path(__file__).with_name("senses.brain")


def is_foreign(path: Path) -> bool:
    """It is read as brain text that differs from its own."""
    return path.suffix.lower() == ".xml" or _is_fll(path)


def is_plain_text(path: Path) -> bool:
    """Its name leaves open whether it is a brain, an FLL engine, an OpenKore config or none of them."""
    suffix = path.suffix.lower()
    is_a_variant = suffix in (".conf", ".cfg") or path.stem.lower().endswith(".txt")
    return suffix == ".txt" or (is_a_variant and suffix not in BRAIN_SUFFIXES and not _is_absent(path))


def is_openkore(path: Path) -> bool:
    """By its content, under any name that is not a brain's: read as a brain, its passwords would be quoted."""
    if path.suffix.lower() in (*BRAIN_SUFFIXES, ".toml") or _is_absent(path):
        return False
    from cunning.language.formats.openkore.recognition import is_config

    text = _rough_text(path)
    return not opens_like_a_brain(text) and is_config(text)


def _is_fll(path: Path) -> bool:
    if not is_plain_text(path):
        return path.suffix.lower() == ".fll"
    from cunning.language.formats.fll import opens_like_an_engine

    return opens_like_an_engine(_rough_text(path))


def _rough_text(path: Path) -> str:
    """Enough to tell its kind, though many configs are in older encodings. Its reader reports what is wrong with it."""
    with suppress(CunningError):
        return read_text(path).text
    with suppress(CunningError):
        return read_bytes(path).decode(errors="replace")
    return ""


def _is_absent(path: Path) -> bool:
    try:
        return not path.is_file()
    except OSError:  # as when its name is too long
        return True


def read_brain(path: Path, problems: Problems, opener: Opener = read_text) -> BrainModel:
    if is_openkore(path):
        from cunning.language.formats.openkore.config import read_config
        from cunning.language.formats.openkore.script import script_of
        from cunning.language.formats.openkore.translation import model_of

        return model_of(script_of(read_config(path).whole()), path)
    file = _open_brain_text(opener, path)
    if is_plain_text(path) and not opens_like_a_brain(file.text):
        raise CunningError(
            "this does not start like a brain or an FLL engine, "
            "and is no OpenKore config, whose lines are settings such as 'follow 1'",
            Place(str(path)),
        )
    if path.suffix.lower() == ".xml":
        file = TextFile(path, f'{file.text}\ninclude "{_THESIS_SENSES.as_posix()}"\n')
    model = read_model(file, problems, partial(_open_brain_text, opener))
    if model.q and not problems.errors and model.table_path.exists():
        from cunning.language.formats.q_tables import read_table  # pydantic is slow to import

        try:
            model.q.table = read_table(model.table_path, model.q)
        except CunningError as error:
            problems.absorb(error)
    return model


def _open_brain_text(opener: Opener, path: Path) -> TextFile:
    file = opener(path)
    if _is_fll(path):
        from cunning.language.formats.fll import fll_as_brain_text

        return fll_as_brain_text(file)
    if path.suffix.lower() != ".xml":
        return file
    from cunning.language.formats.xml_rules import xml_as_brain_text  # the XML parser is slow to import

    return xml_as_brain_text(file)
