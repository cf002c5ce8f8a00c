"""Hooks for MkDocs, which make links to files outside docs/ work on the site.

Each such file becomes a page under repository/. So the same Markdown works in the repository and
on the site, and the site needs no other address. A link to a missing file stays as it is, and
strict mode then refuses it.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[1]
# Code comes first, so that brackets inside it are not taken for a link.
CODE_OR_TARGET = re.compile(
    r"^```.*?^```$|`[^`\n]+`|(?<=\]\()(?![a-z]+:)(?P<target>[^)#\s]+)", re.MULTILINE | re.DOTALL
)
# For each page that is made from another file, this holds that file's path in the repository.
_sources: dict[str, str] = {}


def _on_site(path: str) -> str:
    """Return where a file of the repository stands on the site."""
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return "repository/" + path.lstrip(".").removesuffix(".md") + ".md"


def _linked_path(match: re.Match[str], page: str) -> str | None:
    """Return the path in the repository of the file that a link on a page names, if it exists."""
    if match["target"] is None:
        return None
    folder = posixpath.dirname(_sources.get(page, f"docs/{page}"))
    path = posixpath.normpath(posixpath.join(folder, match["target"]))
    return path if not path.startswith("..") and (ROOT / path).exists() else None


def _as_markdown(path: str) -> str:
    file = ROOT / path
    if file.is_dir():
        names = sorted(each.name for each in file.glob("[!._]*") if each.is_file())
        return f"# {path}/\n\n" + "".join(f"- [{name}]({file.name}/{name})\n" for name in names)
    text = file.read_text(encoding="utf-8")
    if file.suffix == ".md":
        return text
    return f"# {path}\n\n``````{'python' if file.suffix == '.py' else 'text'}\n{text}\n``````\n"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    _sources.clear()
    pages = list(files.documentation_pages())
    for page in pages:  # The list grows, because a new page has links too.
        for match in CODE_OR_TARGET.finditer(page.content_string):
            path = _linked_path(match, page.src_uri)
            if path and not path.startswith("docs/") and _on_site(path) not in _sources:
                _sources[_on_site(path)] = path
                new = File.generated(
                    config,
                    _on_site(path),
                    content=_as_markdown(path),
                    inclusion=InclusionLevel.NOT_IN_NAV,
                )
                files.append(new)
                pages.append(new)
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    here = page.file.src_uri

    def replace(match: re.Match[str]) -> str:
        if not match[0].startswith("```") and match["target"] is None:
            return match[0].replace("\\|", "|")  # Only GitHub's tables need this escape in code.
        path = _linked_path(match, here)
        return (
            posixpath.relpath(_on_site(path), posixpath.dirname(here) or ".") if path else match[0]
        )

    return CODE_OR_TARGET.sub(replace, markdown)
