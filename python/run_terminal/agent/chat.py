"""Streams one chat completion through the official `openai` client."""

import os
from dataclasses import dataclass, field
from typing import Any

from ..contract.redact import MASK
from ..contract.thrown import code_of, message_of, retry_after_of
from ..frameworks.clients import asking_for_usage
from ..frameworks.guard import needing
from ..reply.errors import ProviderError
from ..supervisor.run import Run

with needing("an Agent with no handler", "openai"):
    import openai

    from ..frameworks.openai import follow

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
            message, code = message_of(error), code_of(error)
            status, wait = getattr(error, "status", None), retry_after_of(error)
        if api_key and len(secret := api_key.strip()) >= _SHORTEST_SECRET:
            message = message.replace(secret, MASK)
        # Raised out here, so that the client's own error, which may quote the key, is not attached.
        raise ProviderError(message, status, code, retry_after=wait)

    async def _stream(self, prompt: str, run: Run, api_key: str | None) -> str:
        messages: list[Any] = [{"role": "user", "content": prompt}]
        if self.instructions:
            messages.insert(0, {"role": "system", "content": self.instructions})
        model = self.model or os.environ.get("OPENAI_MODEL_NAME") or "gpt-4o-mini"
        # A client belongs to one event loop, and an agent may be called on many.
        # Its own retries would pass for silence, and an idle timeout would hide the real fault.
        async with openai.AsyncOpenAI(
            base_url=self.base_url,
            api_key=api_key,
            max_retries=0,
            timeout=None if run._driver.plan.has_a_limit else openai.DEFAULT_TIMEOUT,
        ) as client:
            request = {"model": model, "messages": messages, "stream": True}
            stream: Any = asking_for_usage(client.chat.completions.create, request)
            text: str = await follow(run, stream, model=model)
            return text
