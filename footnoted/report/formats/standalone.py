"""A page in one file. Its policy admits its own style and script by their hashes, and nothing else."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template

from footnoted.report.formats.page_markup import direction, text


def standalone(
    title: str, body: str, style: str, script: str = "", language: str = "en", rtl: bool = False
) -> bytes:
    """`body` is finished HTML. A page without a `script` admits none."""
    page = Template(own_file(__package__, "standalone.html")).substitute(
        language=language,
        direction=direction(rtl),
        admitted=f"style-src '{_hash(style)}'" + f"; script-src '{_hash(script)}'" * bool(script),
        title=text(title),
        style=style,
        body=body,
        script=f"<script>{script}</script>" * bool(script),
    )
    return page.encode()


def own_file(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text("utf-8")


def _hash(code: str) -> str:
    return "sha256-" + b64encode(sha256(code.encode()).digest()).decode()
