"""Write the word lists of the drop-ins for py-rouge and XL-Sum, from the originals.

python scripts/install_oracles.py
python scripts/generate_dropin_tables.py
"""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
ORACLES, COMPAT = ROOT / ".oracles", ROOT / "src/rouge_fast/compat"


def special_forms() -> list[str]:
    """Return the stems with which py-rouge imitates the Perl script, as "form stem"."""
    path = ORACLES / "py-rouge/rouge/wordnet_key_value_special_cases.txt"
    return sorted(line.replace("|", " ") for line in path.read_text("ascii").split())


def hindi_suffixes() -> list[str]:
    """Return the suffixes of XL-Sum's Hindi stemmer. That is the first class in its file."""
    source = (ORACLES / "multilingual-rouge/multilingual_rouge/stemmers.py").read_bytes()
    hindi = next(node for node in ast.parse(source).body if isinstance(node, ast.ClassDef))
    table = next(node for node in ast.walk(hindi) if isinstance(node, ast.Dict))
    return sorted(suffix for group in ast.literal_eval(table).values() for suffix in group)


def main() -> None:
    for name, lines in (
        ("py_rouge/special_forms.txt", special_forms()),
        ("multilingual_rouge/hindi_suffixes.txt", hindi_suffixes()),
    ):
        (COMPAT / name).write_bytes("".join(f"{line}\n" for line in lines).encode())


if __name__ == "__main__":
    main()
