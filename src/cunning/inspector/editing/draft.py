"""One file's text in the editor: what was typed, and what it began from."""

from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher

from cunning.base.files.text import LINE_END


@dataclass(frozen=True)
class Draft:
    """A file's text as the browser reports it. All its texts have passed through `plain`."""

    key: str  # its file's
    base: str  # the saved text that the typing began from
    typed: str
    sent: tuple[str, ...] = ()  # saves that the browser has asked for, and not yet heard back of
    is_tab_edit: bool = False  # `base` is an edit that was saved in the tab, and not in the file

    def is_unsaved(self, saved: str) -> bool:
        return self.typed != saved and (self.typed != self.base or saved in self.sent)

    def conflicts_with(self, saved: str) -> bool:
        """Whether saving it would destroy a change that was made outside."""
        return saved not in (self.base, self.typed, *self.sent)


def plain(text: str) -> str:
    """With each line end as LF, the only one that the editor knows."""
    return LINE_END.sub("\n", text)


def with_line_ends(typed: str, original: str) -> str:
    """Each line ends as it did in the original, also if it was edited, and a new line as most lines did."""
    old_ends = LINE_END.findall(original)
    counts = Counter(old_ends or ["\n"])
    *lines, last = typed.split("\n")
    ends = [counts.most_common(1)[0][0]] * len(lines)
    if len(counts) > 1:
        for _, i, j, k, m in SequenceMatcher(None, LINE_END.split(original)[:-1], lines).get_opcodes():
            shared = min(j - i, m - k)
            ends[k : k + shared] = old_ends[i : i + shared]
        for at in range(1, len(lines)):
            if (ends[at - 1], lines[at], ends[at]) == ("\r", "", "\n"):  # these would read as one line end
                ends[at] = "\r"
    return "".join(line + end for line, end in zip(lines, ends, strict=True)) + last
