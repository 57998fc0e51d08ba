"""The options of an analysis, checked without a model."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, field_validator

from template_lens.errors import TemplateLensError
from template_lens.text.problem import check_text
from template_lens.text.slots.kinds import Kind, checked_kinds

Method = Literal["guided", "paper"]
Score = Literal["jsd", "variance", "cv"]
Filler = Literal["condition", "mask", "skip", "none"]
WordRule = Literal["default", "paper"]

_DEFAULT_SCORE: dict[Method, Score] = {"guided": "jsd", "paper": "variance"}
_DEFAULT_THRESHOLD: dict[tuple[Method, Score], float] = {
    ("guided", "jsd"): 0.15,
    ("guided", "variance"): 0.1,
    ("guided", "cv"): 0.5,
    ("paper", "jsd"): 0.35,
    ("paper", "variance"): 0.35,
    ("paper", "cv"): 1.0,
}


class Settings(BaseModel):
    """Every option of an analysis. Build one with `Settings.of`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    variants: int = Field(8, ge=2)
    seed: int = 0
    kinds: tuple[Kind, ...] | None = None
    method: Method = "guided"
    score: Score = "jsd"
    threshold: float = Field(0.0, ge=0)
    filler: Filler = "condition"
    fillers: tuple[str, ...] | None = None
    word_rule: WordRule = "default"
    max_new_tokens: int = Field(256, ge=1)
    max_words: int | None = Field(None, ge=1)
    temperature: float = Field(0.0, ge=0)
    chat: bool | None = None
    chat_options: dict[str, JsonValue] | None = None
    system: str | None = None

    _check_kinds = field_validator("kinds", mode="before")(checked_kinds)

    @classmethod
    def of(cls, **options: Any) -> Self:
        """Check the options. One that is None takes its default."""
        given = {name: value for name, value in options.items() if value is not None}
        try:
            settings = cls(**given)
        except ValidationError as error:
            raise TemplateLensError(_explain(error)) from None
        check_text(settings.system or "", "The system message")
        score = given.get("score", _DEFAULT_SCORE[settings.method])
        threshold = _DEFAULT_THRESHOLD[settings.method, score]
        return cls(**{"score": score, "threshold": threshold, **given})

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """The settings among a function's arguments, or among those that a result saved."""
        return cls.of(**{name: values.get(name) for name in cls.model_fields})


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    name = first["loc"][0]
    if name == "variants" and first["type"] == "greater_than_equal":
        return (
            f"variants is {first['input']}, but at least two are needed: the original and one "
            "to compare it with. Use 2 or more."
        )
    remedy = first["msg"].replace("Input should be", "it should be")
    return f"{name} cannot be {first['input']!r}: {remedy}."
