"""Commands as a user types them: in a POSIX shell, or on Windows in cmd.exe and PowerShell."""

import os
import re
import shlex

_ON_WINDOWS = os.name == "nt"


def quoted(argument: object) -> str:
    """As it must be typed in a command."""
    text = str(argument)
    if not _ON_WINDOWS:
        return shlex.quote(text)
    if re.fullmatch(r"[\w./\\:-]+", text):
        return text
    text = re.sub(r'(\\+)(?="|$)', r"\1\1", text)  # backslashes escape only where a quote follows
    return '"' + text.replace('"', '""') + '"'


def split_words(command: str) -> list[str]:
    """Either kind of quote holds a word together. On Windows, a backslash is part of a path and escapes nothing."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if _ON_WINDOWS:
        words.escape = ""
    return list(words)
