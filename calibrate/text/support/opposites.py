"""English words that say the opposite of each other."""

from collections import defaultdict
from functools import cache, lru_cache

from calibrate.text.negation import negated_word
from calibrate.text.stems import stem

# On each line, every word before the slash is opposed to every word after it.
_OPPOSED = """
increase rise rose grow growth raise boost gain expand / decrease decline drop fall reduce cut shrink
improve improvement enhance / worsen decline decrease reduce harm hinder
high higher highest / low lower lowest
more most many / less least fewer few
above over exceed / below under
maximum maximize / minimum minimize
large big huge major significant / small tiny minor slight
long / short brief
fast quick rapid / slow
early / late
before prior / after
first / last
old older / young new
start begin open launch / end finish close stop
good better best great excellent superior outperform / bad worse worst poor terrible inferior underperform
positive optimistic confident / negative pessimistic doubtful
strong strength robust / weak
easy simple / hard difficult complex complicated
cheap affordable / expensive costly
free complimentary / paid
profit gain / loss
win / lose
success succeed successful pass / fail failure
accept approve agree allow permit grant confirm / reject refuse deny decline forbid prohibit ban block oppose
support praise / oppose criticize
like love enjoy / hate
happy glad pleased excited satisfied / sad upset angry disappointed
include add / exclude remove omit
enable activate / disable
required mandatory / optional
always often frequently common / rarely seldom rare
same similar / different
true correct / false wrong
safe / dangerous risky
public / private
internal inside indoor / external outside outdoor
online / offline
automatic / manual
permanent / temporary
buy / sell
lend / borrow
send / receive
import / export
upload / download
upgrade / downgrade
arrive / leave depart
remember / forget
present / absent
full / empty
hot warm / cold cool
wet / dry
north northern / south southern
east eastern / west western
man male boy / woman female girl
father dad / mother mom
brother / sister
son / daughter
husband / wife
guilty / innocent
alive / dead
morning / evening afternoon night
today / tomorrow yesterday
"""
_PREFIXES = ("un", "in", "im", "il", "ir", "non", "dis")


@lru_cache(maxsize=1 << 14)
def opposites(word: str) -> tuple[str, ...]:
    """The stems opposed to a folded word, with those that a prefix such as "un" makes or unmakes."""
    found = set(_table().get(stem(word), ()))
    if root := negated_word(word):
        found.add(stem(root))
    found.update(stem(prefix + word) for prefix in _PREFIXES if negated_word(prefix + word) == word)
    return tuple(sorted(found - {stem(word)}))


@cache
def _table() -> dict[str, set[str]]:
    table: dict[str, set[str]] = defaultdict(set)
    for line in _OPPOSED.strip().splitlines():
        these, those = ({stem(word) for word in side.split()} for side in line.split("/"))
        for key in these:
            table[key] |= those
        for key in those:
            table[key] |= these
    return table
