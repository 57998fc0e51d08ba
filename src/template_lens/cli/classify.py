"""`template-lens classify`."""

from template_lens import progress
from template_lens.cli import options, problem_flags
from template_lens.cli.output import deliver


def classify(
    prompt: problem_flags.Prompt = None,
    answer: problem_flags.Answer = None,
    prefix: problem_flags.Prefix = None,
    slot: problem_flags.Slots = None,
    file: problem_flags.File = None,
    example: problem_flags.Example = None,
    model: options.Model = options.DEFAULT_MODEL,
    device: options.Device = None,
    dtype: options.Dtype = None,
    revision: options.Revision = None,
    trust_remote_code: options.TrustRemoteCode = False,
    variants: options.Variants = None,
    seed: options.Seed = None,
    method: options.Method = None,
    score: options.Score = None,
    threshold: options.Threshold = None,
    filler: options.Filler = None,
    fillers: options.Fillers = None,
    word_rule: options.WordRule = None,
    max_new_tokens: options.MaxNewTokens = None,
    max_words: options.MaxWords = None,
    temperature: options.Temperature = None,
    chat: options.Chat = None,
    system: options.System = None,
    output: options.Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Label each word of an answer as template or content."""
    with progress.quiet(quiet):
        problem, settings = problem_flags.checked_request(locals())
        loaded = options.open_model(model, device, dtype, revision, trust_remote_code)
        from template_lens.analysis.classify.classify import classify as analyse

        result = analyse(loaded, problem, **settings)
        deliver(result.show, result.save, output)
