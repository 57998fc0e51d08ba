"""The few words of other European languages that numbers and slots need, in lower case."""

import re

from template_lens.text.english.word_lists import words

AND = words("und et y e en och og i и a ve")
MONTHS = words(
    """januar februar märz april mai juni juli august september oktober november dezember
    janvier février mars avril juin juillet août septembre octobre novembre décembre
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre
    janeiro fevereiro março maio junho julho setembro outubro novembro dezembro
    januari februari maart mei augustus
    января февраля марта апреля мая июня июля августа сентября октября ноября декабря"""
)
BEFORE_A_YEAR = words("jahr jahre seit en depuis año année nel dal anno em desde in")
AFTER_AN_HOUR = words("uhr uur")
PERCENT = words("prozent pour_cent pourcent por_ciento por_cento per_cento procent")
ARTICLES = words("der die das ein eine einen einer einem le la un une el una il uma het een")
# English lists have these as first names.
NOT_NAMES = frozenset(
    words("""dann davon allen eben anders ernst sommer darin hart elle aime aura belle beau avis
    cher demi clair signe esta nada vida ella buena gusta tierra zona cara deja mira sean dan santa
    alta domingo toma isla cielo rico alma della alla delle nella dove vita nelle sue donna terra
    bella nello giovani vera felice aria domenica essa nova dessa estes levar leva monte santo azul
    cena alleen jaren landen kent versie eller vara andra mina sina inga dina veta lilla illa jorden
    dane macie tobie olan eden geri buna kami kali wanita minta cari kira tanya mandi dana beda
    mama papa oma opa frau herr dona doña don rosa perle noel natale""")
)
# Patterns for the words that multiply the number before them.
SCALES = {
    "dutzend|douzaines?|docenas?|dozzin[ae]|dúzias?|dozijn": 12,
    "tausend|tsd|mila|duizend|тысяч[аи]?|тыс|tys|mil(?= (?:de |pesos|euros|dólares|reais))": 10**3,
    "millionen|mio|mill[oó]n(?:es)?|milion[eiy]?|milionów|milh(?:ão|ões)|miljoen|mln|млн"
    "|миллион(?:а|ов)?": 10**6,
    "milliarden?|milliards?|mrd|miliard[oi]|miljard|млрд|миллиард(?:а|ов)?": 10**9,
}

# From two to twelve. "One" is also an article in each.
NUMBER_WORDS = {
    language: dict(zip(words(text), range(2, 13), strict=True))
    for language, text in {
        "de": "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
        "es": "dos tres cuatro cinco seis siete ocho nueve diez once doce",
        "fr": "deux trois quatre cinq six sept huit neuf dix onze douze",
        "it": "due tre quattro cinque sei sette otto nove dieci undici dodici",
        "nl": "twee drie vier vijf zes zeven acht negen tien elf twaalf",
        "pt": "dois três quatro cinco seis sete oito nove dez onze doze",
    }.items()
}
# Beside these, a number word is only part of a number: "treinta y dos", "zwei Drittel".
_LARGE = (
    r"\w*(?:inta|enta|ente|ante)|vinte|vingts?|cents?|\w*[cz]i?ent[oa]s?|cem|cien|mil|mille|hundert"
)
_PARTS = r"\w+tel|tiers|quarts?|\w+ièmes?|ter[cçz]i?[oi]s?|[cq]uart[oi]s?|quint[oi]s?|derden?"
# Words that few other languages have.
_MARKERS = {
    "de": "der die das und ist hat wie viele viel ein eine sie mit für sind wenn von",
    "es": "el los las y cuántos cuántas cuánto cuánta tiene hay del una con más su",
    "fr": "le les et combien des du est une pour elle dans au avec chaque",
    "it": "il gli quanti quante quanto ha di per sono ogni della che più",
    "nl": "het een hoeveel heeft van zijn voor zij hij elke",
    "pt": "os quantos quantas quanto tem em um uma com não ela ele há mais",
}

# For the English words that imply a number. Each key is the first alternative of a pattern in
# `english.constants`.
IN_OTHER_LANGUAGES = {
    "twice": r"doppel\w*|verdoppel\w*|zweimal|dobbel\w*|fordobl\w*|dubbel\w*|doble\w*"
    r"|dobro|doppi[oa]"
    r"|tvöf\w+|tvisvar|dwukrotn\w+|dwa razy|deux fois|dos veces|due volte|duas vezes|twee keer"
    r"|to gange|to ganger|två gånger|вдвое|дважды|вдвічі|двічі|в два раза",
    r"hal[fv]\w*": r"hälfte|halb\w*|helft\w*|hälften|moitié|demie?|mitad|metà|metade|mezz[oa]"
    r"|helming\w*|hálf\w*|połow\w+|половин\w+",
    "thrice": r"dreimal|dreifach\w*|verdreifach\w*|tredobb\w+|trefald\w+|þref\w+|trois fois"
    r"|tres veces|tre volte|três vezes|drie keer|tre gange|tre ganger|tre gånger|втрое|втричі",
    "(?:a|one)[ -]third": r"drittel|tredjedel\w*|þriðjung\w*|tiers|tercio|un terzo|terço|een derde"
    r"|треть|третин\w+",
    "(?:a|one)[ -](?:quarter": r"viertel|fjerdedel\w*|fjärdedel\w*|fjórðung\w*|un quart|un cuarto"
    r"|un quarto|um quarto|kwart|четверть|чверть",
    "(?:a|one)[ -]fifth": r"fünftel|femtedel\w*|fimmtung\w*|cinquième|un quinto|um quinto|vijfde",
    "minute": r"minut\w*|mínút\w+|минут\w*|хвилин\w*",
    "hour": r"stunden?|stündlich|time[rn]?|timm\w+|heures?|horas?|or[ae]|uur|uren|klukku\w+"
    r"|godzin\w*|час\w*|годин\w*",
    "day": r"tag\w{0,2}|täglich|dag\w*|døgn|jours?|días?|dias?|giorn[oi]|dni|dzie\w+|день|дн\w+",
    "week": r"wochen?|wöchentlich|uge\w*|uke\w*|veck\w+|vik\w+|semaines?|semanas?|settiman[ae]"
    r"|weken|tydzień|tygod\w+|недел\w+|тиж\w+",
    "month": r"monat\w*|måned\w*|månad\w*|mánu\w+|mois|mes|meses|mês|mes[ei]|maand\w*|miesi\w+"
    r"|месяц\w*|місяц\w*",
    "year": r"jahr\w*|jährlich|år\w*|ár\w*|ans?|années?|años?|anos?|ann[oi]|jaar|rok\w*|lat"
    r"|год[ау]?|лет|рік|рок\w+",
    "dozen": r"dutzend|dusin|dussin|tylft\w*|douzaines?|docenas?|dozzin[ae]|dúzias?"
    r"|dozijn|дюжин\w*",
    r"percent\w*": r"prozent\w*|procent\w*|prosent\w*|pour ?cent\w*|por ?c\w+|процент\w*|øre",
}

# Small numbers in words. These are not varied, but they explain the digits of an answer.
SMALL_NUMBERS = {
    2: "zwei to två tveir tvær tvö tvo tveggja twee deux dos due dois duas dwa dwie два две дві",
    3: "drei tre þrír þrjár þrjú þrjá drie trois tres três trzy три трёх трех",
    4: "vier fire fyra fjórir fjórar fjögur quatre cuatro quattro quatro cztery четыре чотири",
    5: "fünf fem fimm vijf cinq cinco cinque pięć пять",
    6: "sechs seks sex zes six seis sei sześć шесть шість",
    7: "sieben syv sju sjö zeven sept siete sette sete siedem семь сім",
    8: "acht otte åtte åtta átta huit ocho otto oito osiem восемь вісім",
    9: "neun ni nio níu negen neuf nueve nove dziewięć девять",
    10: "zehn ti tio tíu tien dix diez dieci dez dziesięć десять",
    11: "elf elleve elva ellefu onze once undici одиннадцать",
    12: "zwölf tolv tólf twaalf douze doce dodici doze двенадцать",
    20: "zwanzig tyve tjue tjugo tuttugu twintig vingt veinte venti vinte двадцать",
}


def language_of(text: str) -> str | None:
    """Which of the languages of `NUMBER_WORDS` a text is in, if that is plain."""
    found = set(re.findall(r"\w+", text[:4000].lower()))
    votes = sorted((len(found.intersection(words(own))), name) for name, own in _MARKERS.items())
    (second, _), (first, language) = votes[-2:]
    return language if first > max(second, 1) else None


def spelled_pattern(language: str) -> str:
    """Matches a whole number in that language's words. Needs `regex`, for its look-behind."""
    number = "|".join(NUMBER_WORDS[language])
    return rf"(?i:(?<!-|\b(?:{_LARGE}) (?:[ye] )?)\b(?:{number})\b(?!-| (?:{_LARGE}|{_PARTS})\b))"
