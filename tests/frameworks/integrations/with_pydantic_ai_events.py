"""A program that reads the events itself, so that the framework streams too."""

from . import with_pydantic_ai


async def read(_, events):
    async for _ in events:
        pass


async def answer(setting):
    return await with_pydantic_ai.answer(setting, event_stream_handler=read)
