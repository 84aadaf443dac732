"""The words by which languages say yes, no and not. They are a closed class, which no library lists."""

from typing import NamedTuple


class Negators(NamedTuple):
    """Each is a regular expression for folded text. An empty one stands for nothing."""

    yes: str
    no: str
    words: str = ""
    #: Endings, and the words of a script that has no spaces.
    parts: str = ""
    #: They negate only where the other text has the word without them, as in "unmöglich".
    prefixes: tuple[str, ...] = ()
    #: "With" and "without", of which neither negates its clause.
    with_: str = ""
    without: str = ""
    #: Phrases that deny nothing, such as "not only" and "do not hesitate".
    idioms: str = ""


#: For the English sentences of a text in another language.
ENGLISH = Negators("yes", "", "not|cannot|never", parts=r"n't\b")

_LATIN_PREFIXES = ("in", "im", "ir", "il")
_NORDIC = Negators(
    "ja|jo",
    "nej|nei",
    "ikke|ikkje|inte|ej|aldrig?|inge[nt]|intet|inga",
    prefixes=("o", "u"),
    with_="med",
    without="u[td]en|utan",
    idioms="(?:inte|ikke) (?:bar[ae]|kun)|(?:tveka|glöm|tøv|glem) (?:inte|ikke)|ikke (?:nøl|glem)",
)
_CZECH_AND_SLOVAK = Negators(
    "ano|áno",
    "ne|nie",
    r"nie|není|nejsou|nelze|nem[ůôo][žh]\w+|nikdy|žádn\w+|žiadn\w+",
    prefixes=("ne",),
    with_="se?|so",
    without="bez",
)
_SOUTH_SLAVIC = Negators(
    "da|ja",
    "ne",
    r"ne|nije|nisu|ni|niso|nema\w*|neće\w*|nikada?|nikoli",
    prefixes=("ne",),
    with_="sa?|z",
    without="br?ez",
    idioms="ne samo",
)
_MALAY = Negators(
    "ya|iya",
    "tidak|bukan",
    "tidak|tak|bukan|belum|jangan|tiada",
    with_="dengan",
    without="tanpa",
    idioms="(?:tidak|bukan) hanya|jangan (?:ragu|lupa|khawatir)",
)
_CHINESE = Negators(
    "是的?|[对對]的?|可以",
    "不[是行]?|不可以",
    parts="不|[没沒]有?|[无無]法?|未|[并並]非|勿",
    idioms="不(?:[过過仅僅但同错錯少久论論管]|好意思|要忘)|[无無](?:[论論线線]|理由|[条條]件)|未[来來]",
)

BY_LANGUAGE = {
    "de": Negators(
        "ja|doch",
        "nein",
        "nichts?|nie|niemals|niemand|kein(?:e[mnrs]?)?|weder",
        prefixes=("un",),
        with_="mit|gegen",
        without="ohne",
        idioms=r"nicht nur|(?:zögern? |vergessen |vergiss )(?:sie )?nicht|keine? (?:problem|sorge)",
    ),
    "nl": Negators(
        "ja",
        "neen?",
        "niets?|nooit|niemand|geen",
        prefixes=("on",),
        with_="met",
        without="zonder",
        idioms="niet alleen|(?:aarzel|vergeet) niet|geen (?:probleem|zorgen)",
    ),
    "fr": Negators(
        "oui|si",
        "non",
        # "Ne" alone is no negation: "ne … que" means "only".
        r"pas|non|jamais|aucune?|rien|ne(?= (?:\S+ ){1,2}plus\b)",
        parts=r"\bn'(?=\S+ plus\b)",
        prefixes=_LATIN_PREFIXES,
        with_="avec",
        without="sans",
        idioms=r"non seulement|n'(?:hésit|oubli)\w+ pas|inquiét\w+ pas|pas de (?:problème|souci)",
    ),
    "es": Negators(
        "s[ií]",
        "no",
        "no|ni|nunca|jamás|tampoco|nadie|nada|ningún|ningun[ao]",
        prefixes=_LATIN_PREFIXES,
        with_="con",
        without="sin",
        idioms="no (?:s[oó]lo|obstante|dudes?|olvides?|[st]e preocupes?|hay problema)",
    ),
    "ca": Negators("sí", "no", "no|ni|mai|tampoc|ningú", "", _LATIN_PREFIXES, "amb", "sense", "no només"),
    "pt": Negators(
        "sim",
        "não",
        "não|nem|nunca|jamais|ninguém|nada|nenhuma?",
        prefixes=_LATIN_PREFIXES,
        with_="com",
        without="sem",
        idioms="não (?:só|apenas|hesite|(?:se )?esqueça|se preocupe)",
    ),
    "it": Negators(
        "s[iì]",
        "no",
        "non|né|mai|nessun[ao]?|niente|nulla",
        prefixes=_LATIN_PREFIXES,
        with_="con",
        without="senza",
        idioms=r"non (?:solo|appena|esit\w+|dimentic\w+|(?:[st]i )?preoccup\w+)|nessun problema",
    ),
    "ro": Negators(
        "da",
        "nu",
        "nu|nici|niciodată|niciun|nicio",
        parts=r"\bnu?-",
        prefixes=("ne", "in", "im"),
        with_="cu",
        without="fără",
        idioms=r"nu (?:doar|numai|ezita\w*|uita\w*)",
    ),
    "pl": Negators(
        "tak",
        "nie",
        r"nie|nigdy|żaden|żadn\w+|brak",
        prefixes=("nie",),
        with_="ze?",
        without="bez",
        idioms="nie (?:tylko|wahaj|zapomnij|martw)",
    ),
    "ru": Negators(
        "да",
        "нет",
        r"не|нет|ни|нельзя|невозможн\w+|никогда",
        prefixes=("не",),
        with_="со?",
        without="без",
        idioms=r"не (?:только|стесняй\w+|забуд\w+|волнуй\w+|беспокой\w+)",
    ),
    "uk": Negators("так", "ні", r"не|ні|немає|неможлив\w+|ніколи", "", ("не",), "і?зі?", "без", "не тільки"),
    "bg": Negators("да", "не", r"не|няма\w*|никога", "", ("не",), "с|със", "без", "не само"),
    "el": Negators("ναι", "όχι", "δεν?|μην?|όχι|ποτέ", with_="με", without="χωρίσ", idioms="όχι μόνο"),
    "hu": Negators("igen", "nem", r"nem|ne|sem|nincs\w*|soha", idioms="nem csak"),
    "fi": Negators("kyllä", "ei", "ei|en|et|emme|ette|eivät|eikä|älä", prefixes=("epä",)),
    "tr": Negators(
        "evet",
        "hayır",
        r"değil\w*|yok\w*|asla",
        parts=r"(?<=\w\w)m(?:[ıiuü]yor|[ae](?:z|d[ıi]|y[ae]c[ae][kğ]|m[ıi]ş|m[ae]kt))\w*",
        idioms="sorun (?:değil|yok)",
    ),
    "vi": Negators(
        "có|vâng|được", "không", "không|chưa|chẳng|đừng", idioms="không chỉ|đừng (?:quên|lo|ngại)"
    ),
    "hi": Negators("हाँ|हां", "नहीं", "नहीं|न|मत", idioms="न केवल|चिंता (?:न|मत)"),
    "ar": Negators(
        "نعم", "لا", "و?(?:لا|لم|لن|ليست?|غير)", with_="مع", without="ب?دون", idioms="لا ت(?:تردد|قلق|نس)"
    ),
    "fa": Negators(
        "بله", "نه|خیر", r"نه|نیست\w*|نمی\w*|ندار\w+", prefixes=("ن",), with_="با", without="بدون"
    ),
    "he": Negators("כן", "לא", "[וש]?(?:לא|אין|אינ(?:ו|ה|ם|ן|נו)|אי)", with_="עם", without="ללא|בלי"),
    "ja": Negators(
        "はい",
        "いいえ",
        parts="ません|な(?:い|かった)|不(?=[可要])",
        idioms="(?:なり|いけ|すみ|申し訳(?:あり|ござい))ません|ません(?:でしょう)?か$|(?:[少危]|なら|いけ)ない",
    ),
    "ko": Negators("네|예", "아니[요오]", "안", parts="않|없|못|아[니닙닌]|불(?=가)", idioms="없이|아니라"),
    "th": Negators("ใช่", "ไม่(?:ใช่)?", parts="ไม่|ห้าม"),
    **dict.fromkeys(("sv", "da", "no", "nn"), _NORDIC),
    **dict.fromkeys(("cs", "sk"), _CZECH_AND_SLOVAK),
    **dict.fromkeys(("hr", "bs", "sl"), _SOUTH_SLAVIC),
    **dict.fromkeys(("id", "ms"), _MALAY),
    **dict.fromkeys(("zh", "zh_Hant"), _CHINESE),
}
