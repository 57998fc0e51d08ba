"""The wording of questions whose answers turn on more than arithmetic and copying."""

import re

import regex

ABOUT_ORDER = re.compile(
    r"\b(?:sort(?:ed|ing)?\b(?! of)|alphabetical\w*|ascending|descending|rank\b"
    r"|median(?! (?:to|from|drawn)\b| \$)"
    r"|(?:in|into) (?:\w+ )?order\b(?! (?:to|for))|from (?:\w+est|least) to)",
    re.IGNORECASE,
)
ABOUT_A_CHOICE = regex.compile(
    r"^(?!.*\b(?:how|what)\b)(?:.*, )?(?:which|who|can|does|do|did|is|are|will|would)\b.*\?"
    r"|\b(?:whichever|maximi[sz]e|minimi[sz]e|(?:the|is) cheaper|cheapest|better|best"
    r"|(?<!how many\b.*)(?:choo?se|(?<!-)choice)|enough|afford"
    r"|(?:larg|small|great|high|low|bigg)e(?:st|r of))\b",
    re.IGNORECASE,
)
COMPARING = re.compile(
    r"\b(?:maximum|minimum|most|least|\w{3,}est|is (?:more|less|\w{3,}er)|comes first)\b",
    re.IGNORECASE,
)
# With such words a number may matter to the answer, though nothing is computed from it.
CONDITION = re.compile(
    r"\b(?:\w{3,}est|most|least|maxim\w+|minim\w+|than|over|under|above|below|exceed\w*|up to|until"
    r"|unless|only|enough|limit|first|last|between|within|exactly|round\w*|sequence|list)\b|\.\.\.",
    re.IGNORECASE,
)
ABOUT_DIVISORS = re.compile(
    r"\b(?:gc[df]|hcf|lcm|common (?:divisor|factor|multiple)s?|prime (?:number|factor)s?|divisors?"
    r"|is \d+ (?:an? )?(?:prime|odd|even)|divisible|factors of|factori[sz]\w+|multiples? of"
    r"|digits? (?:of|in) (?:the number )?\d|(?:odd|even) (?:or|number|integer)s?"
    r"|perfect (?:square|cube)s?|binary|base \d|leap year)\b",
    re.IGNORECASE,
)
COUNTS = re.compile(r"\b(?:integers?|whole|how many|number of)\b", re.IGNORECASE)
COUNTS_SOLUTIONS = re.compile(
    r"\b(?:how many|number of) (?:\S+ ){0,3}?\S*(?:values|solutions|roots|pairs|intercepts)\b",
    re.IGNORECASE,
)
COUNTS_LETTERS = re.compile(
    r"\b(?:vowels?|consonants?|syllables?|(?:letters|characters)\b.{0,60}\bnames?)\b", re.IGNORECASE
)
DRAWING = re.compile(r"\[asy\].*?(?:\[/asy\]|$)", re.DOTALL)
CODE = re.compile(
    r"```|^\s*(?:def \w+\(|for \w+ in .*:$|for ?\(.*;|while .*[:{]$"
    r"|(?:var|let|const|int) \w+ ?=.*;)|\b(?:print|println|printf|console\.log|range|len)\(",
    re.MULTILINE,
)
# Words of an answer that state its conclusion, and words that only frame it.
VERDICTS = ("yes", "no", "true", "false")
ANSWERING = {"answer", "final", "therefore", "thus", "hence", "so", "step", "s", "boxed", "text"}


def last_sentence(prompt: str) -> str:
    return prompt.strip().rpartition(". ")[2].strip()
