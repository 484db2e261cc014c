"""LaTeX, read as the HTML that it stands for. A sentence with a command that we do not know is left out."""

import re
import unicodedata
from html import escape

from footnoted.errors import UnreadableError
from footnoted.readers.document import Document, check_length
from footnoted.readers.html.markup import UNREAD_PICTURES, add_blocks, blocks_of, parse
from footnoted.readers.html.tree import UNKNOWN
from footnoted.readers.text import latex_commands as known

MAX_EXPANSIONS = 100_000  # Of tokens, beyond ten for each of the file's own.
LONGEST_HEADER = 2_000  # In tokens.
UNKNOWN_COMMANDS = "sentences with a LaTeX command that is not known"

_OPENS = ("{", "\\begingroup", "\\bgroup")
_CLOSES = ("}", "\\endgroup", "\\egroup")
_OVERLAY = re.compile(r"<[\d+.][\d+.,–-]*>")  # In slides, the steps at which something shows.
_TOKEN = re.compile(
    r"\\begin\{(?P<verbatim>verbatim|lstlisting|minted|comment)\}.*?(?:\\end\{(?P=verbatim)\}|\Z)"
    r"|\\verb\*?(?P<fence>[^\w\s])[^\n]*?(?P=fence)|\\(?:url|href)\{[^{}\n]*\}|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)"
    r"|%[^\n]*(?:\n[ \t]*+(?!\n))?|\\[a-zA-Z@]+\*?|\\.|\n\s*\n|\s+|\$\$?|#\d|-{2,3}|``|''|[a-zA-Z]+|.",
    re.S,
)


def read_latex(text: str) -> Document:
    check_length(len(text))
    document = Document()
    converter = _Converter(text, document)
    blocks = blocks_of(parse(converter.document()))
    document.title = next((block.text for block in blocks if block.element.tag == "h1"), "").replace(
        UNKNOWN, ""
    )
    add_blocks(blocks, document, "")
    document.omissions = [UNKNOWN_COMMANDS if one == UNREAD_PICTURES else one for one in document.omissions]
    return document


class _Converter:
    def __init__(self, text: str, document: Document) -> None:
        tokens = (found[0] for found in _TOKEN.finditer(text))
        # The next token is the last, so that a macro's tokens are put back cheaply.
        self._tokens = [token for token in tokens if not token.startswith(("%", "\\iffalse"))][::-1]
        self._allowance = MAX_EXPANSIONS + 10 * len(self._tokens)
        self._document = document
        self._macros: dict[str, tuple[int, list[str]]] = {}
        self._environments: list[str] = []
        self._notes: list[str] = []
        self._title = ""
        self._in_math = False

    def document(self) -> str:
        html = self._convert().rpartition("<main>")[2].partition("</main>")[0]  # Only definitions precede it.
        html = re.sub(r"<tr><td>\s*(?=<td colspan|</table>)", "<tr>", html)
        html = re.sub(r"<td>\s*(?=<td colspan)", "", html)
        html = re.sub(r"(?<=\w) (?=[.,;] )", "", html)  # Where a citation stood.
        html = html.replace("<p>", "<div></div>")
        return f"<h1>{self._title}</h1><div>{html}</div>{''.join(self._notes)}"

    def _convert(self, floor: int = 0) -> str:
        parts = []
        while len(self._tokens) > floor:
            parts.append(self._next())
        return "".join(parts)

    def _html(self, tokens: list[str]) -> str:
        outer, self._tokens = self._tokens, tokens[::-1]
        html = self._convert()
        self._tokens = outer
        return html

    def _next(self) -> str:
        token = self._tokens.pop()
        if token in _OPENS or token in _CLOSES:
            return ""
        if token.startswith("\\") and len(token) > 1:
            return self._command(token[1:])
        if token in ("$", "$$"):
            self._in_math = not self._in_math
            return ""
        if token in ("^", "_") and self._in_math:
            tag, html = "sup" if token == "^" else "sub", self._html(self._argument())
            return "°" if html == "∘" else f"<{tag}>{html}</{tag}>"
        if token == "&":
            return "<td>" if self._in_table else " "
        if token.count("\n") > 1:
            self._in_math = False
            return " " if self._in_table else "<p>"
        return " " if token.isspace() else known.LIGATURES.get(token, escape(token))

    @property
    def _in_table(self) -> bool:
        return bool(self._environments) and self._environments[-1] in known.TABLES

    def _command(self, name: str) -> str:
        if name.startswith("href{"):
            target = escape(name[5:-1].replace("\\", ""))
            return f'<a href="{target}">{self._html(self._argument())}</a>'
        if name.startswith(("begin{", "verb", "url{")) and not name.isalpha():
            return _verbatim(name)
        name = name.rstrip("*") or name
        if name in self._macros:
            self._expand(*self._macros[name])
            return ""
        if name in ("newcommand", "renewcommand", "providecommand", "def"):
            self._define()
            return ""
        if name in ("begin", "end"):
            environment = "".join(self._argument()).replace("tabular*", "tabularx").rstrip("*")
            return self._begin(environment) if name == "begin" else self._end(environment)
        if name in ("\\", "tabularnewline"):
            self._optional()
            return "<tr><td>" if self._in_table else "<br>"
        if name == "endfirsthead":  # What follows is the header again, for later pages.
            self._skip_to("\\endhead")
            return ""
        if name in ("(", ")", "[", "]"):
            self._in_math = name in "(["
            return " " if name in "[]" else ""
        if name in known.ACCENTS:
            letters = self._html(self._argument()).replace("ı", "i")
            return unicodedata.normalize("NFC", letters[:1] + known.ACCENTS[name] + letters[1:])
        if name in known.SIGNS:
            if name in known.LETTERS and self._tokens[-1:] == [" "]:  # The space only ends the name.
                self._tokens.pop()
            if name in known.WITH_OPTION:
                self._optional()
            return known.SIGNS[name]
        return self._coloured(name) if name in known.COLOURING else self._with_arguments(name)

    def _coloured(self, name: str) -> str:
        """Text in another colour may be one that nobody sees, so it is left out with its sentence."""
        self._optional()
        if self._word() == "black" and name in ("color", "textcolor"):
            return ""
        tokens = self._rest_of_group() if name in ("color", "transparent") else self._argument()
        if not (text := "".join(tokens).strip(" \n{}")):
            return ""
        self._document.leave_out("coloured text")
        return f"<p>{UNKNOWN}<p>" if text.endswith((".", "!", "?")) and not self._in_table else UNKNOWN

    def _rest_of_group(self) -> list[str]:
        """Up to the end of the group, environment or cell, or until the text is black again."""
        tokens, depth = [], 0
        while self._tokens:
            token = self._tokens[-1]
            is_black = token == "\\normalcolor" or self._tokens[-4:] == ["}", "black", "{", "\\color"]
            ends_cell = self._in_table and token in ("&", "\\\\", "\\tabularnewline")
            if not depth and (token in (*_CLOSES, "\\end") or is_black or ends_cell):
                break
            depth += (token in (*_OPENS, "\\begin")) - (token in (*_CLOSES, "\\end"))
            tokens.append(self._tokens.pop())
        return tokens

    def _word(self) -> str:
        return "".join(self._argument()).strip()

    def _with_arguments(self, name: str) -> str:
        option = self._optional()
        if name == "item":
            return f"<li>{self._html(option)} "
        if name == "cmidrule" and self._tokens[-1:] == ["("]:
            self._group("(", ")")
        if name not in known.TEMPLATES or (name == "sqrt" and option):
            while self._tokens[-1:] == ["{"]:
                self._argument()
            return UNKNOWN
        count, template = known.TEMPLATES[name]
        arguments = []
        for at in range(count):
            self._optional()
            tokens = self._argument()
            arguments.append(self._html(tokens) if f"{{{at}}}" in template else "")
        if name in ("frac", "dfrac", "tfrac", "nicefrac", "sqrt"):
            arguments = [part if part.isalnum() else f"({part})" for part in arguments]
        html = template.format(*arguments)
        if name in known.OMISSIONS:
            self._document.leave_out(known.OMISSIONS[name])
        if name == "title":
            self._title = html
        elif name in ("footnote", "thanks"):
            self._notes.append(f"<div><h2>Footnote</h2>{html}</div>")
        else:
            return html
        return ""

    def _begin(self, name: str) -> str:
        self._environments.append(name)
        self._optional()
        for _ in range(known.ENVIRONMENT_ARGUMENTS.get(name, 0)):
            self._argument()
        self._in_math = self._in_math or name in known.FORMULAS
        if name in known.DRAWINGS:
            self._document.leave_out("pictures")
            return "<div hidden>"
        if name == "frame" and self._tokens[-1:] == ["{"]:
            return f"<div><h2>{self._html(self._argument())}</h2>"
        if name in known.TABLES:
            return "<table><tr><td>"
        if name.endswith(("matrix", "array", "cases")):
            return UNKNOWN
        return {"document": "<main>", **dict.fromkeys(known.LISTS, "<ul>")}.get(name, "<div>")

    def _end(self, name: str) -> str:
        del self._environments[-1:]
        self._in_math = self._in_math and name not in known.FORMULAS
        if name.endswith(("matrix", "array", "cases")):
            return UNKNOWN
        ends = {**dict.fromkeys(known.TABLES, "</table>"), **dict.fromkeys(known.LISTS, "</ul>")}
        return "</main>" if name == "document" else ends.get(name, "</div>")

    def _define(self) -> None:
        name = self._word().removeprefix("\\")
        count = "".join(self._optional())
        has_default = bool(self._optional())
        while self._tokens and self._tokens[-1].startswith("#"):
            count = self._tokens.pop()[1:]
        tokens = self._argument()
        if not has_default:
            self._macros[name] = (int(count) if count.isdecimal() else 0, tokens)

    def _expand(self, count: int, tokens: list[str]) -> None:
        arguments = {f"#{number}": self._argument() for number in range(1, min(count, 9) + 1)}
        self._allowance -= 1 + sum(len(arguments.get(token, "1")) for token in tokens)
        if self._allowance < 0:
            raise UnreadableError("too large: its macros expand without end")
        self._tokens += reversed([part for token in tokens for part in arguments.get(token, [token])])

    def _argument(self) -> list[str]:
        while self._tokens and self._tokens[-1].isspace():
            self._tokens.pop()
        if not self._tokens or self._tokens[-1] == "{":
            return self._group("{", "}")
        token = self._tokens.pop()
        if token.isalpha() and len(token) > 1:
            self._tokens.append(token[1:])
            return [token[0]]
        return [token]

    def _skip_to(self, token: str) -> None:
        if token in (ahead := self._tokens[:-LONGEST_HEADER:-1]):
            del self._tokens[-ahead.index(token) - 1 :]

    def _optional(self) -> list[str]:
        if _OVERLAY.match("".join(self._tokens[:-12:-1])) and not self._in_math:
            self._group("<", ">")
        return self._group("[", "]") if self._tokens[-1:] == ["["] else []

    def _group(self, opening: str, closing: str) -> list[str]:
        tokens, depth = [], 0
        while self._tokens:
            tokens.append(token := self._tokens.pop())
            depth += (token == opening) - (token == closing)
            if depth == 0:
                break
        return tokens[1:-1]


def _verbatim(command: str) -> str:
    if command.startswith("begin{comment}"):
        return ""
    if command.startswith("begin"):
        code = command.partition("\n")[2].rpartition("\\end")[0]
        return f"<pre>{escape(code)}</pre>"
    return escape(re.sub(r"^(?:verb\*?|url)", "", command)[1:-1])
