"""Splits source text into statements, by its brackets and without parsing it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

SUFFIXES = {
    "python": ".py",
    "javascript": ".js .mjs .cjs .jsx .ts .mts .cts .tsx",
    "go": ".go",
    "rust": ".rs",
    "c": ".c .h .cc .cpp .cxx .hh .hpp .hxx",
    "java": ".java",
}

QUOTED = r'"(?:\\.|[^"\\\n])*"' + r"|'(?:\\.|[^'\\\n])*'"
STRINGS = {
    "python": r'[rRbBfFuU]{0,2}(?:"""(?:\\.|[^\\])*?"""' + rf"|'''(?:\\.|[^\\])*?'''|{QUOTED})",
    "javascript": rf"`(?:\\.|[^`\\])*`|{QUOTED}",
    "go": rf"`[^`]*`|{QUOTED}",
    "rust": r'b?r(?P<fence>#*)".*?"(?P=fence)|"(?:\\.|[^"\\])*"' + r"|'(?:\\.[^']*|[^'\\])'",
    "c": rf'R"(?P<fence>\w*)\(.*?\)(?P=fence)"|{QUOTED}',
    "java": rf'""".*?"""|{QUOTED}',
}
OPERATORS = r"&&|\|\||=>|->|\+\+|--|[=!<>]=+"
PATTERN_LITERAL = re.compile(r"/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])+/\w*")

# A value follows these, so a brace opens a literal, and in JavaScript a slash opens a pattern.
BEFORE_A_VALUE = {"=", "(", "[", ",", "?", "return", "&&", "||", "!"}
# A line that ends with one of these, or starts with one of the next, does not stand alone.
OPEN_END = {"=", "+", "-", "/", "|", "&", "&&", "||", "?", ".", "\\", "==", "===", "!=", "!=="}
OPEN_START = {".", "?", ":", "+", "&&", "||", "{", "throws", "where"}
CONTROL = {"if", "else", "for", "while", "switch", "match", "try", "catch", "case", "synchronized"}
# A statement made only of these does nothing.
INERT = {*"{}()[];,:", "else", "try", "finally", "do", "default"}
IMPORT = re.compile(r"(import|from \S.* import|(pub )?use|package|# include) ")


@dataclass
class Token:
    text: str
    line: int
    column: int
    is_string: bool

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")


@dataclass
class Statement:
    """A simple statement, or the header of a compound one."""

    indent: int
    tokens: list[Token] = field(default_factory=list)

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens]

    @property
    def text(self) -> str:
        """The statement without layout, comments, or braces around blocks."""
        return " ".join(self.words).strip("{}; ")

    @property
    def lines(self) -> range:
        last = next((t for t in reversed(self.tokens) if t.text != "{"), self.tokens[0])
        return range(self.tokens[0].line, last.last_line + 1)

    def starts_function(self, language: str) -> bool:
        words = self.words
        if keyword := {"python": "def", "go": "func", "rust": "fn"}.get(language):
            return keyword in words
        return words[-1] == "{" and bool({"(", "=>"} & {*words}) and not CONTROL & {*words[:2]}


def language_of(path: str) -> str | None:
    suffix = PurePosixPath(path).suffix
    return next((name for name, known in SUFFIXES.items() if suffix in known.split()), None)


def tokens(source: str, language: str) -> Iterator[Token]:
    comment = r"#[^\n]*" if language == "python" else r"//[^\n]*|/\*.*?\*/"
    lexer = re.compile(
        rf"(?P<skip>\s+|{comment})|(?P<string>{STRINGS[language]})|\w+|{OPERATORS}|.", re.DOTALL
    )
    at, line, previous = 0, 1, "("
    while found := lexer.match(source, at):
        skip, is_string = found["skip"], bool(found["string"])
        if language == "javascript" and found[0] == "/" and previous in {*BEFORE_A_VALUE, ":"}:
            found = PATTERN_LITERAL.match(source, at) or found
        if not skip:
            previous = found[0]
            yield Token(previous, line, at - source.rfind("\n", 0, at) - 1, is_string)
        at, line = found.end(), line + found[0].count("\n")


def opens_block(brace: Token, before: list[Token], language: str) -> bool:
    """Tell a block's brace from that of a dictionary, an object or a structure."""
    if language == "python":
        return False
    if not before:
        return True
    last, words = before[-1], {token.text for token in before}
    if language == "go":  # gofmt puts a space before a block, and none before a literal.
        return last.text not in {",", ":", "{"} and last.column + len(last.text) < brace.column
    if language == "rust":
        return not last.text[0].isupper() or bool(words & {*CONTROL, "fn", "impl", "trait"})
    return last.text not in BEFORE_A_VALUE and (last.text != ":" or "case" in words)


def statements(source: str, language: str) -> list[Statement]:
    """Return the statements that do something: no import, docstring or lone brace."""
    found: list[Statement] = []
    brackets: list[bool] = []  # For each open bracket, whether it is a block's.
    ended = True  # Whether the last token opened or closed a block.
    for token in tokens(source, language):
        if not found:
            found.append(Statement(token.column))
        elif token.line > (last := found[-1].tokens[-1]).last_line:
            in_brackets = bool(brackets) and not brackets[-1]
            joined = last.text in OPEN_END or token.text in OPEN_START
            if ended or not (in_brackets or (joined and last.text != ";")):
                found.append(Statement(token.column))
        ended = False
        if token.text in ("(", "[", "{"):
            ended = token.text == "{" and opens_block(token, found[-1].tokens, language)
            brackets.append(ended)
        elif token.text in (")", "]", "}") and brackets:
            ended = brackets.pop()
        found[-1].tokens.append(token)
    return [
        statement
        for statement in found
        if not all(token.is_string or token.text in INERT for token in statement.tokens)
        and not IMPORT.match(statement.text)
    ]
