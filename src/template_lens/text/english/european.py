"""Other European languages' words for the English ones that imply a number.

Each key of `IN_OTHER_LANGUAGES` is the first alternative of a pattern in `constants`. All of this
applies only where a problem is not English.
"""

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

# Small numbers in words. They are not varied, but they explain the digits of an answer.
NUMBER_WORDS = {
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
