"""Outputs that must be XML or CSV."""

import csv
import io
import re
from dataclasses import dataclass

from calibrate.display import count, excerpt
from calibrate.errors import InputError
from calibrate.goldens.row import Row
from calibrate.scorers.base import YesNo
from calibrate.text.formats import markdown
from calibrate.text.phrases import quoted
from calibrate.text.replies.reasoning import reply_of

# "Sorry, I can't." would parse as two fields.
_SENTENCE = re.compile(r"[^,;|\t]++(?:, [^,;|\t]++)++(?<=[.!:])")


@dataclass(frozen=True, kw_only=True)
class Xml(YesNo):
    """The output is well-formed XML.

    `root` names the outermost element. With `extract = true`, the XML may stand in a code fence or in
    prose. A document that declares entities fails.
    """

    root: str | None = None
    extract: bool = False

    version = 3
    reads = "raw"

    def fault(self, row: Row) -> str | None:
        text = (reply_of(row.output) if self.extract else row.output).strip()
        fault = self._fault_in(text)
        if not fault:
            return None
        fenced = markdown.bodies(text, "xml")
        if not self.extract:
            return f"not well-formed XML: {markdown.FENCED}" if fenced else fault
        tagged = text[text.find("<") : text.rfind(">") + 1] if "<" in text else text
        return self._fault_in(max(fenced, key=len, default=tagged).strip())

    def _fault_in(self, text: str) -> str | None:
        from defusedxml import DefusedXmlException
        from defusedxml.ElementTree import ParseError, fromstring

        try:
            tag = fromstring(text).tag.rpartition("}")[2]
        except DefusedXmlException:
            return "the XML declares entities, which are not allowed"
        except (ParseError, ValueError) as error:
            return f"not well-formed XML: {excerpt(str(error), 120)}"
        if self.root not in (None, tag):
            return f"the outermost element must be <{self.root}>, not <{excerpt(tag)}>"
        return None


@dataclass(frozen=True, kw_only=True)
class Csv(YesNo):
    """The output is CSV, with as many fields in each line.

    `columns` is the header that it must have; without that, it needs two fields a line or more, and a
    first line that is not a sentence. With `extract = true`, the CSV may stand in a code fence.
    """

    columns: tuple[str, ...] | None = None
    delimiter: str = ","
    extract: bool = False

    version = 3
    reads = "raw"

    def __post_init__(self) -> None:
        if len(self.delimiter) != 1 or self.delimiter in '"\r\n':
            raise InputError(
                f'"delimiter" must be one character, such as ";" or "\\t", not {self.delimiter!r}.'
            )

    def fault(self, row: Row) -> str | None:
        text = reply_of(row.output) if self.extract else row.output
        fenced = markdown.bodies(text, "csv", "tsv")
        if not fenced or (not text.lstrip().startswith(("```", "~~~")) and not self._fault_in(text)):
            return self._fault_in(text)
        return self._fault_in(max(fenced, key=len)) if self.extract else f"not valid CSV: {markdown.FENCED}"

    def _fault_in(self, text: str) -> str | None:
        lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
        reader = csv.reader(lines, delimiter=self.delimiter, strict=True, skipinitialspace=True)
        try:
            records = [
                (reader.line_num, record) for record in reader if "".join(record).strip() or record[1:]
            ]
        except csv.Error as error:
            return f"not valid CSV: {error} on line {reader.line_num:,}"
        if not records:
            return "not valid CSV: it is empty"
        header = [name.strip() for name in records[0][1]]
        if self.columns and tuple(header) != self.columns:
            return f"the header must be {quoted(self.columns, 30)}, not {quoted(header)}"
        if not self.columns and len(header) < 2:
            return f"not valid CSV: the first line has no {self.delimiter!r}"
        if not self.columns and _SENTENCE.fullmatch(first := text.strip().splitlines()[0].strip()):
            return f'not valid CSV: the first line is a sentence, "{excerpt(first, 60)}"'
        for line, record in records:
            if len(record) != len(header):
                return f"line {line:,} has {count(len(record), 'field')}, and the first has {len(header):,}"
        return None
