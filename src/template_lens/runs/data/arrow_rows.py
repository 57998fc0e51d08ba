"""Rows from Parquet and from Hub data sets, which both need the `data` extra."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.runs.data import rows
from template_lens.runs.data.rows import Row, Source

_BATCH = 64


def parquet_rows(path: Path) -> Iterator[Row]:
    arrow, parquet = _extra("pyarrow", "Parquet"), _extra("pyarrow.parquet", "Parquet")
    try:
        with path.open("rb") as stream:
            yield from _numbered(parquet.ParquetFile(stream).iter_batches(_BATCH))
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        raise TemplateLensError(
            f"Cannot read {path} as Parquet: {error} Check that the file is complete."
        ) from None


def hub_source(name: str, config: str | None, split: str | None) -> Source:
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
    every = (fields for batch in batches for fields in batch.to_pylist())
    for number, fields in enumerate(every, 1):
        yield Row(number, rows.TOO_DEEP if rows.too_deep(fields) else fields)


def _extra(module: str, needed_for: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise TemplateLensError(
            f"{needed_for} needs the data extra: pip install 'template-lens[data]'."
        ) from None
