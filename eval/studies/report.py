"""A study's findings as JSON, CSV and one self-contained HTML page. Nothing in them depends on the clock."""

import json
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader

from offjack.runtime.files import write_atomically
from offjack.runtime.sheets import csv_bytes

FORMAT = 1
PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True, keep_trailing_newline=True
)


class Section(NamedTuple):
    """One table of findings. A column `X_gain` goes with `X_ci95`, and a `forest` plots them by `name`."""

    key: str
    title: str
    note: str
    rows: list[dict[str, Any]]
    forest: bool = False

    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    def cells(self) -> tuple[list[str], list[list[str]]]:
        """The header and the rows, as people read them."""
        shown = [column for column in self.columns() if not column.endswith("ci95")]
        return [column.replace("_", " ") for column in shown], [[_cell(r, c) for c in shown] for r in self.rows]


class Report(NamedTuple):
    name: str
    """Of its files."""
    about: dict[str, Any]
    sections: list[Section]

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT} | self.about | {section.key: section.rows for section in self.sections}

    def save(self, folder: Path) -> None:
        from offjack.eval.plots import forest_plot, inline_image

        plots = {s.key: inline_image(forest_plot(s.rows)) for s in self.sections if s.forest and s.rows}
        write_atomically(folder / f"{self.name}.json", json.dumps(self.to_dict(), indent=2) + "\n")
        write_atomically(
            folder / f"{self.name}.html", PAGES.get_template("report.html").render(report=self, plots=plots)
        )
        for section in self.sections:
            if section.rows:
                write_atomically(folder / f"{self.name}.{section.key}.csv", csv_bytes(section.columns(), section.rows))


def provenance() -> dict[str, str | None]:
    """The package's version, and its commit if it runs from a checkout or was installed from one by URL."""
    package, here = metadata.distribution("offjack"), Path(__file__)
    commit = json.loads(package.read_text("direct_url.json") or "{}").get("vcs_info", {}).get("commit_id")
    with suppress(OSError, subprocess.CalledProcessError):
        for command in (["ls-files", "--error-unmatch", here.name], ["describe", "--always", "--dirty", "--abbrev=40"]):
            answer = subprocess.run(["git", *command], cwd=here.parent, capture_output=True, text=True, check=True)
        commit = answer.stdout.strip()
    return {"version": package.version, "commit": commit}


def _cell(row: dict[str, Any], column: str) -> str:
    value = row.get(column)
    if isinstance(value, float):
        margin = row.get(column.removesuffix("gain") + "ci95") if column.endswith("gain") else None
        digits = 4 if 0 < abs(margin or value) < 0.002 else 3
        return f"{value:+.{digits}f}" + ("" if margin is None else f" ± {margin:.{digits}f}")
    return "" if value is None else "yes" if value is True else "no" if value is False else str(value)
