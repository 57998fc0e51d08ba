"""Choose the reader for what the user named."""

import re
from collections.abc import Sequence
from pathlib import Path

from template_lens.errors import TemplateLensError
from template_lens.runs.data import inspect_logs
from template_lens.runs.data.arrow_rows import hub_source, parquet_rows
from template_lens.runs.data.columns import CHAT_NAMES, QUESTION_NAMES, plain_name
from template_lens.runs.data.json_rows import json_rows, only_object
from template_lens.runs.data.rows import Row, Source
from template_lens.runs.data.table_rows import Header, find_header, no_header, table_rows
from template_lens.runs.data.text_file import TextFile
from template_lens.runs.storing.folder import MANIFEST

_JSON = (".jsonl", ".ndjson", ".json")
_TABLE = (".csv", ".tsv", ".tab")
_PARQUET = (".parquet", ".pq")
_TEXT = (".txt", ".text", "")
_OTHER_FILES = (".xlsx", ".xls", ".ods", ".yaml", ".yml", ".toml", ".xml", ".zip", ".eval")
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def open_source(
    data: str, config: str | None, split: str | None, question_columns: Sequence[str]
) -> Source:
    path = Path(data).expanduser()
    try:
        is_file, is_folder, exists = path.is_file(), path.is_dir(), path.exists()
    except OSError as error:
        raise TemplateLensError(f"Cannot read {data}: {error.strerror}. Check the path.") from None
    if is_file:
        if config or split:
            raise TemplateLensError(
                f"{data} is a file, and --config and --split are for Hub data sets. Leave them out."
            )
        return _file_source(path, question_columns)
    if is_folder and (path / MANIFEST).exists():
        raise TemplateLensError(f"{data} is a run folder. To reuse its variants, use --reference.")
    if is_folder and (log := max(path.glob("*.eval"), default=None)):
        raise TemplateLensError(f"{data} is a folder of logs. Give one of them, such as {log}.")
    if is_folder or (not exists and _is_hub_name(data)):
        return hub_source(str(path) if is_folder else data, config, split)
    if exists or data == "-":
        raise TemplateLensError("A run cannot read from a pipe. Save the data to a file first.")
    raise TemplateLensError(f"There is no file {data}. Check the path.")


def _is_hub_name(data: str) -> bool:
    extensions = {*_JSON, *_TABLE, *_PARQUET, *_TEXT, *_OTHER_FILES} - {""}
    return bool(_HUB_NAME.fullmatch(data)) and _extension(Path(data)) not in extensions


def _extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _file_source(path: Path, question_columns: Sequence[str]) -> Source:
    extension = _extension(path)
    if extension in _PARQUET:
        return Source(path.name, lambda: parquet_rows(path))
    if extension == ".eval":
        return inspect_logs.archive_source(path)
    file = TextFile(path)
    notes: tuple[str, ...] = ()
    if extension in _JSON or _looks_like_json(file):
        return _json_source(file, notes)
    header = _header(file, question_columns)
    if header:
        if header.line > _first_line(file):
            notes += (f"Taking line {header.line} as the header, and skipping what is above it.",)
        return Source(path.name, lambda: table_rows(file, header), header.separator == ";", notes)
    if extension in _TABLE:
        raise no_header(file, repr(question_columns[0]) if question_columns else "the questions")
    if extension not in _TEXT:
        raise TemplateLensError(
            f"Cannot tell how to read {path}. Save it as .jsonl, .json, .csv, .tsv, .parquet, or "
            ".txt with a question on each line."
        )
    return Source(
        path.name,
        lambda: (Row(number, {"question": line}) for number, line in file.filled_lines()),
        notes=notes,
    )


def _json_source(file: TextFile, notes: tuple[str, ...]) -> Source:
    whole = only_object(file) or {}
    if inspect_logs.is_log(whole):
        return inspect_logs.document_source(file.path, whole)
    if {"results", "configs"} <= whole.keys():
        raise TemplateLensError(
            f"{file.path} holds the scores of lm-evaluation-harness, and no answers. Give the "
            "samples_*.jsonl file that its --log_samples writes."
        )
    return Source(file.path.name, lambda: json_rows(file), notes=notes)


def _looks_like_json(file: TextFile) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', file.read(4096)))


def _first_line(file: TextFile) -> int:
    return next(file.filled_lines())[0]


def _header(file: TextFile, question_columns: Sequence[str]) -> Header | None:
    named = [part for path in question_columns for part in (path, path.partition(".")[0])]
    header = find_header(file, {*map(plain_name, named)} or {*QUESTION_NAMES, *CHAT_NAMES})
    if header is None or _extension(file.path) in _TABLE:
        return header
    # Spreadsheets save tables as .txt too, but a list of questions may hold "Problem" on a line.
    is_table = header.line == _first_line(file) or header.separator == "\t"
    return header if is_table and all(len(name) < 40 for name in header.names) else None
