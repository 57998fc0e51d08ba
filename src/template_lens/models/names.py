"""Names that the command line needs before torch is imported."""

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
DTYPES = ("float32", "bfloat16", "float16", "float64", "auto")
