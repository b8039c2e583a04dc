"""The pages that questions point into, as the files that citewell is given."""

import json
import shutil
from pathlib import Path

import markdown
from fpdf import FPDF

ROOT = Path(__file__).parent.parent
SITES = ROOT / "sites"


def collections() -> dict[str, list[str]]:
    """The addresses of each collection's pages. A collection is labelled and searched as one site."""
    listed: dict[str, list[str]] = json.loads((ROOT / "collections.json").read_text())
    for site in sorted(SITES.iterdir()):
        listed[site.name] = [f"{site.name}/{file_name(page)}" for page in sorted(site.iterdir())]
    return listed


def file_name(source: Path) -> str:
    """`fees.pdf.md` is given as `fees.pdf`, and `hours.md` as `hours.html`."""
    return source.stem if source.stem.endswith(".pdf") else f"{source.stem}.html"


def render(source: Path, target: Path) -> None:
    html = markdown.markdown(source.read_text(), extensions=["tables", "nl2br", "sane_lists"])
    if target.suffix == ".pdf":
        pdf = FPDF()
        pdf.add_page()
        pdf.set_font("helvetica", size=10)
        latin = html.encode("latin-1", "replace").decode("latin-1")
        pdf.write_html(latin.replace("<table>", '<table border="1">'))
        pdf.output(str(target))
    else:
        title = source.read_text().splitlines()[0].lstrip("# ")
        target.write_text(f"<!doctype html><meta charset=utf-8><title>{title}</title><main>{html}</main>")


def lay_out(folder: Path, outside_pages: Path | None) -> list[str]:
    """Puts each collection's files in a folder of its name. Gives the collections whose pages are at hand."""
    at_hand = []
    for name, addresses in collections().items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        if (SITES / name).is_dir():
            for source in (SITES / name).iterdir():
                render(source, folder / name / file_name(source))
        elif outside_pages:
            for address in addresses:
                shutil.copy(outside_pages / address, folder / name)
        else:
            continue
        at_hand.append(name)
    return at_hand
