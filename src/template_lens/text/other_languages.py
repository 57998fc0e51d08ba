"""The few words of other European languages that slot finding needs. All are in lower case."""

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
    mama papa oma opa frau herr dona doña don rosa perle""")
)
# Patterns for the words that multiply the number before them.
SCALES = {
    "dutzend|douzaines?|docenas?|dozzin[ae]|dúzias?|dozijn": 12,
    "tausend|tsd|mila|duizend|тысяч[аи]?|тыс|tys|mil(?= (?:de |pesos|euros|dólares|reais))": 10**3,
    "millionen|mio|mill[oó]n(?:es)?|milion[eiy]?|milionów|milh(?:ão|ões)|miljoen|mln|млн"
    "|миллион(?:а|ов)?": 10**6,
    "milliarden?|milliards?|mrd|miliard[oi]|miljard|млрд|миллиард(?:а|ов)?": 10**9,
}
