"""A rough guess at a text's language."""

import re
import unicodedata

import regex

_FUNCTION_WORDS = {
    language: set(words.split())
    for language, words in {
        "English": "the of and is was are were to in for with that by from has have it its a as on at an",
        "German": "der die das und ist von mit den im für wurde auf eine ein nicht sich dem des um bei hat",
        "French": "le la les des et est une du dans pour qui sur au été de en un par sont",
        "Spanish": "el la los las y es una del en por que con fue para de un se su al",
        "Portuguese": "o os e é uma do da dos em por que com foi para de um não no na",
        "Italian": "il la gli e è una della di nel per che con sono del un le dei ha",
        "Dutch": "de het een en van is voor met op niet zijn werd dat door",
        "Swedish": "och är att som på för med av det en ett till har",
        "Polish": "i w z na się jest nie do że od przez oraz roku",
        "Turkish": "ve bir bu için ile olarak da de olan yılında",
        "Indonesian": "dan yang di dengan untuk dari pada ini adalah",
    }.items()
}
# Words that give a language away in a question too short for its commonest ones.
_QUESTION_WORDS = {
    "German": "wie warum wieso wann welche welcher welches wer wo sind werden wird gibt viel viele",
    "French": "comment pourquoi quel quelle quels quelles combien quand où",
    "Spanish": "cómo qué cuál cuáles cuánto cuánta cuántos cuántas cuándo dónde quién",
    "Portuguese": "qual quais quanto quantos quantas onde quem são",
}
_BY_SCRIPT = {"CJK": "Chinese", "HANGUL": "Korean"}
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)


def language_of(text: str) -> str:
    """A guess from the script and the commonest words; empty if there is too little to go on."""
    words = set(re.findall(r"[^\W\d]+", text))
    letters = [] if text.isascii() else _OTHER_SCRIPT.findall(text)
    if letters and len(letters) > 0.3 * sum(map(str.isalpha, text)):
        script = unicodedata.name(letters[-1], "?").split()[0]
        if script == "CYRILLIC" and not re.search(r"(?i)[іїєґўђјљњћџѓќѕәғқңөұү]|ъ[^еёюя]", text):
            return "Russian"
        return "Japanese" if re.search("[ぁ-ん]", text) else _BY_SCRIPT.get(script, script.title())
    words.update(text.lower().split()[:1])
    hits = {language: len(words & common) for language, common in _FUNCTION_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    if hits[best] >= 2:
        return best
    opening = re.findall(r"[^\W\d]+", text[:30].lower())[:1]
    for language, question_words in _QUESTION_WORDS.items():
        if text.rstrip().endswith("?") and set(opening) & set(question_words.split()):
            return language
    if sum(word.islower() and not word.isascii() for word in words) >= 2:
        return "another"
    return "English" if hits["English"] else ""


def may_be_english(text: str) -> bool:
    return language_of(text) in ("English", "")


def is_surely_english(text: str) -> bool:
    """Short texts share "in" or "was" with other languages, so this asks for a word that only English has."""
    has_sign = re.search(r"(?i)\b(?:the|and|are|were|does|did|with|from|what|which|who|how|why|when)\b", text)
    return bool(has_sign) and may_be_english(text)
