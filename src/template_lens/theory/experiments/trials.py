"""One trial of an experiment: train a model, then ask it new questions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import fmean

import torch

from template_lens import progress
from template_lens.text.levels.labelled import Labelled
from template_lens.theory.experiments.outcomes import Example, ModelName, Trial
from template_lens.theory.networks.definitions import independence, merge_error, reproduced
from template_lens.theory.networks.level_model import LevelModel
from template_lens.theory.networks.ordinary import OrdinaryTransformer
from template_lens.theory.networks.samples import ANSWER, END, template_of, vocabulary_of
from template_lens.theory.networks.tc_transformer import TCTransformer
from template_lens.theory.networks.training import train

Matrix = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Split:
    """For each template, its training samples and its new questions."""

    training: Sequence[Sequence[Labelled]]
    new: Sequence[Sequence[Labelled]]
    seed: int

    def model(self, matrix: Matrix) -> TCTransformer:
        samples = _flatten([*self.training, *self.new])
        length = max(len(sample.words) for sample in samples)
        return TCTransformer(vocabulary_of(samples), matrix, length=length, seed=self.seed)


def run_trials(
    splits: Sequence[Split], matrices: Mapping[ModelName, Matrix], steps: int
) -> Iterator[tuple[Trial, LevelModel, Split]]:
    """On each split, train a T-C model of each matrix, and an ordinary one like the first."""
    with one_thread(), progress.bar("Training", len(splits) * (len(matrices) + 1)) as advance:
        for split in splits:
            built = {name: split.model(matrix) for name, matrix in matrices.items()}
            ordinary = OrdinaryTransformer.like(next(iter(built.values())), seed=split.seed)
            models: dict[ModelName, LevelModel] = {**built, "ordinary": ordinary}
            for name, model in models.items():
                yield _trial(name, model, split, steps), model, split
                advance(1)


def _trial(name: ModelName, model: LevelModel, split: Split, steps: int) -> Trial:
    training, new = _flatten(split.training), _flatten(split.new)
    train(model, training, steps=steps, seed=split.seed)
    answers = list(zip(new, model.generate(new), strict=True))
    exact = [template_of(sample) == template_of(written) for sample, written in answers]
    resamples = [
        (seen[index % len(seen)], question)
        for seen, questions in zip(split.training, split.new, strict=True)
        for index, question in enumerate(questions)
    ]
    return Trial(
        model=name,
        seed=split.seed,
        samples=len(split.training[0]),
        parameters=model.size,
        reproduced=reproduced(model, training),
        exact_template=fmean(exact),
        whole_answer=fmean(sample == written for sample, written in answers),
        example=_example(*answers[exact.index(min(exact))]),
        checks=tuple(independence(model, resamples)),
        merge_error=merge_error(model, [questions[0] for questions in split.new]),
    )


@contextmanager
def one_thread() -> Iterator[None]:
    """Results must not depend on the number of cores, and these models gain little from more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _flatten(groups: Sequence[Sequence[Labelled]]) -> list[Labelled]:
    return [sample for group in groups for sample in group]


def _example(sample: Labelled, written: Labelled) -> Example:
    return Example(
        prompt=sample.prompt.removesuffix(ANSWER),
        expected=sample.answer().removesuffix(END),
        written=written.answer().removesuffix(END),
    )
