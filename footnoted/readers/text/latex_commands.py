"""The LaTeX commands and environments that the reader knows, and the HTML that each stands for."""

import unicodedata

from footnoted.readers.html.tree import UNKNOWN


def _each(names: str, count: int, template: str) -> dict[str, tuple[int, str]]:
    return dict.fromkeys(names.split(), (count, template))


def _greek(name: str) -> str:
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda nu xi pi rho sigma tau phi chi psi
omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"""
_NAMED_SIGNS = r"""
times × cdot · pm ± mp ∓ div ÷ le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ sim ~ simeq ≃ ll ≪ gg ≫ equiv ≡
propto ∝ infty ∞ to → rightarrow → leftarrow ← in ∈ sum ∑ prod ∏ int ∫ partial ∂ nabla ∇ circ ∘ mu µ
varepsilon ε varphi φ ell ℓ ldots … dots … cdots … textdegree ° degree ° textmu µ euro € texteuro € pounds
£ S § P ¶ dag † dagger † copyright © checkmark ✓ textendash – textemdash — textless &lt; textgreater &gt;
ss ß o ø O Ø aa å AA Å ae æ oe œ l ł L Ł i ı LaTeX LaTeX TeX TeX log log ln ln exp exp sin sin cos cos tan
tan min min max max % % $ $ & &amp; # # _ _ { { } } percent % kilo k milli m micro µ centi c nano n mega M
giga G metre m meter m gram g kilogram kg second s litre L liter L hour h watt W volt V hertz Hz kelvin K
celsius °C per / degreeCelsius °C joule J pascal Pa newton N mole mol squared ² cubed ³
"""
_NOTHING = """
maketitle centering noindent hline toprule midrule bottomrule addlinespace bf it em rm tt sc sf bfseries
itshape ttfamily tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge left right big
Big displaystyle protect relax xspace tableofcontents appendix raggedright smallskip medskip bigskip vfill
printbibliography endhead endfirsthead endfoot endlastfoot nonumber footnotemark makeatletter makeatother
fi - / ! @ tightlist pause titlepage phantomsection normalcolor
"""

LIGATURES = {"~": " ", "--": "–", "---": "—", "``": "“", "''": "”", "`": "‘"}
LETTERS = ("mu", "textmu", "ss", "o", "O", "aa", "AA", "ae", "oe", "l", "L", "i")
WITH_OPTION = ("toprule", "midrule", "bottomrule", "addlinespace", "footnotemark", "tableofcontents")
ACCENTS = dict(
    zip(
        "'`^\"~=.cvuHrk",
        "\u0301\u0300\u0302\u0308\u0303\u0304\u0307\u0327\u030c\u0306\u030b\u030a\u0328",
        strict=True,
    )
)
ACCENTS |= {"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303"}
SIGNS = {
    **{name: _greek(name) for name in _GREEK.split()},
    **dict(zip(_NAMED_SIGNS.split()[::2], _NAMED_SIGNS.split()[1::2], strict=True)),
    **dict.fromkeys(_NOTHING.split(), ""),
    **dict.fromkeys([" ", "\n", ",", ";", ":", "quad", "qquad", "hfill", "and"], " "),
    **dict.fromkeys(["par", "newpage", "clearpage"], "<p>"),
    "newline": "<br>",
}

# By name: how many arguments it takes, and what it shows of them.
TEMPLATES = {
    **_each("emph textbf textit texttt textrm textsf textsc textup textnormal underline uline hl", 1, "{0}"),
    **_each("text mbox mathrm mathbf mathit mathcal mathbb mathsf boldsymbol bm operatorname", 1, "{0}"),
    **_each("alert textsl num si unit added title footnote thanks", 1, "{0}"),
    **_each("author date affiliation institute", 1, "<div>{0}</div>"),
    **_each("part chapter section frametitle", 1, "<h2>{0}</h2>"),
    **_each("subsection subsubsection paragraph", 1, "<h3>{0}</h3>"),
    **_each("label index vspace pagestyle thispagestyle cline cmidrule rowcolor cellcolor pagecolor", 1, ""),
    **_each("documentclass usepackage bibliography bibliographystyle phantom todo", 1, ""),
    **_each("sout st xout cancel deleted input include includegraphics", 1, ""),
    **_each("cite citep parencite autocite footcite", 1, ""),
    **_each("citet textcite", 1, "[citation]"),
    **_each("ref eqref autoref cref Cref pageref", 1, "[reference]"),
    **_each("setlength setcounter addtolength colorlet", 2, ""),
    "definecolor": (3, ""),
    **_each("frac dfrac tfrac nicefrac", 2, " {0}/{1} "),
    **_each("SI qty", 2, "{0} {1}"),
    **_each("parbox scalebox hypertarget hyperlink", 2, "{1}"),
    **_each("multirow resizebox", 3, "{2}"),
    "texorpdfstring": (2, "{0}"),
    "ensuremath": (1, "{0}"),
    "enquote": (1, "“{0}”"),
    "caption": (1, "<div>{0}</div>"),
    "bibitem": (1, "<p>"),
    "hspace": (1, " "),
    "sqrt": (1, "√{0}"),
    "textsuperscript": (1, "<sup>{0}</sup>"),
    "textsubscript": (1, "<sub>{0}</sub>"),
    "replaced": (2, "{0}"),
    "multicolumn": (3, '<td colspan="{0}">{2}'),
    "today": (0, UNKNOWN),
}
OMISSIONS = {
    **dict.fromkeys(["sout", "st", "xout", "cancel", "deleted", "replaced"], "struck-out or hidden text"),
    **dict.fromkeys(["input", "include"], "what it takes in from other files"),
    "includegraphics": "pictures",
    "todo": "comments",
}

COLOURING = ("color", "textcolor", "colorbox", "transparent", "texttransparent")
TABLES = ("tabular", "tabularx", "tabulary", "longtable")
LISTS = ("itemize", "enumerate", "description")
FORMULAS = ("equation", "align", "gather", "multline", "displaymath", "math")
DRAWINGS = ("tikzpicture", "picture")
ENVIRONMENT_ARGUMENTS = {
    **dict.fromkeys(["tabular", "longtable", "minipage", "thebibliography", "multicols", "subfigure"], 1),
    **dict.fromkeys(["tabularx", "tabulary", "wrapfigure"], 2),
}
