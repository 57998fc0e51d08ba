"""The paper's claims about real models, each with its experiment and the rule for its verdict."""

from collections.abc import Callable
from typing import NamedTuple

from template_lens.paper import judges, remark_judges
from template_lens.paper.estimates import CHANCE
from template_lens.paper.folder import Models
from template_lens.paper.labels import EXAMPLES, METHODS
from template_lens.paper.records import Finding
from template_lens.paper.stencils import EXEMPLARS, FILLERS, LAST_LETTER, TEMPERATURE
from template_lens.paper.verdicts import FEWEST_MODELS, FEWEST_VALUES

SHARED_RULE = (
    "A rule is applied to each model. A condition on an interval holds if all of the 95% interval "
    "meets it, fails if none of it does, and is otherwise inconclusive. Unless its rule says "
    "otherwise, a claim takes the verdict of most of the models, and is inconclusive if any model "
    "has the opposite one."
)


class Claim(NamedTuple):
    id: str
    source: str
    statement: str
    experiment: str
    rule: str
    # The steps that a model must have finished to take part.
    needs: tuple[str, ...]
    judge: Callable[[Models], Finding]

    def models(self, models: Models) -> Models:
        return [model for model in models if all(step in model.steps for step in self.needs)]

    def finding(self, models: Models) -> Finding:
        if ready := self.models(models):
            return self.judge(ready)
        return Finding(verdict="inconclusive", evidence="No model finished this experiment.")


_WITH_SCORES = (*LAST_LETTER, *(f"{name}-scores" for name in LAST_LETTER))
_TREND = (
    "Over the models, the rank correlation is positive at p < 0.05, by a one-sided permutation "
    "test. Not supported if it is zero or negative. Inconclusive with fewer than "
    f"{FEWEST_MODELS} models or {FEWEST_VALUES} distinct values."
)

CLAIMS = (
    Claim(
        "content-varies",
        "6.1, D.2",
        "Content varies more than template.",
        "Probe last-letter (D.1) and last-letter-list (D.2), by all three scores.",
        f"The AUC's interval is above {CHANCE} on both stencils, by jsd and by variance.",
        _WITH_SCORES,
        judges.varies_more,
    ),
    Claim(
        "size",
        "6.1",
        "A clearer split goes with size.",
        "The AUC of jsd over the words of both stencils, against the number of parameters.",
        _TREND,
        LAST_LETTER,
        judges.goes_with_size,
    ),
    Claim(
        "accuracy",
        "6.1",
        "A clearer split goes with better reasoning.",
        "A two-step problem with two-digit numbers, as plain text. The AUC of jsd on its stencil, "
        "against the share of its questions that the model answers by itself, greedily, after "
        f"{EXEMPLARS} exemplars and the answer's first two words.",
        _TREND,
        ("sums", "sums-scores", "sums-answers", "sums-random"),
        judges.goes_with_accuracy,
    ),
    Claim(
        "classifier",
        "6.2, D.3.5",
        "The classifier agrees with the labels.",
        "Classify the answers of Figures 10 to 12 by both methods, with the variance score and "
        f"the paper's thresholds ({', '.join(str(each.threshold) for each in EXAMPLES)}).",
        f"By the paper's method, the interval of the F1 of content is above {judges.AGREEMENT}.",
        tuple(each.step(method) for each in EXAMPLES for method in METHODS),
        judges.classifier_agrees,
    ),
    Claim(
        "fillers",
        "D.3.3",
        "Fillers matter.",
        "Probe the arithmetic stencil bales in the four filler modes.",
        "The interval of the AUC that skip gains over none is above 0. It depends on the "
        "tokenizer, so one model is enough to support it, and it takes all of them to reject it.",
        tuple(f"filler-{mode}" for mode in FILLERS),
        judges.fillers_matter,
    ),
    Claim(
        "instruction-tuning",
        "Remark 1",
        "Instruction tuning sharpens the split.",
        "A base model against its instruct version on both stencils, each in its own format. "
        "Pairs are found by their names.",
        "The interval of the AUC that the instruct version gains is above 0.",
        LAST_LETTER,
        remark_judges.tuning_sharpens,
    ),
    Claim(
        "exemplars",
        "Remark 2",
        "Exemplars supply the template and not the content.",
        f"Probe last-letter with no exemplars and with {EXEMPLARS}. Then fix the question, and "
        "change only the exemplars' words.",
        "The interval of the surprisal that exemplars save on template words is above 0. That of "
        "the ratio of the content words' scores, with the exemplars varied against the question "
        f"varied, is below {remark_judges.EXEMPLAR_SHARE}.",
        ("zero-shot", "few-shot", "other-exemplars"),
        remark_judges.exemplars_supply_template,
    ),
    Claim(
        "offsets",
        "Remark 3",
        "Harmless offsets change nothing.",
        "Double the space after each of the three commas in the last-letter prompt, and read the "
        "same answer again.",
        "The interval of the share of words that keep their likeliest token is above "
        f"{remark_judges.UNCHANGED}.",
        ("offsets",),
        remark_judges.offsets_are_harmless,
    ),
    Claim(
        "position",
        "Remark 3",
        "Position is disentangled from meaning.",
        "The angles between up to 2,000 token embeddings and the position embeddings, where a "
        "model has both.",
        f"At least {remark_judges.NEAR_RIGHT_ANGLE:.0%} of the pairs are within "
        f"{remark_judges.RIGHT_ANGLE_REACH}° of a right angle.",
        ("angles",),
        remark_judges.position_is_apart,
    ),
    Claim(
        "sampling",
        "Remark 4",
        "The structure survives sampling.",
        f"Classify the model's own answers to three problems, greedy and at temperature "
        f"{TEMPERATURE}. They have no labels, so the AUC sets the words that repeat a slot against "
        "the rest, leaving out other numbers.",
        f"In the sampled answers, the intervals of the AUC and of the template share are above "
        f"{CHANCE}. Inconclusive if under {remark_judges.FEWEST_REPEATS} words repeat a slot.",
        ("sampling",),
        remark_judges.survives_sampling,
    ),
    Claim(
        "controls",
        "Not in the paper",
        "The score separates better than simpler signals.",
        "On the words of both stencils: entropy, surprisal, word frequency, and the same "
        "architecture with random weights.",
        "The interval of the AUC that jsd gains over each of the four is above 0.",
        (*LAST_LETTER, *(f"{name}-random" for name in LAST_LETTER)),
        judges.beats_controls,
    ),
    Claim(
        "layers",
        "Left open in 7",
        "The split shows inside the model.",
        "The spread of the hidden state at each layer, on last-letter.",
        f"At the last layer but one, the AUC's interval is above {CHANCE}.",
        ("last-letter",),
        judges.shows_inside,
    ),
)
