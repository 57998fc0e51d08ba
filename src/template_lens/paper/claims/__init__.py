"""The paper's claims about real models. Each has its rule beside the code that applies it."""

from template_lens.paper.claims import inside, remarks, split

CLAIMS = (
    split.varies_more,
    split.goes_with_size,
    split.goes_with_accuracy,
    split.classifier_agrees,
    split.fillers_matter,
    remarks.tuning_sharpens,
    remarks.exemplars_supply_template,
    remarks.offsets_are_harmless,
    remarks.position_is_apart,
    remarks.survives_sampling,
    split.beats_controls,
    inside.shows_inside,
    inside.few_heads_point,
)
