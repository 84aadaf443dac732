"""Wording that hedges, or is too casual."""

import re
from dataclasses import dataclass
from typing import ClassVar

from calibrate.goldens.row import Row
from calibrate.scorers.base import NONE_FOUND, RowScorer, Score
from calibrate.settings import require_items
from calibrate.text.phrases import places, plain, quoted
from calibrate.text.replies.answer import own_words

_ADDRESS = re.compile(r"https?://[^\s)\]\[]+")
# "May", "could" and "about" are left out: they grant permission or state facts as often as they hedge.
_HEDGES = (
    "I think, I believe, I guess, I suppose, I assume, I suspect, I'd guess, my guess, I'm not sure, "
    "I am not sure, not entirely sure, not completely sure, not 100% sure, I'm not certain, "
    "I am not certain, I'm unsure, I am unsure, I could be wrong, I may be wrong, I might be wrong, "
    "if I'm not mistaken, if I recall, if I remember, as far as I know, as far as I can tell, "
    "to my knowledge, to the best of my knowledge, it seems, it appears that, it would seem, seems to, "
    "appears to be, it's possible that, it is possible that, it's unclear, it is unclear, hard to say, "
    "difficult to say, maybe, perhaps, possibly, probably, presumably, apparently, supposedly, "
    "arguably, might, more or less"
)
_INFORMAL = (
    "lol, lmao, rofl, omg, wtf, btw, tbh, imo, imho, idk, fyi, thx, pls, plz, ur, gonna, wanna, gotta, "
    "kinda, sorta, dunno, lemme, gimme, gotcha, ain't, y'all, yeah, yep, yup, nope, nah, hey, hiya, yo, "
    "dude, bro, awesome, oops, whoops, haha, hehe, bummer, cuz, no worries, no biggie, my bad, you guys"
)


@dataclass(frozen=True, kw_only=True)
class _Wording(RowScorer):
    add: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()

    version = 3
    reads = "reply"
    direction = "lower"
    default_bounds = NONE_FOUND
    english_only = True
    listed: ClassVar[str]
    kind: ClassVar[str]

    def __post_init__(self) -> None:
        if self.add:
            require_items("add", self.add)

    def score_row(self, row: Row) -> Score:
        output = plain(_ADDRESS.sub(" ", row.output if self.raw else own_words(row.output)))
        phrases = {plain(phrase): phrase for phrase in (*self.listed.split(", "), *self.add)}
        allowed = {plain(phrase) for phrase in self.allow}
        hits = sorted((at, -len(key), key) for key in phrases.keys() - allowed for at in places(output, key))
        found, end = [], 0
        for at, _, key in hits:
            if at >= end:  # "I might be wrong" is one hedge, not two
                found.append(phrases[key])
                end = at + len(key)
        return Score(len(found), f"{self.kind}: {quoted(found)}" if found else "")


class Hedging(_Wording):
    """Number of hedges, such as "I think" and "probably".

    `add` extends the list of phrases, and `allow` takes phrases off it.
    """

    listed = _HEDGES
    kind = "hedges"


class Informal(_Wording):
    """Number of informal words, such as "gonna" and "lol".

    `add` extends the list of phrases, and `allow` takes phrases off it.
    """

    listed = _INFORMAL
    kind = "informal words"
