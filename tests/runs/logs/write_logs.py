"""Have Inspect and lm-evaluation-harness write the logs in this folder, with their mock models.

Run it from an empty folder, in an environment with inspect-ai and lm-eval. The logs are written
to the folder that is its argument. They were last written by Inspect 0.3.298 and lm-eval 0.4.13.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

SHELLS = "Noor has 14 shells and finds 23 more. How many shells does she have?"
PEARS = "Omar fills 3 boxes with 4 pears each. How many pears is that?"
THOUGHT = "She starts with 14 and adds 23, so 37. " + "That needs no second look. " * 4


def inspect_logs(into):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ContentReasoning, ContentText, ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes
    from inspect_ai.solver import generate, system_message

    def reply(messages, *_):
        if messages[-1].text == PEARS:
            output = ModelOutput.from_content("mock", "Omar has 3 * 4 =", stop_reason="max_tokens")
        else:
            said = ContentText(text="Noor has 14 + 23 = 37 shells.")
            output = ModelOutput.from_content("mock", [ContentReasoning(reasoning=THOUGHT), said])
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    samples = [
        Sample(SHELLS, target="37", id=2),
        Sample(PEARS, target=["12", "a dozen"], id=10),
    ]
    for log_format in ("eval", "json"):
        solver = [system_message("Be brief."), generate()]
        [log] = eval(
            Task(samples, solver=solver, scorer=includes(), name="sums"),
            model=get_model("mockllm/model", custom_outputs=reply),
            epochs=2,
            log_format=log_format,
            log_dir="logs",
            display="none",
        )
        shutil.copy(log.location, into / f"inspect.{log_format}")


def inspect_choice_and_agent(into):
    from inspect_ai import Task, eval
    from inspect_ai.agent import react
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import choice, includes
    from inspect_ai.solver import multiple_choice

    def write(name, task, outputs):
        for output in outputs:
            output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        model = get_model("mockllm/model", custom_outputs=outputs)
        [log] = eval(task, model=model, max_samples=1, log_dir="logs", display="none")
        shutil.copy(log.location, into / f"inspect-{name}.eval")

    def said(*texts):
        return [ModelOutput.from_content("mock", text) for text in texts]

    even = [Sample("Which are even?", choices=["2", "4", "5"], target=["A", "B"]) for _ in range(2)]
    task = Task(even, solver=multiple_choice(multiple_correct=True), scorer=choice())
    write("choice", task, said("ANSWER: A", "ANSWER: A, B"))
    submitted = ModelOutput.for_tool_call("mock", "submit", {"answer": "37"}, content="")
    task = Task([Sample(SHELLS, target="37")], solver=react(), scorer=includes())
    write("react", task, [*said("Noor has 14 + 23 = 37 shells."), submitted])


def harness_logs(into):
    rows = [
        {"question": SHELLS, "answer": "37", "options": ["9", "37", "40"], "label": 1},
        {"question": PEARS, "answer": "12", "options": ["12", "7", "1"], "label": 0},
    ]
    rows = [row | {"aliases": [row["answer"], f"{row['answer']} in all"]} for row in rows]
    Path("sums.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    interval = {"question": "Solve (x - 2)(x - 5) <= 0.", "answer": "[2,5]"}
    Path("interval.jsonl").write_text(json.dumps(interval) + "\n")
    asked = "Question: {{question}}\n"
    lettered = asked + "A. {{options[0]}}\nB. {{options[1]}}\nC. {{options[2]}}\nAnswer:"
    filters = [{"name": name, "filter": [{"function": "take_first"}]} for name in ("one", "two")]
    scored = {"output_type": "multiple_choice", "doc_to_target": "label"}
    tasks = {
        "repeats": {"doc_to_target": "answer", "repeats": 2, "filter_list": filters},
        "aliases": {"doc_to_target": "aliases"},
        "interval": {
            "doc_to_target": "{{answer}}",
            "dataset_kwargs": {"data_files": {"test": "interval.jsonl"}},
            "num_fewshot": 0,
        },
        "choices": scored | {"doc_to_choice": "options"},
        "letters": scored | {"doc_to_choice": ["A", "B", "C"], "doc_to_text": lettered},
    }
    Path("tasks").mkdir()
    for name, own in tasks.items():
        task = {
            "task": name,
            "dataset_path": "json",
            "dataset_kwargs": {"data_files": {"test": "sums.jsonl"}},
            "test_split": "test",
            "doc_to_text": asked + "Answer:",
            "num_fewshot": 1,
        }
        Path("tasks", f"{name}.yaml").write_text(json.dumps(task | own))
    command = [sys.executable, "-m", "lm_eval", "--model", "dummy", "--include_path", "tasks"]
    command += ["--tasks", ",".join(tasks), "--log_samples", "--output_path", "out"]
    subprocess.run(command, check=True, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    for name in tasks:
        shutil.copy(next(Path("out").rglob(f"samples_{name}_*")), into / f"harness-{name}.jsonl")


if __name__ == "__main__":
    inspect_logs(Path(sys.argv[1]))
    inspect_choice_and_agent(Path(sys.argv[1]))
    harness_logs(Path(sys.argv[1]))
