"""Built-in problems. The figures are those of the paper, with its prompts and its answers."""

from template_lens.errors import TemplateLensError
from template_lens.text.problem import Problem

EXAMPLES: dict[str, Problem] = {
    "figure-10": Problem(
        "Concatenate the last letters of the given words: exception, currency, t-shirt, symbolic. "
        "Let's think step by step.",
        answer="1. Word: exception, last letter: n.\n"
        "2. Word: currency, last letter: y.\n"
        "3. Word: t-shirt, last letter: t.\n"
        "4. Word: symbolic, last letter: c.\n"
        "5. Now, let us concatenate the last letters of each word: n + y + t + c = nytc. "
        "together, we get the answer: nytc. Therefore, the concatenated result is ytge.",
    ),
    "figure-11": Problem(
        "Concatenate the last letters of the given words: electric, plain, apartment, brain. "
        "Let's think step by step.",
        answer="1. Extract the last letters of each word: electric: c, plain: n, apartment: t, "
        "brain: n.\n"
        "2. Concatenate the extracted letters: c + n + t + n = cntn. together, we get the answer: "
        "cntn. Therefore, the concatenated result is cntn.",
    ),
    "figure-12": Problem(
        "Solve the arithmetic problem. Question: There were 6 roses in the vase. Mary cut some "
        "more roses from her flower garden. There are now 16 roses in the vase. How many roses "
        "did she cut ? Let's think step by step.",
        answer="1. Start with the number of roses in the vase before Mary cut any: 6.\n"
        '2. We wonder how many roses Mary cut from her garden. Let\'s call this number "x".\n'
        "3. Add the number of roses Mary cut to the original number in the vase: 6 + x.\n"
        "4. This equals the total number of roses in the vase after Mary cut some: 16.\n"
        "5. So we can set up an equation: 6 + x = 16.\n"
        "6. To solve for x, we need to isolate it on one side of the equation. We can do this by "
        "subtracting 6 from both sides: x = 16 - 6 = 10.\n"
        "7. Therefore, Mary cut 10 roses from her garden. Therefore, the answer (arabic number) "
        "is 10.",
    ),
    "marbles": Problem(
        "Hana has 14 marbles and wins 23 more. How many marbles does Hana have now?",
        answer="Hana starts with 14 marbles and wins 23 more, so she has 14 + 23 = 37 marbles.",
    ),
    "two-steps": Problem(
        "Leo buys 4 notebooks at $3 each and pays with $20. How much change does Leo get?",
        answer="The notebooks cost 4 * 3 = 12 dollars. So Leo gets 20 - 12 = 8 dollars in change.",
    ),
    "step-numbers": Problem(
        "Nora fills 2 baskets with 3 lemons each. How many lemons does Nora use?",
        answer="Step 1: Nora fills 2 baskets.\n"
        "Step 2: Each takes 3 lemons.\n"
        "Step 3: She uses 2 * 3 = 6 lemons.",
    ),
    "capital": Problem(
        "Victor is visiting the capital of Italy. Which city is Victor in?",
        answer="The capital of Italy is Rome, so Victor is in Rome.",
        slots={"Victor": None, "Italy": None},
    ),
}


def example(name: str) -> Problem:
    if name not in EXAMPLES:
        raise TemplateLensError(
            f"There is no example called {name!r}. Choose one of: {', '.join(EXAMPLES)}."
        )
    return EXAMPLES[name]
