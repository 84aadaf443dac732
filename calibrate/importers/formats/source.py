"""What every format gives: records with their places, before any column has a meaning."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.example import Examples

#: Each record with its place: a number, counted in the source's unit, or words.
Records = Iterator[tuple[int | str, Record]]
#: In a record, the voter whose vote is its label whatever the others say.
DECIDER = "calibrate_decider"


@dataclass
class RecordSource:
    """A file or table. Each call of ``records`` starts from the top."""

    name: str
    records: Callable[[], Records]
    unit: str = "row"
    notes: list[str] = field(default_factory=list)
    #: The code page that was detected, for a text file that is not Unicode.
    encoding: str | None = None
    #: Every value is the text of a cell.
    cells: bool = False
    #: Numbers come as text, as they do from cells and from YAML.
    untyped: bool = False
    #: Cells are split by semicolons, as they are where the comma marks decimals.
    semicolons: bool = False
    #: The format is one that a golden set could be in, so its own field names are taken at their word.
    may_be_golden: bool = False
    #: For the fields that the format settles, the only columns that can hold them: none, one or a choice.
    fixed: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)
    #: The columns of people's ratings, which are the votes when the user gives a cut.
    ratings: list[tuple[str, ...]] = field(default_factory=list)
    #: Why the format holds no outputs, and the way out.
    no_outputs: str | None = None
    #: Why its labels cannot be trusted, and the way out.
    no_labels: str | None = None
    #: calibrate wrote it, so whatever it has as an output is one.
    is_ours: bool = False
    #: It is a log of calls, where a record with no output is a call that failed.
    is_log: bool = False
    #: A tool's examples, of which ``records`` gives the fields and columns.
    examples: Callable[[], Examples] | None = None
    #: The source before a tool's records were read, for a ``--map`` that names one of its columns.
    raw: "RecordSource | None" = None

    def where(self, place: int | str) -> str:
        return f"{self.unit} {place}" if isinstance(place, int) else place
