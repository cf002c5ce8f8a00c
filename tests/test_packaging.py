"""The package's page, the lists of the manual, the licences and the oldest versions allowed."""

import re
import runpy
import sys
from pathlib import Path

import pytest

import rouge_fast

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
SCRIPT = runpy.run_path(str(ROOT / "scripts/describe_package.py"))
REPOSITORY = "https://example.org/owner/name"


def rendered_page():
    from readme_renderer.markdown import render, variants

    if not variants:
        raise ModuleNotFoundError("readme_renderer lacks its extra md", name="readme_renderer")
    return render(SCRIPT["metadata"]()["long_description"])


def addresses(page):
    return re.findall(r'(?:href|src)="([^"#][^"]*)"', page)


def test_without_a_repository_the_page_has_no_address(monkeypatch):
    monkeypatch.delenv("ROUGE_FAST_REPOSITORY", raising=False)
    monkeypatch.setenv("GITHUB_REPOSITORY", "another/project")
    page = rendered_page()
    assert addresses(page) == []
    assert "Benchmarks" in page
    assert SCRIPT["metadata"]()["project_urls"] == {}


def test_with_a_repository_every_address_names_one_of_its_files(monkeypatch):
    monkeypatch.setenv("ROUGE_FAST_REPOSITORY", REPOSITORY)
    monkeypatch.setenv("ROUGE_FAST_REVISION", "abc")
    page = rendered_page()
    assert f'<img src="{REPOSITORY}/raw/abc/docs/images/speed.svg"' in page
    for address in [*addresses(page), SCRIPT["metadata"]()["project_urls"]["Documentation"]]:
        path = re.fullmatch(rf"{REPOSITORY}/(?:blob|raw)/abc/([^#]+)(#.*)?", address)
        assert path, address
        assert (ROOT / path[1]).exists()


@pytest.mark.parametrize(
    "markdown", ["`table[0](x)`", "```python\ntable[0](x)\n```", "[a](https://example.org)"]
)
def test_code_and_whole_addresses_stay(markdown):
    for repository in None, REPOSITORY:
        assert SCRIPT["without_relative_links"](markdown, repository, "abc") == markdown


def test_the_readme_links_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [p.name for p in ROOT.glob("docs/*.md") if f"](docs/{p.name})" not in readme] == []


def test_the_reference_has_every_public_name():
    pages = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/reference/*.md"))
    dropins = {path.stem for path in ROOT.glob("src/rouge_fast/compat/[!_]*")}
    assert set(re.findall(r"::: rouge_fast\.compat\.(\w+)", pages)) == dropins
    public = {*rouge_fast.__all__, "compat", "io"} - {"__version__"}
    assert set(re.findall(r"::: rouge_fast\.(\w+)", pages)) == public


def test_the_licence_expression_covers_every_notice():
    licences = {
        "apache-word-lists.txt": "Apache-2.0",
        "smart-stop-list.txt": "MIT",
        "unicode.txt": "Unicode-3.0",
        "wordnet.txt": "LicenseRef-WordNet-3.0",
    }
    needed = {"MIT", *(licences[notice.name] for notice in ROOT.glob("licenses/*"))}
    assert set(PROJECT["license"].split(" AND ")) == needed


def test_the_oldest_dependencies_are_the_lower_bounds():
    def versions(requirements, operator):
        pairs = [each.split(operator) for each in requirements if operator in each]
        return {name: re.sub(r"(\.0)+$", "", version) for name, version in pairs}

    extras = [each for extra in PROJECT["optional-dependencies"].values() for each in extra]
    lines = (ROOT / "scripts/oldest-dependencies.txt").read_text(encoding="utf-8").splitlines()
    required, oldest = versions(PROJECT["dependencies"], ">="), versions(lines, "==")
    assert required.items() <= oldest.items() <= (required | versions(extras, ">=")).items()
