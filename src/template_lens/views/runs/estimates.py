"""How an estimate is written: its value, its interval and what it rests on."""

from template_lens.printable import counted
from template_lens.results.summary import MEASURES, Estimate

TEACHER_FORCED = (
    "A fill is one word in one variant. Word accuracy is teacher-forced, and counts only fills "
    "that come from a slot or from arithmetic, and are not in doubt."
)


def amount(value: float, key: str, signed: bool = False) -> str:
    """A value in its measure's unit. A difference of two shares is in percentage points."""
    unit = MEASURES[key].unit
    sign = "+" if signed or key == "gap" else ""
    if unit == "share":
        return f"{100 * value:{sign}z.1f}{' pts' if sign else '%'}"
    decimals = {"score": 3, "nats": 2}.get(unit, 1)
    return f"{value:{sign}z,.{decimals}f}"


def bounds(estimate: Estimate, key: str, signed: bool = False) -> str:
    if estimate.interval is None:
        return "none"
    low, high = (amount(bound, key, signed).removesuffix(" pts") for bound in estimate.interval)
    return f"{low.removesuffix('%')} to {high}"


def basis(estimate: Estimate, key: str) -> str:
    problems = counted(estimate.problems, "problem")
    noun = MEASURES[key].of
    if not noun or (noun == "answer" and estimate.count == estimate.problems):
        return problems
    return f"{counted(estimate.count, noun)} in {problems}"


def cells(estimate: Estimate) -> dict[str, object]:
    low, high = estimate.interval or (None, None)
    counts = {"problems": estimate.problems, "count": estimate.count}
    return {"value": estimate.value, "low": low, "high": high, **counts}
