"""How a reply in another language than English marks its answer: "Die Antwort ist B", "正解はDです"."""

import re
import unicodedata

# No library has these words. A language that is missing is still read where a reply names only one option.
_ANSWER = (
    r"\b(?:antwort|lösung|ergebnis|respuesta|resultado|réponse|résultat|resposta|risposta|risultato|antwoord"
    r"|svar(?:et)?|vastaus|odpowied[źz]\w{0,2}|odpově[ďd]\w?|válasz|răspuns(?:ul)?|cevap|yanıt|jawaban(?:nya)?"
    r"|jibu|đáp án|ответ|відповідь|απάντηση|الإجابة|الاجابة|الجواب|پاسخ|جواب|ה?תשובה|उत्तर|উত্তর)(?!\w)"
)
_IS = r"(?:ist|lautet|es|sería|est|é|è|is|är|er|on|to|jest|je|este|adalah|là|ni|είναι|هي|هو|היא|है)(?!\w)"
_MARKER = (
    rf"(?i:{_ANSWER}(?:(?= [*(]{{0,3}}(?-i:[A-J]\b|\d+(?:[.,]|$| [^\x00-\u024f])))"
    rf"|(?: [^\s.,;:!?]{{1,20}}){{0,5}}?(?: {_IS}[*_]{{0,2}}:?|[*_ ]{{0,3}}[:=]| [-–—] ))"
    r"|\b(?:richtig|korrekt|corre[ct]?t[ao]|correcte) (?:ist|es|est|é|è)(?!\w))"
    r"|(?:答案|正解|答え|解答|结果|結果)(?:应该|應該|应)?(?:[是为為は][：:、]?|[：:]|[选選])|答[：:]"
    r"|(?<![不别])[选選][择擇]?(?= ?[A-J])|\b정?답(?:은|:| :)|คำตอบ(?:ที่ถูกต้อง)?(?:คือ|:)"
)
_NOT_BEFORE = (
    r"(?i:(?:\b(?:nicht|kein\w*|no|non|não|pas|niet|inte|ikke|nie|не|bukan|không phải(?: là)?|ليست?|לא)"
    r"(?: \w{1,8}){0,3}? |不是 ?|不[选選] ?|排除 ?)\(?$)"
)
_NOT_AFTER = (
    r"(?i:\)? ?(?:では(?:な|あり)|じゃな|[はが](?:誤|間違|不正)"
    r"|[가이은는] (?:아[니닙]|틀|오답)|[项項]?是?[不错錯]"
    r"|(?:\w+ )?(?:nicht|falsch|incorrect[ao]?e?|fals[ao]|fau(?:x|sse)"
    r"|errad[ao]|sbagliata|неверн\w+|değil\w*|नहीं)))"
)
# A capital on its own, but not the word that opens a Spanish or Portuguese sentence.
_LETTER = (
    r"(?<![A-Za-zÀ-ɏ\d°'’-])(?!(?:^|(?<=[.!?] ))[AEI] [a-zà-ÿ]{2})[A-J](?![A-Za-zÀ-ɏ\d+#-]|\.\w|['’][^dt])"
)
_CLAUSE_END = r"[.;!?。\n]|[,、](?! ?[A-J](?![a-zà-ÿ]))|\((?![A-J]\))"
#: What stands between two figures that a reply does not choose among.
OR = r" ?(?:\b(?:oder|o|ou|oppure|eller|lub|albo|или|veya|atau|hoặc|أو|או|या)\b|或者?|还是|または|か|또는) ?"


def markers_in(reply: str) -> list[re.Match[str]]:
    """The words after which the answer follows. Those of a denial are left out."""
    found = re.finditer(_MARKER, reply, re.MULTILINE)
    return [marker for marker in found if not re.search(_NOT_BEFORE, f"{marker[0]} ")]


def letters_in(marked: str, content: str) -> list[str]:
    """The options in the first clause of the marked answer, else those that the reply names, undenied."""
    marked, content = (unicodedata.normalize("NFKC", text) for text in (marked, content))
    clause = re.search(_CLAUSE_END, marked)
    return _named(f" {marked}", clause.start() + 1 if clause else len(marked) + 1) or _named(
        content, len(content)
    )


def _named(text: str, end: int) -> list[str]:
    return [
        letter[0]
        for letter in re.finditer(_LETTER, text)
        if letter.start() < end
        and not re.search(_NOT_BEFORE, text[max(letter.start() - 40, 0) : letter.start()])
        and not re.match(_NOT_AFTER, text[letter.end() : letter.end() + 40])
    ]
