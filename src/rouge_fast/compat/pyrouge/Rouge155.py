"""pyrouge's scorer."""

import logging
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from rouge_fast._utils.errors import warn
from rouge_fast.compat import rouge155
from rouge_fast.compat.pyrouge._folders import Folder, configured_home, temporary_folder
from rouge_fast.compat.pyrouge._pairing import configuration, pair_files
from rouge_fast.compat.pyrouge.utils.file_utils import DirectoryProcessor, StrPath
from rouge_fast.compat.pyrouge.utils.sentence_splitter import PunktSentenceSplitter
from rouge_fast.compat.rouge155._command import run
from rouge_fast.compat.rouge155._files import has_empty_exceptions
from rouge_fast.compat.rouge155._options import split_arguments

_DEFAULT_OPTIONS = "-c 95 -2 -1 -U -r 1000 -n 4 -w 1.2 -a"
_AVERAGE = re.compile(
    r"^\d+ (ROUGE-\S+) Average_([RPF]): (\d.\d+) \(95%-conf.int. (\d.\d+) - (\d.\d+)\)",
    re.MULTILINE,
)
_MEASURES = {"R": "recall", "P": "precision", "F": "f_score"}


class _ScriptError(subprocess.CalledProcessError):
    """The error that pyrouge's callers catch when the script fails. It shows the reason."""

    def __str__(self) -> str:
        return str(self.stderr)


class Rouge155:
    r"""Scores a folder of system summaries against a folder of model summaries.

    Parameters
    ----------
    rouge_dir : path, optional
        An installation of the script. None is needed. The default is the one in pyrouge's
        settings, if any. Its stop list and its full or empty exception table are then used, so
        that your scores do not change.
    rouge_args : str, optional
        The script's options, in place of ``-c 95 -2 -1 -U -r 1000 -n 4 -w 1.2 -a``.
    log_level : int, optional
        files2rouge passes this. It has no effect, because nothing is logged.
    stemming : bool
        Whether ``-m`` is added to the options. pyrouge always adds it; files2rouge can choose.
    exceptions : {"full", "empty"}, optional
        The irregular forms that ``-m`` knows, whatever is installed.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> _ = pathlib.Path(folder.name, "system.1.txt").write_text("the cats sat")
    >>> _ = pathlib.Path(folder.name, "model.A.1.txt").write_text("the cat sat down")
    >>> rouge = Rouge155()
    >>> rouge.system_dir = rouge.model_dir = folder.name
    >>> rouge.system_filename_pattern = r"system.(\d+).txt"
    >>> rouge.model_filename_pattern = "model.[A-Z].#ID#.txt"
    >>> rouge.output_to_dict(rouge.convert_and_evaluate())["rouge_1_recall"]
    0.75
    >>> folder.cleanup()
    """

    home_dir = Folder()
    data_dir = Folder()
    system_dir = Folder()
    model_dir = Folder()

    def __init__(
        self,
        rouge_dir: StrPath | None = None,
        rouge_args: str | None = None,
        log_level: int | None = None,
        stemming: bool = True,
        *,
        exceptions: Literal["full", "empty"] | None = None,
    ) -> None:
        self.log = logging.getLogger("global")
        quoted = re.match('"(.+)"', rouge_args or "")
        self.args = quoted[1] if quoted else rouge_args or None
        self.stemming = stemming
        self.exceptions = exceptions
        self.system_filename_pattern: str | None = None
        self.model_filename_pattern: str | None = None
        self.config_file: StrPath | None = None
        self.settings_file = None
        rouge_dir = rouge_dir or configured_home()
        self._home_dir = rouge_dir or os.path.dirname(rouge155.__file__)
        self._data_dir = os.path.join(rouge_dir, "data") if rouge_dir else self._home_dir
        self._system_dir: StrPath | None = None
        self._model_dir: StrPath | None = None
        self._sources: dict[StrPath, StrPath] = {}  # the original folder of each converted copy

    @property
    def bin_path(self) -> str:
        """The command that replaces ROUGE-1.5.5.pl."""
        return shutil.which("rouge155") or "rouge155"

    def save_home_dir(self) -> None:
        """Do nothing: no settings file is needed.

        Examples
        --------
        >>> Rouge155().save_home_dir()
        """

    @staticmethod
    def convert_text_to_rouge_format(text: str, title: str = "dummy title") -> str:
        """Convert a text to the script's SEE format, which is HTML.

        Parameters
        ----------
        text
            A text with one sentence on each line.
        title
            The title of the page.

        Returns
        -------
        str
            The page.

        Examples
        --------
        >>> Rouge155.convert_text_to_rouge_format("It rained.").splitlines()[5]
        '<a name="1">[1]</a> <a href="#1" id=1>It rained.</a>'
        """
        anchors = "".join(
            f'<a name="{n}">[{n}]</a> <a href="#{n}" id={n}>{sentence}</a>\n'
            for n, sentence in enumerate(text.split("\n"), 1)
        )
        head = f"<head>\n<title>{title}</title>\n</head>"
        return f'<html>\n{head}\n<body bgcolor="white">\n{anchors}</body>\n</html>'

    @staticmethod
    def convert_summaries_to_rouge_format(input_dir: StrPath, output_dir: StrPath) -> None:
        """Copy a folder of texts, and convert them to the SEE format.

        Parameters
        ----------
        input_dir
            The folder of texts, which have one sentence on each line.
        output_dir
            The folder for the copies. It is made if necessary.

        Examples
        --------
        >>> Path("texts").mkdir(exist_ok=True)
        >>> _ = Path("texts/1.txt").write_text("It rained.")
        >>> Rouge155.convert_summaries_to_rouge_format("texts", "see")
        >>> os.listdir("see")
        ['1.txt']
        """
        DirectoryProcessor.process(input_dir, output_dir, Rouge155.convert_text_to_rouge_format)

    @staticmethod
    def write_config_static(
        system_dir: StrPath,
        system_filename_pattern: str,
        model_dir: StrPath,
        model_filename_pattern: str,
        config_file_path: StrPath,
        system_id: int | str | None = None,
    ) -> None:
        r"""Write the XML configuration that pairs the files of two folders.

        Parameters
        ----------
        system_dir, model_dir
            The folders of predictions and of references.
        system_filename_pattern
            A pattern for the start of a file's name. Its first group is the document's ID.
        model_filename_pattern
            The same for references, with ``#ID#`` in place of the ID.
        config_file_path
            The file to write.
        system_id
            The system's name in the output.

        Examples
        --------
        >>> Path("texts").mkdir(exist_ok=True)
        >>> _ = Path("texts/1.txt").write_text("It rained.")
        >>> Rouge155.write_config_static("texts", r"(\d+)", "texts", "#ID#", "config.xml", 1)
        >>> '<P ID="1">1.txt</P>' in Path("config.xml").read_text()
        True
        """
        pairs = pair_files(system_dir, system_filename_pattern, model_dir, model_filename_pattern)
        document = configuration(pairs, system_dir, model_dir, system_id)
        Path(config_file_path).write_bytes(document.encode())

    def write_config(
        self, config_file_path: StrPath | None = None, system_id: int | str | None = None
    ) -> None:
        """Write the XML configuration for this object's folders, and set `config_file`.

        Parameters
        ----------
        config_file_path
            The file to write. The default is a temporary file.
        system_id
            The system's name in the output. The default is 1.

        Examples
        --------
        >>> Path("texts").mkdir(exist_ok=True)
        >>> _ = Path("texts/1.txt").write_text("It rained.")
        >>> rouge = Rouge155()
        >>> rouge.system_dir = rouge.model_dir = "texts"
        >>> rouge.system_filename_pattern, rouge.model_filename_pattern = "([0-9]+)", "#ID#"
        >>> rouge.write_config("config.xml")
        >>> rouge.config_file
        'config.xml'
        """
        system_dir, model_dir = self._folders()
        if self.system_filename_pattern is None or self.model_filename_pattern is None:
            raise ValueError("set system_filename_pattern and model_filename_pattern first")
        path = config_file_path or os.path.join(temporary_folder(self), "rouge_conf.xml")
        self.config_file = path
        sides = system_dir, self.system_filename_pattern, model_dir, self.model_filename_pattern
        self.write_config_static(*sides, path, system_id or 1)

    def split_sentences(self) -> None:
        """Use copies of both folders with one sentence on each line. This needs NLTK's Punkt.

        Examples
        --------
        >>> Path("texts").mkdir(exist_ok=True)
        >>> _ = Path("texts/1.txt").write_text("It rained. We left.")
        >>> rouge = Rouge155()
        >>> rouge.system_dir = rouge.model_dir = "texts"
        >>> rouge.split_sentences()
        >>> Path(rouge.system_dir, "1.txt").read_text().splitlines()
        ['It rained.', 'We left.']
        """
        splitter = PunktSentenceSplitter()
        self._rewrite(lambda text: "\n".join(splitter.split(text)))

    def evaluate(self, system_id: int | str = 1, rouge_args: str | None = None) -> str:
        """Score summaries that are already in the SEE format.

        Parameters
        ----------
        system_id
            The system's name in the output.
        rouge_args
            The script's options. As in pyrouge, those given to the constructor win.

        Returns
        -------
        str
            The script's output.

        Examples
        --------
        >>> Path("texts").mkdir(exist_ok=True)
        >>> page = Rouge155.convert_text_to_rouge_format("It rained.")
        >>> _ = Path("texts/1.txt").write_text(page)
        >>> rouge = Rouge155()
        >>> rouge.system_dir = rouge.model_dir = "texts"
        >>> rouge.system_filename_pattern, rouge.model_filename_pattern = "([0-9]+)", "#ID#"
        >>> rouge.output_to_dict(rouge.evaluate())["rouge_1_recall"]
        1.0
        """
        self.write_config(system_id=system_id)
        options = (self.args or rouge_args or _DEFAULT_OPTIONS).split()
        stemming = ["-m"] if self.stemming else []
        command = ["-e", os.fspath(self._data_dir), *options, *stemming, str(self.config_file)]
        blocks = []
        try:
            flags, arguments = split_arguments(command, warn)
            installed = "empty" if has_empty_exceptions(flags["e"]) else "full"
            flags.setdefault("exceptions", self.exceptions or installed)
            for block in run(flags, arguments, warn):
                blocks.append(block)
        except rouge155.Rouge155Error as error:
            raise _ScriptError(2, ["rouge155", *command], b"".join(blocks), str(error)) from None
        return b"".join(blocks).decode(errors="replace")

    def convert_and_evaluate(
        self,
        system_id: int | str = 1,
        split_sentences: bool = False,
        rouge_args: str | None = None,
    ) -> str:
        """Score plain texts.

        Afterwards `system_dir` and `model_dir` name converted copies, which exist as long as this
        object does. A later call reads the original folders again.

        Parameters
        ----------
        system_id, rouge_args
            The same as in `evaluate`.
        split_sentences
            Whether NLTK's Punkt finds the sentences. Otherwise each line is one.

        Returns
        -------
        str
            The script's output.

        Examples
        --------
        >>> Path("texts").mkdir(exist_ok=True)
        >>> _ = Path("texts/1.txt").write_text("It rained.")
        >>> rouge = Rouge155()
        >>> rouge.system_dir = rouge.model_dir = "texts"
        >>> rouge.system_filename_pattern, rouge.model_filename_pattern = "([0-9]+)", "#ID#"
        >>> rouge.convert_and_evaluate(rouge_args="-n 1 -a").splitlines()[1]
        '1 ROUGE-1 Average_R: 1.00000 (95%-conf.int. 1.00000 - 1.00000)'
        """
        sources = [self._source(folder) for folder in self._folders()]
        self._system_dir, self._model_dir = sources
        if split_sentences:
            self.split_sentences()
        self._rewrite(self.convert_text_to_rouge_format)
        self._sources.update(zip(self._folders(), sources, strict=True))
        return self.evaluate(system_id, rouge_args)

    def output_to_dict(self, output: str) -> dict[str, float]:
        """Read the averages from the script's output.

        Parameters
        ----------
        output
            The output. As in pyrouge, only lines with a numeric system ID and a 95% interval
            are read.

        Returns
        -------
        dict
            Keys such as ``rouge_1_f_score``. Those that end in ``_cb`` and ``_ce`` hold the
            ends of the interval.

        Examples
        --------
        >>> line = "1 ROUGE-1 Average_R: 0.50000 (95%-conf.int. 0.40000 - 0.60000)"
        >>> Rouge155().output_to_dict(line)
        {'rouge_1_recall': 0.5, 'rouge_1_recall_cb': 0.4, 'rouge_1_recall_ce': 0.6}
        """
        scores: dict[str, float] = {}
        for label, measure, *numbers in _AVERAGE.findall(output):
            key = f"{label.lower().replace('-', '_')}_{_MEASURES[measure]}"
            scores.update(zip([key, f"{key}_cb", f"{key}_ce"], map(float, numbers), strict=True))
        return scores

    def _folders(self) -> tuple[StrPath, StrPath]:
        if self._system_dir is None or self._model_dir is None:
            raise ValueError("set system_dir and model_dir first")
        return self._system_dir, self._model_dir

    def _source(self, folder: StrPath) -> StrPath:
        """Return the original of a converted folder if it still exists, or else the folder."""
        source = self._sources.get(folder, folder)
        return source if os.path.isdir(source) else folder

    def _rewrite(self, function: Callable[[str], str]) -> None:
        def copy(source: StrPath) -> StrPath:
            # On a second call pyrouge converts its own copies again, which empties them.
            if source in self._sources:
                return source
            target = temporary_folder(self)
            DirectoryProcessor.process(source, target, function)
            return target

        self._system_dir, self._model_dir = map(copy, self._folders())
