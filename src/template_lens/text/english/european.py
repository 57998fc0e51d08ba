"""Other European languages' words for the English ones that imply a number.

Each key is the first alternative of a pattern in `constants`. They apply only where a problem is
not English.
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
