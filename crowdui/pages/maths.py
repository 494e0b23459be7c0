"""Keep TeX as it was typed. Read as Markdown, it would lose backslashes, asterisks and leading minus signs."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

_IN_LINE = re.compile(
    r"""
      \\\( (?: \\[^(] | [^\\`] )+? \\\)
    | \\\[ (?: \\[^[] | [^\\`] )+? \\\]
    | \$\$ [^$`]+ \$\$
    | \$ (?!\s) [^$`\n]+ (?<![\s*]) \$ (?!\d)  # not prices, as in "$5 or **$10**"
    """,
    re.VERBOSE,
)
_ENDS = {"$$": "$$", r"\[": r"\]"}


def maths_as_typed(parser: MarkdownIt) -> None:
    """A plugin. A formula on several lines is shown as a block of code, and any other as text."""
    parser.inline.ruler.before("escape", "maths", _in_line)
    parser.block.ruler.before("fence", "maths", _on_lines, {"alt": ["paragraph"]})


def _in_line(state: StateInline, silent: bool) -> bool:
    if not (found := _IN_LINE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("text", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _on_lines(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    def line(at: int) -> str:
        return state.src[state.bMarks[at] + state.tShift[at] : state.eMarks[at]].rstrip()

    start, rest = line(first)[:2], line(first)[2:]
    if start not in _ENDS or _ENDS[start] in rest:
        return False
    for at in range(first + 1, limit):
        if line(at).endswith(_ENDS[start]):
            if not silent:
                state.push("fence", "code", 0).content = state.getLines(first, at + 1, state.blkIndent, True)
                state.line = at + 1
            return True
        if not line(at) or line(at).startswith(start) or _ENDS[start] in line(at):
            break
    return False
