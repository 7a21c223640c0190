"""Streams one chat completion through the official `openai` client. Success needs proof."""

import os
from dataclasses import dataclass, field
from typing import Any

from ..contract.finish_reason import classify_finish_reason
from ..contract.redact import MASK
from ..contract.thrown import message_of
from ..supervisor.run import Run
from .errors import ProviderError

try:
    import openai
except ImportError:
    raise ImportError("an Agent with no handler needs a client: pip install openai") from None

_SHORTEST_SECRET = 8  # A shorter key is a placeholder, and masking it would mangle the message.


@dataclass(frozen=True)
class Chat:
    instructions: str | None
    model: str | None
    base_url: str | None
    api_key: str | None = field(repr=False)

    async def reply(self, prompt: str, run: Run) -> str:
        api_key = self.api_key or os.environ.get("OPENAI_API_KEY")
        try:
            return await self._stream(prompt, run, api_key)
        except Exception as error:
            message, status = message_of(error), getattr(error, "status_code", None)
            code = error.code if isinstance(error, ProviderError) else None
            if isinstance(error, openai.APIConnectionError) and error.__cause__:
                message += f" ({message_of(error.__cause__)})"
        if api_key and len(secret := api_key.strip()) >= _SHORTEST_SECRET:
            message = message.replace(secret, MASK)
        # Raised out here, so that the client's own error, which may quote the key, is not attached.
        raise ProviderError(message, status, code)

    async def _stream(self, prompt: str, run: Run, api_key: str | None) -> str:
        messages: list[Any] = [{"role": "user", "content": prompt}]
        if self.instructions:
            messages.insert(0, {"role": "system", "content": self.instructions})
        model = self.model or os.environ.get("OPENAI_MODEL_NAME") or "gpt-4o-mini"
        text, refusal, finish_reason = [], [], None
        # A client belongs to one event loop, and an agent may be called on many.
        # Its own retries would pass for silence, and an idle timeout would hide the real fault.
        async with (
            openai.AsyncOpenAI(base_url=self.base_url, api_key=api_key, max_retries=0) as client,
            await client.chat.completions.create(
                model=model, messages=messages, stream=True
            ) as stream,
        ):
            async for chunk in stream:
                for choice in chunk.choices or ():
                    finish_reason = choice.finish_reason or finish_reason
                    delta = dict(choice.delta or ())
                    if delta.get("content"):
                        text.append(delta["content"])
                        run.emit(delta["content"])
                    elif any(value for name, value in delta.items() if name != "role"):
                        run.touch()  # Reasoning or a refusal is progress. A keep-alive is not.
                    refusal.append(delta.get("refusal") or "")
        _require_proof(finish_reason, "".join(refusal))
        return "".join(text)


def _require_proof(finish_reason: str | None, refusal: str) -> None:
    if problem := classify_finish_reason(finish_reason, refusal):
        said = refusal or f"the finish reason was {finish_reason}"
        raise ProviderError(f"{problem}: {said}", code=problem)
    if not finish_reason:
        raise ProviderError("provider_error: the stream ended with no finish reason")
