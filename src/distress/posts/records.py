"""JSON records, from one a line, an array or a run of indented objects."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple, TypedDict

import msgspec

from distress.posts.columns import is_text_name
from distress.posts.errors import InputError
from distress.posts.streams import check_record_size, split_lines

Record = dict[str, Any]

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".js")
_HEAD_RECORDS = 500
_ARCHIVE_VARIABLE = r"\s*window\.YTD\.(\w+)\.\w+\s*="
_ARRAY_START = re.compile(rf'(?:{_ARCHIVE_VARIABLE})?\s*\[(?=\s*(?:[{{\]]|"[^\n]*"\s*[,\]]))')
_WRAPPED_ARRAY_START = re.compile(r'\s*\{.{0,5000}?"orderedItems"\s*:\s*\[', re.DOTALL)
_OBJECT_START = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
_OBJECT_LINE = re.compile(r'^\{ ?"', re.MULTILINE)
_GAP = re.compile(r"[\s,]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class BadRecord(NamedTuple):
    fault: str


def is_json(suffix: str, head: str) -> bool:
    if _OBJECT_START.match(head) or _ARRAY_START.match(head):
        return True
    # A dump whose first line is damaged is still a dump.
    return bool(suffix in JSON_SUFFIXES or (suffix == "" and re.match(r'[^\n]*\n\{ ?"[^"\n]*":', head)))


class Records:
    """The records of a JSON file. They can be iterated once, and `head` looks at the first ones before."""

    def __init__(self, name: str, head: str, rest: Iterable[str]) -> None:
        self.name = name
        # Lines without this text are passed over unparsed.
        self.required_text = ""
        self.is_all_in_head = False
        variable = re.match(_ARCHIVE_VARIABLE, head)
        # What an X archive calls the file's content, such as "tweets".
        self.variable = variable[1] if variable else ""
        self._decode: Callable[[str], Any] = msgspec.json.Decoder().decode
        self._head: list[Record | BadRecord] | None = None
        self._characters_read = 0
        if start := _ARRAY_START.match(head) or _WRAPPED_ARRAY_START.match(head):
            self._rest = self._values(head[start.end() :], iter(rest), in_array=True)
        elif _OBJECT_LINE.search(head):
            self._rest = self._lines(split_lines(name, chain([head], rest)))
        else:
            self._rest = self._values(head, iter(rest), in_array=False)

    def __iter__(self) -> Iterator[Record | BadRecord]:
        return chain(self._head or (), self._rest)

    def head(self) -> list[Record | BadRecord]:
        if self._head is None:
            self._head = []
            for record in self._rest:
                self._head.append(record)
                if len(self._head) > 1 and (len(self._head) == _HEAD_RECORDS or self._characters_read > 4e6):
                    break
            else:
                self.is_all_in_head = True
        return self._head

    def unwrap(self) -> None:
        """If the file is one object such as `{"posts": [...]}`, take the records in it instead."""
        if len(head := self.head()) != 1 or isinstance(wrapper := head[0], BadRecord):
            return
        if any(is_text_name(name) and isinstance(value, str) for name, value in wrapper.items()):
            return
        lists = [value for value in wrapper.values() if isinstance(value, list) and value]
        if len(lists) == 1:
            self._head = [self._record(item, f"record {number}") for number, item in enumerate(lists[0], 1)]
        elif wrapper and all(isinstance(value, list | dict) for value in wrapper.values()):
            raise InputError(
                f"{self.name} holds columns, not records. Save it as an array of objects (in pandas, orient='records')."
            )

    def skip_fields_except(self, fields: Collection[str]) -> None:
        """Parse the remaining lines faster: a dump's line has about 100 fields, of which few matter."""
        wanted = TypedDict("wanted", dict.fromkeys(fields, Any), total=False)  # type: ignore[misc]
        self._decode = msgspec.json.Decoder(wanted).decode

    def _lines(self, lines: Iterable[str]) -> Iterator[Record | BadRecord]:
        for number, line in enumerate(lines, 1):
            if line.isspace() or self.required_text not in line:
                continue
            self._characters_read += len(line)
            try:
                try:
                    value = self._decode(line)
                except msgspec.DecodeError:  # msgspec refuses NaN and half an emoji, which real files hold.
                    value = _without_surrogates(json.loads(line.lstrip("\ufeff"), strict=False))
            except ValueError, RecursionError:
                value = None
            yield (value if type(value) is dict else BadRecord(f"{self.name}, line {number}: not a JSON object"))

    def _values(self, text: str, rest: Iterator[str], *, in_array: bool) -> Iterator[Record | BadRecord]:
        decode = json.JSONDecoder(strict=False).raw_decode
        position, number = 0, 1
        while True:
            position = _GAP.match(text, position).end()  # type: ignore[union-attr]
            if in_array and text.startswith("]", position):
                self._check_end(chain([text[position + 1 :]], rest))
                return
            try:
                value, end = decode(text, position)
                if _SURROGATE_ESCAPE.search(text, position, end):
                    value = _without_surrogates(value)
            except RecursionError:
                raise InputError(f"{self.name}, record {number}: nested too deeply to be a post.") from None
            except ValueError as error:
                unfinished = text[position:]
                # An error far from the end of the text is real; near it, the record may just go on.
                if getattr(error, "pos", 0) > len(text) - 20 or "Unterminated" in str(error):
                    check_record_size(self.name, len(unfinished))
                    if more := _take(rest, len(unfinished)):
                        text, position = unfinished + more, 0
                        continue
                if not unfinished and not in_array:
                    return
                raise InputError(
                    f"{self.name}, record {number}: the JSON is broken or cut short. Save or download it again."
                ) from None
            self._characters_read += end - position
            yield self._record(value, f"record {number}")
            position, number = end, number + 1

    def _record(self, value: object, place: str) -> Record | BadRecord:
        if isinstance(value, str):
            return {"text": value}
        return value if isinstance(value, dict) else BadRecord(f"{self.name}, {place}: not a JSON object")

    def _check_end(self, rest: Iterable[str]) -> None:
        # Reading to the end also lets a truncated archive show itself.
        if any(re.search(r"\[\s*\{", text) for text in rest):
            raise InputError(f"{self.name} holds more than one JSON array. Save each as a file of its own.")


def _take(blocks: Iterator[str], characters: int) -> str:
    """More than so many characters, if there are any: doubling keeps a long record's cost linear."""
    taken = []
    for block in blocks:
        taken.append(block)
        characters -= len(block)
        if characters < 0:
            break
    return "".join(taken)


def _without_surrogates(value: Any) -> Any:
    """Replace half an emoji, as left by a cut tweet: no output format can hold it."""
    text = json.dumps(value, ensure_ascii=False)
    return json.loads(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
