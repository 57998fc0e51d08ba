"""A mock's /completions, answered by a local model in the shape that a real server has.

The shapes are those of `server_replies/`. "sglang" echoes too, but names tokens by their text.
"""

import threading

from template_lens.models.backend import Needs, Scoring
from template_lens.models.context import Context
from tests.models.mock_server import Reply, refusal

SHAPES = ("vllm", "sglang", "llama.cpp")


class Engine:
    def __init__(self, model, shape, name="tiny"):
        self.model, self.shape, self.name = model, shape, name
        self._reader, self._lock = model.open_reader(), threading.Lock()
        self._spell = model.tokenizer.continuation

    def __call__(self, request):
        if request.body is None:
            return Reply({"data": [{"id": self.name}]})
        prompts = request.body["prompt"]
        if isinstance(prompts, str):
            prompts = self.model.tokenizer.encode(Context(prompts, "none"), "").ids
        prompts = [prompts] if isinstance(prompts[0], int) else prompts
        with self._lock:
            written = [self._write(prompt, request.body) for prompt in prompts]
            choices = [
                self._choice(*pair, request.body) for pair in zip(prompts, written, strict=True)
            ]
        if self.shape == "llama.cpp" and choices[0]["text"].startswith("\ufffd"):
            return refusal(500, "Failed to parse input at pos 0")
        counts = {
            "prompt_tokens": sum(map(len, prompts)),
            "completion_tokens": sum(map(len, written)),
        }
        usage = counts | {"total_tokens": sum(counts.values())}
        numbered = [choice | {"index": index} for index, choice in enumerate(choices)]
        return Reply({"choices": numbered[::-1], "usage": usage})

    def _write(self, prompt, body):
        node, written = self._reader.root.walk(prompt)[-1], []
        while len(written) < body["max_tokens"] and not self.model.tokenizer.stop_ids & {*written}:
            greedy = self._reader.read(Needs(greedy=[node]), Scoring()).greedy[node]
            written.append(int(next(iter(body.get("logit_bias", [greedy])))))
            node = node.child(written[-1])
        return written

    def _choice(self, prompt, written, body):
        stops = self.model.tokenizer.stop_ids
        echoed = prompt if body.get("echo") and self.shape != "llama.cpp" else []
        choice = {
            "text": self._spell([*echoed, *(token for token in written if token not in stops)]),
            "finish_reason": "stop" if written[-1] in stops else "length",
        }
        if "logprobs" not in body:
            return choice
        tokens = [*echoed, *written]
        nodes = self._reader.root.walk(prompt + written)[-len(tokens) - 1 : -1]
        steps = list(zip(nodes, tokens, strict=True))
        found = self._reader.read(Needs(steps, tops=nodes), Scoring())
        if self.shape == "llama.cpp":
            whole = [step for step in steps if "\ufffd" not in self._spell([step[1]])]
            return choice | {"logprobs": {"content": [self._entry(found, own) for own in whole]}}
        # The text's own token is listed too, even where it is not among the likeliest.
        rows = [found.tops[node] | {token: found.steps[node, token]} for node, token in steps]
        tops = [{self._name(token): value for token, value in row.items()} for row in rows]
        tops[0] = None if echoed else tops[0]
        return choice | {"logprobs": {"tokens": [*map(self._name, tokens)], "top_logprobs": tops}}

    def _name(self, token):
        return f"token_id:{token}" if self.shape == "vllm" else self._spell([token])

    def _entry(self, found, step):
        def token(own, value):
            return {"id": own, "token": self._spell([own]), "logprob": value}

        tops = [token(*pair) for pair in found.tops[step[0]].items()]
        return token(step[1], found.steps[step]) | {"top_logprobs": tops}
