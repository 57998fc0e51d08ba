import template_lens as tl

stencil = tl.Stencil(
    prompt="{name} had {a} stamps and gave {b} away. How many are left?\n",
    answer="{name} has {a} - {b} = {a - b} stamps left.",
    slots={"name": {"kind": "name"}, "a": {"min": 20, "max": 99}, "b": {"min": 2, "max": 60}},
    require=["a > b + 1"],
)
model = tl.load_model("HuggingFaceTB/SmolLM2-135M-Instruct")
tl.probe(model, stencil, variants=24).show()
