"""A function in another process, such as vitest's, called as if it were Python's, over lines of JSON.

The other side has the cases. It is sent ``{"call": 7, "case": 2}``. It answers, in any order, with that
"call" and either "value", "is_stream", "taken" and "seconds", or an "error" with its name, message,
status and headers.
"""

import json
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from itertools import count
from typing import Any, TextIO

from calibrate.calling.caller import Caller
from calibrate.calling.calls import Case
from calibrate.calling.outputs import outputs_of
from calibrate.calling.replies import reply_fields
from calibrate.calling.streams import Pieces
from calibrate.goldens.jsonl import Record
from calibrate.threads import in_daemon_thread

_PLACE = "calibrate_case"


class RemoteFunction:
    def __init__(self, answers: Iterable[bytes], calls: TextIO) -> None:
        self._calls, self._numbers, self._lock = calls, count(), threading.Lock()
        self._waiting: dict[int, Future[Record]] = {}
        self._is_closed = False
        in_daemon_thread(lambda: self._read(answers))

    def outputs(
        self, cases: Sequence[Case], samples: int, jobs: int | None, timeout: float | None
    ) -> list[Record]:
        placed = [{**case, _PLACE: place} for place, case in enumerate(cases)]
        rows = outputs_of(Caller(self._call, "your function", jobs, timeout), placed, samples)
        return [{key: value for key, value in row.items() if key != _PLACE} for row in rows]

    def _call(self, question: str, calibrate_case: int) -> Record:
        with self._lock:
            if self._is_closed:
                raise EOFError("the test has ended")
            number = next(self._numbers)
            waiting = self._waiting.setdefault(number, Future())
            print(json.dumps({"call": number, "case": calibrate_case}), file=self._calls, flush=True)
        answer = waiting.result()
        if "error" in answer:
            raise _exception(answer["error"])
        value = Pieces(answer["value"]) if answer.get("is_stream") else answer.get("value")
        # A field of the golden row that the function read is part of the input, and stays.
        return answer["taken"] | reply_fields(value, answer["seconds"])

    def _read(self, answers: Iterable[bytes]) -> None:
        try:
            for answer in map(json.loads, answers):
                self._waiting.pop(answer["call"]).set_result(answer)
        finally:
            with self._lock:
                self._is_closed = True
                for waiting in self._waiting.values():
                    waiting.set_exception(EOFError("the test has ended"))


def _exception(error: Record) -> Exception:
    """With the name and the attributes by which a passing fault is known."""
    attributes: dict[str, Any] = {"status": error.get("status"), "headers": error.get("headers")}
    return type(str(error.get("name") or "Error"), (Exception,), attributes)(error.get("message", ""))
