"""Choose the reader for what the user named."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.runs.data import inspect_logs, rows
from template_lens.runs.data.choices import by_index
from template_lens.runs.data.columns import CHAT_NAMES, QUESTION_NAMES, look_up, plain_name
from template_lens.runs.data.json_rows import json_source
from template_lens.runs.data.rows import Row, Source, TextFile
from template_lens.runs.data.table_rows import find_header, no_header, table_rows
from template_lens.runs.storing.folder import MANIFEST

_JSON = (".jsonl", ".ndjson", ".json")
_TABLE = (".csv", ".tsv", ".tab")
_PARQUET = (".parquet", ".pq")
_TEXT = (".txt", ".text", "")
_OTHER_FILES = (".xlsx", ".xls", ".ods", ".yaml", ".yml", ".toml", ".xml", ".zip", ".eval")
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_BATCH = 64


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
        return _hub_source(str(path) if is_folder else data, config, split)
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
        return Source(path.name, lambda: _parquet_rows(path))
    if extension == ".eval":
        return inspect_logs.archive_source(path)
    file = TextFile(path)
    if extension in _JSON or re.match(r'\s*(\[\s*)?\{\s*"', file.read(4096)):
        return json_source(file)
    start = list(islice(file.filled_lines(), 5))
    # Spreadsheets save tables as .txt too.
    is_table = (
        extension in _TABLE or sum("\t" in line.strip() for _, line in start) > len(start) / 2
    )
    named = [part for path in question_columns for part in (path, path.partition(".")[0])]
    header = find_header(file, {*map(plain_name, named)} or {*QUESTION_NAMES, *CHAT_NAMES})
    # But a list of questions may hold "Problem" on a line.
    opens = header and header.line == start[0][0] and max(map(len, header.names)) < 40
    if header and (is_table or opens or header.separator == "\t"):
        note = f"Taking line {header.line} as the header, and skipping what is above it."
        notes = (note,) if header.line > start[0][0] else ()
        return Source(path.name, lambda: table_rows(file, header), header.separator, notes)
    if is_table:
        raise no_header(file, repr(question_columns[0]) if question_columns else "the questions")
    if extension not in _TEXT:
        raise TemplateLensError(
            f"Cannot tell how to read {path}. Save it as .jsonl, .json, .csv, .tsv, .parquet, or "
            ".txt with a question on each line."
        )
    return Source(
        path.name, lambda: (Row(number, {"question": line}) for number, line in file.filled_lines())
    )


def _parquet_rows(path: Path) -> Iterator[Row]:
    arrow, parquet = _extra("pyarrow", "Parquet"), _extra("pyarrow.parquet", "Parquet")
    try:
        with path.open("rb") as stream:
            yield from _numbered(parquet.ParquetFile(stream).iter_batches(_BATCH))
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        raise TemplateLensError(
            f"Cannot read {path} as Parquet: {error} Check that the file is complete."
        ) from None


def _hub_source(name: str, config: str | None, split: str | None) -> Source:
    """A data set on the Hub, or a folder laid out as one."""
    datasets = _extra("datasets", "A Hub data set")
    if progress.is_quiet():
        datasets.disable_progress_bars()
    try:
        splits = _load(datasets, name, config)
    except Exception as error:  # The library raises a different type for each cause.
        missing = "" if Path(name).exists() else "There is no such file here. "
        raise TemplateLensError(
            f"Cannot load the data set {name}. {missing}The datasets library says: {error}\n"
            "Check the name, --config and the network."
        ) from None
    chosen = _choose_split(name, list(splits), split)
    table = splits[chosen].with_format("arrow")
    return Source(
        " ".join(filter(None, [name, config, chosen])),
        lambda: _numbered(table.iter(_BATCH)),
        notes=() if split else (f"Reading the split {chosen!r}. --split chooses another.",),
    )


def _load(datasets: Any, name: str, config: str | None) -> Any:
    if any(Path(name, mark).exists() for mark in ("dataset_dict.json", "state.json")):
        saved = datasets.load_from_disk(name)
        return saved if isinstance(saved, dict) else {"train": saved}
    return datasets.load_dataset(name, config)


def _choose_split(name: str, splits: list[str], split: str | None) -> str:
    chosen = split or (splits[0] if len(splits) == 1 else "test")
    if chosen not in splits:
        raise TemplateLensError(
            f"{name} has no split {chosen!r}. Choose one with --split: {', '.join(splits)}."
        )
    return chosen


def _numbered(batches: Iterable[Any]) -> Iterator[Row]:
    every = (fields for batch in batches for fields in _with_label_names(batch))
    for number, fields in enumerate(every, 1):
        yield Row(number, rows.TOO_DEEP if rows.too_deep(fields) else fields)


def _with_label_names(batch: Any) -> list[dict[str, Any]]:
    """A column of `ClassLabel` holds each label's index, and -1 where the label is withheld."""
    described = (batch.schema.metadata or {}).get(b"huggingface", b"").decode(errors="replace")
    features = look_up(described, "info.features")
    fields: list[dict[str, Any]] = batch.to_pylist()
    for column in batch.schema.names:
        if isinstance(names := look_up(features, f"{column}.names"), list):
            for row in fields:
                row[column] = by_index(row[column], names)
    return fields


def _extra(module: str, needed_for: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise TemplateLensError(
            f"{needed_for} needs the data extra: pip install 'template-lens[data]'."
        ) from None
