"""The samples of Inspect's logs.

A `.json` log is one object: a header, and `samples`. An `.eval` log is a zip archive of
`header.json` and a `samples/<id>_epoch_<epoch>.json` for each sample. Until the evaluation ends,
`_journal/start.json` stands in for the header.
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.printable import one_line
from template_lens.runs.data import rows
from template_lens.runs.data.archive import Archive, DamagedMemberError, open_archive
from template_lens.runs.data.columns import is_chat, look_up
from template_lens.runs.data.rows import Row, Source, broken
from template_lens.runs.storing.records import Fault

_VERSIONS = (1, 2)
_HEADERS = ("header.json", "_journal/start.json")
_SAMPLE = re.compile(r"samples/(.*)_epoch_(\d{1,9})\.json", re.DOTALL)
_ATTACHMENT = re.compile(r'(?<!\\)"(?:attachment|tc)://(\w+)"')
# The rest is mostly the transcript of events, which repeats the messages many times over.
_KEPT = ("id", "epoch", "input", "choices", "target", "messages", "output", "metadata", "error")
_MAX_SAMPLE_BYTES = 256_000_000

Sample = dict[str, Any]


def is_log(document: Mapping[str, Any]) -> bool:
    samples = document.get("samples")
    has_epochs = isinstance(samples, list) and any(
        isinstance(sample, dict) and "epoch" in sample for sample in samples
    )
    return "version" in document and (has_epochs or isinstance(document.get("eval"), dict))


def document_source(path: Path, log: Mapping[str, Any]) -> Source:
    samples = log.get("samples")
    samples = samples if isinstance(samples, list) else []
    notes = _check(path, log, len(samples))
    read = [Row(number, _fields(sample)) for number, sample in enumerate(samples, 1)]
    return Source(path.name, lambda: iter(read), notes=notes, inspect=True)


def archive_source(path: Path) -> Source:
    with open_archive(path) as archive:
        names = sorted(filter(_SAMPLE.fullmatch, archive.members), key=_order)
        header = _header(path, archive)
        has_chunks = any(name.endswith("/sample.json") for name in archive.members)
    if has_chunks:
        raise TemplateLensError(
            f"{path} keeps samples in chunks, a layout that this version cannot read. Give the "
            "log from which it was converted."
        )

    def read() -> Iterator[Row]:
        with open_archive(path) as archive:
            for number, name in enumerate(names, 1):
                yield Row(number, _fields(_member(archive, name)))

    return Source(path.name, read, notes=_check(path, header, len(names)), inspect=True)


def _order(name: str) -> tuple[int, str]:
    """Inspect's own order: by epoch, and then by id."""
    sample_id, epoch = _SAMPLE.findall(name)[0]
    return int(epoch), sample_id.zfill(20) if sample_id.isdigit() else sample_id


def _header(path: Path, archive: Archive) -> Mapping[str, Any]:
    name = next((name for name in _HEADERS if name in archive.members), None)
    if name is None:
        raise TemplateLensError(
            f"{path} is not one of Inspect's logs: it has no header.json. Check the file."
        )
    header = _member(archive, name)
    if not isinstance(header, dict):
        raise TemplateLensError(f"{path} is damaged: its {name} cannot be read. Copy it again.")
    return header if name == _HEADERS[0] else header | {"status": "started"}


def _member(archive: Archive, name: str) -> object:
    if archive.members[name].file_size > _MAX_SAMPLE_BYTES:
        message = f"The sample unpacks to over the limit of {_MAX_SAMPLE_BYTES:,} bytes."
        return rows.TOO_LARGE.model_copy(update={"message": message})
    try:
        return json.loads(archive.read(name))
    except RecursionError:
        return rows.TOO_DEEP
    except (DamagedMemberError, ValueError):
        return broken(f"{one_line(name, 100)} in the log is damaged. Copy the log again.")


def _check(path: Path, header: Mapping[str, Any], samples: int) -> tuple[str, ...]:
    """Refuse a log that cannot be read, and return the notes on one that can."""
    version, status = header.get("version"), header.get("status", "success")
    if version not in _VERSIONS:
        raise TemplateLensError(
            f"{path} is one of Inspect's logs, of the unknown version {one_line(repr(version), 20)}"
            f". template-lens reads up to version {_VERSIONS[-1]}. Upgrade it."
        )
    state = f"Its status is {one_line(repr(status), 20)}"
    if not samples:
        remedy = "Evaluate again without --no-log-samples" if status == "success" else state
        raise TemplateLensError(f"{path} is one of Inspect's logs, but has no samples. {remedy}.")
    note = "This is one of Inspect's logs: each epoch of each sample is a problem."
    return (note,) if status == "success" else (note, f"{state}, so it may lack samples.")


def _fields(sample: object) -> Sample | Fault:
    if isinstance(sample, Fault):
        return sample
    if not isinstance(sample, dict):
        return broken("The sample is not a JSON object. Copy the log again.")
    kept = {key: sample[key] for key in _KEPT if key in sample}
    if rows.too_deep(kept):
        return rows.TOO_DEEP
    attachments = _attachments(sample)
    try:
        texts = [attachments[name] for name in _ATTACHMENT.findall(json.dumps(kept))]
    except KeyError:
        return broken("The sample refers to an attachment that the log lacks. Copy the log again.")
    if sum(map(len, texts)) > rows.MAX_ROW_CHARACTERS:
        return rows.TOO_LARGE
    whole = _ATTACHMENT.sub(lambda used: json.dumps(attachments[used[1]]), json.dumps(kept))
    fields: Sample = json.loads(whole)
    fields["messages"] = fields.get("messages") or _conversation(fields)
    if not is_chat(fields["messages"]):
        return broken("The sample's messages are not a conversation. Copy the log again.")
    target = fields.get("target")
    is_choice = fields.get("choices") and (
        not sample.get("scores") or look_up(sample, "scores.choice")
    )
    # The choice() scorer wants every letter, where the others take any of the targets.
    if is_choice and re.fullmatch(r"[\W A-Z]+", str(target)):
        fields["target"] = ", ".join(sorted(re.findall("[A-Z]", str(target))))
    return fields | {"messages": _without_prodding(fields["messages"], fields.get("input"))}


def _without_prodding(messages: list[Sample], asked: object) -> list[Sample]:
    """An agent's loop adds turns such as "Please proceed" after the sample's own question."""
    users = [at for at, turn in enumerate(messages) if turn.get("role") == "user"]
    own = [at for at in users if messages[at].get("source") == "input"]
    own = own or [at for at in users if messages[at].get("content") == asked] or users
    return [turn for at, turn in enumerate(messages) if at not in users or at <= own[-1]]


def _attachments(sample: Sample) -> dict[str, str]:
    """Older logs keep them in the transcript."""
    transcript = sample.get("transcript")
    held = transcript.get("content") if isinstance(transcript, dict) else sample.get("attachments")
    return {k: v for k, v in held.items() if isinstance(v, str)} if isinstance(held, dict) else {}


def _conversation(fields: Sample) -> list[Any]:
    """The input and the output, for a sample whose solver kept no messages."""
    asked, output = fields.get("input"), fields.get("output")
    turns = asked if isinstance(asked, list) else [{"role": "user", "content": asked}]
    message = look_up(output, "choices.0.message")
    return [*turns, {**message, "role": "assistant"}] if isinstance(message, dict) else turns
