"""The exact text before an answer: chat markup, BOS, and the user's words among them."""

import difflib
import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from template_lens.errors import TemplateLensError
from template_lens.models.context import Context as Context
from template_lens.text import thinking

# Unicode reserves these code points for a program's own use, so no text holds them.
_HIDDEN = "\ufdd0"
_PROBE = "\ufdd1"
# A template that loops over a text as if it were a list shows its characters apart, or not at all.
_PROBES = _PROBE * 2
_NOW = re.compile(r"""strftime_now\(\s*(['"])([^'"\\]*)\1\s*\)""")


_Turn = dict[str, Any]


class Markup:
    """Wraps prompts as one model expects them."""

    def __init__(self, source: Any, controls: Iterable[str], added_bos: str) -> None:
        self._source = source
        self._added_bos = added_bos
        # A tokenizer may have several templates, by name.
        self._template_text = str(getattr(source, "chat_template", None) or "")
        self._has_template = bool(self._template_text)
        longest_first = sorted(controls, key=len, reverse=True)
        self.control = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def context(
        self,
        prompt: str,
        prefix: str,
        system: str | None,
        chat: bool | None,
        options: Mapping[str, Any],
    ) -> Context:
        if chat and not self._has_template:
            raise TemplateLensError(
                "This model has no chat template. Leave chat unset, or use an instruct model."
            )
        if self._opens_with_markup(prefix) or self._opens_with_markup(prompt):
            _refuse(options, "The prompt has its own chat markup")
            return replace(self._as_written(prompt, prefix, system), style=self._style)
        if self._has_template and chat is not False:
            return replace(self._in_template(prefix + prompt, system, options), style=self._style)
        _refuse(options, "Chat is off" if self._has_template else "This model has no chat template")
        text = (f"{system}\n\n" if system else "") + prefix + prompt
        bos = self._added_bos
        text = bos + text.removeprefix(bos)
        return Context(text, "none", ((len(bos), len(text)),))

    def end_of_turn(self) -> str | None:
        """The control token with which the template closes an answer."""
        return self._control_after_probe({"content": _PROBE})

    def end_of_thinking(self) -> str | None:
        """The control token with which the template closes thinking."""
        keys = ("thinking", "reasoning", "reasoning_content")
        shown = self._control_after_probe({"content": "a", **dict.fromkeys(keys, _PROBE)})
        known = self.control.match(self._style.closing) if self._style else None
        return shown or (known[0] if known else None)

    def _control_after_probe(self, reply: dict[str, str]) -> str | None:
        if not self._has_template:
            return None
        turns = [{"role": "user", "content": "a"}, {"role": "assistant", **reply}]
        try:
            rendered = self._render(turns, {}, reply=False)
        except TemplateLensError:
            return None
        closing = self.control.match(rendered.partition(_PROBE)[2].lstrip())
        return closing[0] if closing else None

    def _as_written(self, prompt: str, prefix: str, system: str | None) -> Context:
        if system:
            raise TemplateLensError(
                "The prompt has its own chat markup, so a system message cannot be added to it. "
                "Write the system turn in that markup, or leave the markup out."
            )
        bos = self._template_bos
        if prefix and not self._opens_with_markup(prefix):
            text = bos + prefix + prompt.removeprefix(bos)
            return Context(text, "prompt", ((len(bos), len(bos + prefix)),))
        return Context(bos + (prefix + prompt).removeprefix(bos), "prompt")

    def _in_template(self, message: str, system: str | None, options: Mapping[str, Any]) -> Context:
        for name in options:
            self._require_variable(name)
        # A template may trim or move the user's text. Spellings of control tokens pass through
        # it under numbered stand-ins, so that they can be told from the template's own.
        hidden: list[str] = []

        def hide(spelling: re.Match[str]) -> str:
            hidden.append(spelling[0])
            return f"{_HIDDEN}{len(hidden) - 1}{_HIDDEN}"

        texts = {"system": system, "user": message} if system else {"user": message}
        texts = {role: self.control.sub(hide, text) for role, text in texts.items()}
        rendered = self._render(_turns(texts), options, reply=True)
        if system and texts["system"].strip() not in rendered:
            raise TemplateLensError(
                "This model's chat template drops a system message. Give it as the prefix instead."
            )
        if not self._keeps_messages:
            raise TemplateLensError(
                "This model's chat template leaves the question out, as text and as a list of "
                "parts. Write the chat markup in the prompt, or turn chat off."
            )
        if not hidden:
            return Context(rendered, "template")
        text, literal = "", []
        for index, part in enumerate(re.split(f"{_HIDDEN}([0-9]+){_HIDDEN}", rendered)):
            if index % 2:
                part = hidden[int(part)]
                literal.append((len(text), len(text + part)))
            text += part
        return Context(text, "template", tuple(literal))

    def _require_variable(self, name: str) -> None:
        arguments = inspect.signature(self._source.apply_chat_template).parameters
        if name in {*arguments, "messages"} - {"tools", "documents"}:
            raise TemplateLensError(f"The chat option {name} cannot be set. Leave it out.")
        names = set(re.findall(r"\w+", self._template_text))
        if name not in names:
            close = difflib.get_close_matches(name, names, n=1)
            remedy = f"Did you mean {close[0]}?" if close else "Leave it out."
            raise TemplateLensError(
                f"This model's chat template has no variable {name!r}, so that chat option would "
                f"change nothing. {remedy}"
            )

    def _render(self, turns: list[_Turn], options: Mapping[str, Any], *, reply: bool) -> str:
        return self._apply(_in_parts(turns) if self._wants_parts else turns, options, reply=reply)

    def _apply(self, turns: list[_Turn], options: Mapping[str, Any], *, reply: bool) -> str:
        try:
            text: str = self._source.apply_chat_template(
                turns,
                tokenize=False,
                add_generation_prompt=reply,
                chat_template=self._template,
                **options,
            )
        except (TemplateError, TypeError, ValueError) as error:
            has_system = turns[0]["role"] == "system"
            remedy = "Give the system message as the prefix" if has_system else "Turn chat off"
            raise TemplateLensError(
                f"This model's chat template refused the text ({error}). "
                f"{'Check the chat options' if options else remedy}."
            ) from None
        return text

    def _shows_message(self, turns: list[_Turn]) -> bool:
        try:
            return _PROBES in self._apply(turns, {}, reply=True)
        except TemplateLensError:
            return False

    @cached_property
    def _wants_parts(self) -> bool:
        """Whether a message must be a list of parts, as for many models that also take images."""
        turns = _turns({"user": _PROBES})
        return not self._shows_message(turns) and self._shows_message(_in_parts(turns))

    @cached_property
    def _keeps_messages(self) -> bool:
        return not self._samples or any(_PROBE in sample for sample in self._samples)

    @cached_property
    def _style(self) -> thinking.Style | None:
        template = self._template_text
        if "<|channel|>" in template:
            return thinking.CHANNELS
        return next((s for s in thinking.STYLES if any(mark in template for mark in s)), None)

    def _opens_with_markup(self, text: str) -> bool:
        return text.lstrip().removeprefix(self._template_bos).lstrip().startswith(self._openers)

    @cached_property
    def _template(self) -> str:
        """The chat template with today's date written in, so that midnight changes no variant."""
        now = datetime.now()
        return _NOW.sub(lambda call: repr(now.strftime(call[2])), self._source.get_chat_template())

    @cached_property
    def _samples(self) -> list[str]:
        """What the template writes around a message, without a system turn and with one."""
        samples = []
        for roles in (["user"], ["system", "user"]) if self._has_template else ():
            try:
                samples.append(self._render(_turns(dict.fromkeys(roles, _PROBE)), {}, reply=True))
            except TemplateLensError:
                continue
        return samples

    @cached_property
    def _template_bos(self) -> str:
        bos = str(getattr(self._source, "bos_token", None) or "")
        # Some models give the name BOS to the token that opens every turn.
        holds_bos = any(text.startswith(bos) and text.count(bos) == 1 for text in self._samples)
        return bos if holds_bos else ""

    @cached_property
    def _openers(self) -> tuple[str, ...]:
        """The markers with which a conversation, or a user's turn, can open."""
        openers = []
        for sample in self._samples:
            head = sample.removeprefix(self._template_bos).partition(_PROBE)[0].strip()
            control = self.control.match(head)
            openers.append(control[0] if control else head.partition("\n")[0])
            # Where the first turn is a default system turn, this is the user's own marker.
            openers += [m for m in self.control.findall(head) if "user" in m.lower()]
        return tuple(opener for opener in openers if opener)


def _turns(texts: Mapping[str, str]) -> list[_Turn]:
    return [{"role": role, "content": text} for role, text in texts.items()]


def _in_parts(turns: list[_Turn]) -> list[_Turn]:
    return [turn | {"content": [{"type": "text", "text": turn["content"]}]} for turn in turns]


def _refuse(options: Mapping[str, Any], why: str) -> None:
    if options:
        raise TemplateLensError(
            f"{why}, so the chat option {next(iter(options))} would change nothing. Leave it out."
        )
