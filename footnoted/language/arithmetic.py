"""A written calculation as a tree of numbers and the five operations. Nothing else is ever evaluated."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal, DecimalException

from footnoted.language.figures import plain

MOST_CHARACTERS = 400
LARGEST_EXPONENT = 1000
LARGEST_RESULT = Decimal("1e30")

_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_OPERATIONS: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}
_SPELLINGS = str.maketrans({"×": "*", "·": "*", "x": "*", "÷": "/", "–": "-", "−": "-", "[": "(", "]": ")"})


class WorkingError(Exception):
    """The working cannot stand. The message tells the writer why."""


@dataclass(frozen=True)
class Operation:
    sign: str
    left: "Term"
    right: "Term"


Term = Decimal | Operation


def parse(working: str) -> Term:
    # `plain` takes a star for emphasis, so it sees the pieces between them.
    text = "*".join(map(plain, working.replace("\\", "").split("*"))).translate(_SPELLINGS)
    text = re.split("[=≈]", text)[0]  # The result is the claim's to state.
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))|[$€£¥₹%]", "", text).strip()
    try:
        if len(text) > MOST_CHARACTERS or not re.fullmatch(r"[\d.+\-*/^() ]+", text):
            raise SyntaxError(text)
        text = text.replace("^", "**")
        return _term(ast.parse(text, mode="eval").body, text)
    except (SyntaxError, RecursionError, MemoryError):
        raise WorkingError("it may hold only numbers with a decimal point, + - * / ^ and ( )") from None


def evaluate(term: Term, replaced: Mapping[Decimal, Decimal] | None = None) -> Decimal:
    """The result, perhaps with some numbers replaced by others."""
    if isinstance(term, Decimal):
        return replaced.get(term, term) if replaced else term
    left, right = evaluate(term.left, replaced), evaluate(term.right, replaced)
    if term.sign == "^" and abs(right) > LARGEST_EXPONENT:
        raise WorkingError("its power is too large")
    try:
        result = _OPERATIONS[term.sign](left, right)
    except DecimalException:
        raise WorkingError("it has no result") from None
    if abs(result) > LARGEST_RESULT:
        raise WorkingError("its result is too large")
    return result


def numbers_in(term: Term) -> Iterator[Decimal]:
    if isinstance(term, Decimal):
        yield term
    else:
        yield from numbers_in(term.left)
        yield from numbers_in(term.right)


def added_terms(term: Term) -> Iterator[Term]:
    """Everything that is added or subtracted, at any depth. A minus sign alone adds nothing."""
    if isinstance(term, Operation):
        if term.sign in "+-" and term.left is not _NOTHING:
            yield from (term.left, term.right)
        yield from added_terms(term.left)
        yield from added_terms(term.right)


_NOTHING = Decimal(0)  # What a minus sign subtracts from.


def _term(node: ast.expr, text: str) -> Term:
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return Decimal(text[node.col_offset : node.end_col_offset])
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return Operation("-", _NOTHING, _term(node.operand, text))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.UAdd):
        return _term(node.operand, text)
    if isinstance(node, ast.BinOp) and type(node.op) in _SIGNS:
        return Operation(_SIGNS[type(node.op)], _term(node.left, text), _term(node.right, text))
    raise SyntaxError(text)
