"""Sphinx's settings. `make docs` builds the site from the whole checkout, so that pages can link to its files."""

from importlib.metadata import version as installed

from sphinx.application import Sphinx
from sphinx.ext.napoleon import Config, GoogleDocstring

project = "offjack"
release = installed("offjack")
extensions = ["myst_parser", "sphinx.ext.autodoc"]
root_doc = "docs/index"
include_patterns = ["docs/**.md", "checkpoints/**.md", "CHANGELOG.md"]
exclude_patterns = [".*", "build", "runs"]

myst_heading_anchors = 3
default_role = "literal"  # docstrings quote code as Markdown does
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autoclass_content = "both"

html_theme = "furo"
html_title = "offjack"
html_show_copyright = False


def read_google_style(_app: Sphinx, what: str, _name: str, _thing: object, _options: object, lines: list[str]) -> None:
    """Napoleon as an extension would read fields too, and take whatever precedes their first colon for a type."""
    if what in ("class", "exception", "function", "method"):
        lines[:] = GoogleDocstring(lines, Config(napoleon_use_ivar=True)).lines()


def keep_intervals_whole(_app: Sphinx, _page: str, source: list[str]) -> None:
    """In a narrow column, a line would break between a figure and its interval."""
    source[0] = source[0].replace(" ± ", "\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}")


def setup(app: Sphinx) -> None:
    app.connect("source-read", keep_intervals_whole)
    app.connect("autodoc-process-docstring", read_google_style)
