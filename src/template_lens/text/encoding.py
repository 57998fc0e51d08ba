"""The encoding of a user's file. chardet chooses it for all that is not UTF-8."""

import io
import re
from itertools import islice
from typing import IO

from template_lens import progress
from template_lens.errors import TemplateLensError

# What editors and spreadsheets save. Among older encodings, chardet takes £ for ú.
_ENCODINGS = (
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp932", "cp949", "cp874"),
    *("ascii", *(f"cp{page}" for page in range(1250, 1258))),
)
_SAMPLE_LINES, _LINE_BYTES = 200, 65_536
# A lone sign, as in "3 × 4", tells nothing of the language. chardet reads it as Thai.
_LONE_SIGN = re.compile(rb"(?<![\x80-\xffA-Za-z\0])[\x80-\xff](?![\x80-\xffA-Za-z\0])")


def encoding_of(stream: IO[bytes], name: str) -> str:
    """A codec's name. A guess is noted, so that the user can check it."""
    lines = iter(lambda: stream.readline(_LINE_BYTES), b"")
    telling = (line for line in lines if not line.isascii() or b"\0" in line[:8])
    sample = b"".join(islice(telling, _SAMPLE_LINES))
    if _is_mostly_utf8(sample):
        return "utf-8-sig"

    import chardet

    words = _LONE_SIGN.sub(b"", sample)
    encoding = chardet.detect(words, include_encodings=_ENCODINGS, prefer_superset=True)["encoding"]
    if encoding is None:
        raise TemplateLensError(
            f"{name} is not a text file. Save it as UTF-8. If it is a spreadsheet, save it as CSV.",
            "malformed file",
        )
    if not encoding.lower().startswith("utf"):
        progress.note(f"Reading {name} as {encoding}. If letters look wrong, save it as UTF-8.")
    return encoding


def decode(content: bytes, name: str) -> str:
    encoding = encoding_of(io.BytesIO(content), name)
    try:
        return content.decode(encoding)
    except UnicodeError:
        raise undecodable(name) from None


def undecodable(name: str) -> TemplateLensError:
    return TemplateLensError(
        f"{name} is damaged, or mixes encodings. Save it as UTF-8.", "malformed file"
    )


def _is_mostly_utf8(sample: bytes) -> bool:
    """For one stray byte, chardet would have the whole file garbled as another encoding."""
    text = sample.decode(errors="surrogateescape")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return 2 * len(re.findall("[\udc80-\udcff]", text)) <= beyond_ascii and "\0" not in text[:8]
