"""A task for Inspect that reads an export.

    inspect eval examples/inspect_task.py -T file="$PWD/variants.jsonl" --model MODEL --log-dir logs
    template-lens run logs/*.eval --analysis answers --answers given --output runs/graded

The log keeps each line's id and parent, which pair a variant with its original.
"""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import match
from inspect_ai.solver import generate


def as_sample(line):
    system = [ChatMessageSystem(content=line["system"])] if line["system"] else []
    return Sample(
        id=line["id"],
        input=[*system, ChatMessageUser(content=line["prefix"] + line["question"])],
        target=line["solution"],
        metadata={"id": line["id"], "parent": line["parent"]},
    )


@task
def variants(file):
    """`file` is a full path, since Inspect reads others from this file's folder."""
    # A rough score for Inspect's own table. Template Lens grades the whole replies.
    scorer = match(numeric=True)
    return Task(dataset=json_dataset(file, as_sample), solver=generate(), scorer=scorer)
