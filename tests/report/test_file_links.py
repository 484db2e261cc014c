"""What is made to be passed on never tells where on the disk the user's own files lie."""

import io
import re
import zipfile
from pathlib import Path
from urllib.parse import unquote

import docx
import pypdfium2
import pytest
from loopback import Response
from standin import name_of, prompt_of

import footnoted

HOME = Path("home/alice")
LEASE = HOME / "contracts/new york/lease (1).txt"
# By output folder, the link that it gets. From the second, a link would have to name the user.
PLACES = [(HOME / "Results", "../contracts/new%20york/lease%20%281%29.txt"), (Path("Results"), None)]


@pytest.fixture(autouse=True)
def lease(isolated):
    LEASE.parent.mkdir(parents=True)
    LEASE.write_text("Lease\n\nThe rent of the shop is 900 euros a month. Notice is 60 days.")


def contents(path):
    data = Path(path).read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            data = b"".join(map(archive.read, archive.namelist()))
    text = data.decode(errors="replace").replace("\\", "/")
    if str(path).endswith(".pdf"):
        with pypdfium2.PdfDocument(data) as pdf:
            text += "".join(page.get_textpage().get_text_bounded() for page in pdf)
    return text


def assert_private_and_linked(files, out, link):
    for path in (path for path in files if not path.endswith(".json")):
        text = contents(path)
        assert "alice" not in text and "file:/" not in text, path
        assert "lease" in text.lower(), path
        if not path.endswith((".bib", ".ris")):
            assert link in text if link else not re.search(r'(\]\(|href="|Target="|URI ?\()\S*lease', text), (
                path
            )
    assert not link or (out / unquote(link)).samefile(LEASE)


@pytest.mark.parametrize(("out", "link"), PLACES)
def test_a_report_can_still_be_audited_and_verified(world, out, link):
    options = {"docs": str(HOME / "contracts")}
    report = footnoted.research("What is the rent?", out=out, format="html,docx,pdf,bib,ris", **options)

    assert_private_and_linked(report.files, out, link)
    assert "not cited" not in contents(report.files[2])
    assert {one.quote for one in footnoted.audit(report.files[0]) if one.ok} == {"present"}
    verified = footnoted.verify(report.files[0], **options)
    assert verified.ok and verified.counts["supported"]


def test_a_report_that_is_not_saved_or_names_an_unread_file_has_no_path(world):
    (LEASE.parent / "old.txt").write_text("The rent was once paid in turnips, says the ledger.")
    world.fault = lambda kind, request: (
        Response({}, 500) if name_of(request) == "facts" and "turnips" in prompt_of(request) else None
    )

    report = footnoted.research("What is the rent?", docs=str(HOME / "contracts"))

    assert "old.txt: the model server" in report.markdown_report and "alice" not in report.markdown_report


@pytest.mark.parametrize(("out", "link"), PLACES)
def test_an_export_of_an_earlier_releases_report(command, out, link):
    report = footnoted.research("What is the rent?", docs=str(HOME / "contracts"), model="none", out=out)
    path = Path(report.files[0])
    earlier = re.sub(r"(?m)^1\. .* —", f"1. [Lease]({LEASE.resolve().as_uri()}) —", path.read_text("utf-8"))
    path.write_text(earlier, "utf-8")

    _, files, _ = command("export", path, "--format", "html,docx")

    assert "alice" in earlier and len(files.splitlines()) == 2
    assert_private_and_linked(files.splitlines(), out, link)


@pytest.mark.parametrize(("out", "link"), PLACES)
def test_a_verification(world, out, link):
    memo = docx.Document()
    memo.add_paragraph("The rent of the shop is 950 euros a month.")
    memo.save(saved := io.BytesIO())

    result = footnoted.verify(
        saved.getvalue(), name="memo.docx", docs=str(HOME / "contracts"), out=out, format="html,docx"
    )

    assert len(result.files) == 3
    assert_private_and_linked(result.files, out, link)


@pytest.mark.parametrize(("out", "link"), PLACES)
def test_a_table(world, command, out, link):
    _, printed, _ = command(
        "table", "--docs", HOME / "contracts", "--column", "Rent?", "--out", out, "--format", "xlsx,html"
    )

    files = [str(path) for path in out.glob("* table *")]
    assert len(files) == 4 and "900" in printed and "alice" not in printed
    assert_private_and_linked(files, out, link)


def test_a_table_of_an_earlier_release_loses_its_paths_when_it_is_filled_further(world):
    address = LEASE.resolve().as_uri()
    Path("shops.csv").write_text(
        f"Shop,Rent?,Rent? [status],Rent? [quote],Rent? [source]\nDeli,900,checked,It is 900.,{address} {address}#page=2"
    )

    result = footnoted.table("shops.csv", out="Results", format="xlsx,html")

    assert_private_and_linked(result.files, Path("Results"), None)
