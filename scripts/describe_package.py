"""Turns the README into the package's page, where relative links and images would be broken.

The release workflow sets ROUGE_FAST_REPOSITORY and ROUGE_FAST_REVISION, and the links then lead
there. In any other build a link becomes plain text, and an image is left out. GitHub's own
variables are not read, because they name the wrong repository when another project builds this one.
"""

import os
import re
from pathlib import Path
from typing import Any

README = Path(__file__).resolve().parents[1] / "README.md"
# Code comes first, so that brackets inside it are not taken for a link.
CODE_OR_LINK = re.compile(
    r"^```.*?^```$|`[^`\n]+`|(?P<image>!)?\[(?P<text>[^][]*)\]\((?![a-z]+:|#)(?P<path>[^)\s]+)\)",
    re.MULTILINE | re.DOTALL,
)


def without_relative_links(markdown: str, repository: str | None, revision: str) -> str:
    def replace(match: re.Match[str]) -> str:
        image, text, path = match.groups()
        if path is None:
            return match[0]
        if not repository:
            return "" if image else text
        if image:
            return f"![{text}]({repository}/raw/{revision}/{path})"
        return f"[{text}]({repository}/blob/{revision}/{path})"

    return CODE_OR_LINK.sub(replace, markdown)


def metadata() -> dict[str, Any]:
    """Return the keywords for `setuptools.setup`."""
    repository = os.environ.get("ROUGE_FAST_REPOSITORY")
    revision = os.environ.get("ROUGE_FAST_REVISION") or "HEAD"
    readme = README.read_text(encoding="utf-8")
    urls = {"Source": repository, "Documentation": f"{repository}/blob/{revision}/docs/index.md"}
    return {
        "long_description": without_relative_links(readme, repository, revision),
        "long_description_content_type": "text/markdown",
        "project_urls": urls if repository else {},
    }
