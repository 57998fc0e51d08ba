"""A model that takes many problems at once, as a server does."""

import threading

import pytest

import template_lens as tl
from template_lens.models.backend import Backend
from template_lens.results.records import Usage
from template_lens.text.answer import Answer
from tests.runs.commands import DEADLINE_SECONDS, reasons, stamps
from tests.support import scripted_model

PROBLEMS = [tl.Problem(f"Say {number}.", solution=number) for number in range(1, 10)]


class Echo(Backend):
    """Answers once `together` requests are waiting, or raises the fault set for a number."""

    at_once = 3

    def __init__(self, faults=(), together=1):
        scripted = scripted_model(lambda text: None)
        self.info, self.tokenizer = scripted.info, scripted.tokenizer
        self.faults, self.asked = dict(faults), []
        self._together = threading.Barrier(together, timeout=DEADLINE_SECONDS)

    def why_not(self, ability):
        return "It only writes."

    def open_reader(self):
        raise NotImplementedError

    def write(self, starts, temperature):
        [start] = starts
        number = int(start.context.text.strip("Say ."))
        self.asked.append(number)
        self._together.wait()
        if number in self.faults:
            raise tl.TemplateLensError("It failed.", self.faults[number])
        usage = Usage(seconds=0, forward_passes=0, tokens=1)
        return [Answer(f"The answer is {number}.", "model")], usage


def run(model, output):
    return tl.run(model, PROBLEMS, output=output, analysis="answers", quiet=True)


def test_problems_are_in_flight_together_and_keep_their_own_answers(tmp_path):
    results = run(Echo(together=3), tmp_path).results
    assert [result.solved for result in results] == [True] * 9


def test_an_aborted_reply_is_not_graded_and_is_asked_for_again(tmp_path):
    made = run(Echo({2: "failed at the server", 5: "refused by the server"}), tmp_path)
    assert reasons(tmp_path) == [(2, "failed at the server"), (5, "refused by the server")]
    right = made.summary.measures["final_answer"]
    assert (right.value, right.count) == (1, 7)
    assert (run(model := Echo(), tmp_path).summary.finished, model.asked) == (8, [2])


def test_a_lost_server_stops_the_run_which_keeps_every_reply_and_resumes(tmp_path):
    dying = Echo(dict.fromkeys(range(5, 10), "server"))
    with pytest.raises(tl.TemplateLensError, match="keeps 4 finished results"):
        run(dying, tmp_path)
    kept = stamps(tmp_path)
    assert reasons(tmp_path) == []
    assert (run(model := Echo(), tmp_path).summary.finished, len(model.asked)) == (9, 5)
    assert kept.items() < stamps(tmp_path).items()
