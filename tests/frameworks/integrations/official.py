"""The official clients, as the other integrations need them too."""

from anthropic import AsyncAnthropic
from openai import AsyncOpenAI

from run_terminal.frameworks import anthropic, openai


def openai_client(setting):
    return AsyncOpenAI(base_url=f"{setting.url}/v1", api_key="none", max_retries=0)


def anthropic_client(setting):
    return AsyncAnthropic(base_url=setting.url, api_key="none", max_retries=0)


def request(setting):
    """The `follow`, the API and its arguments."""
    chat = {"model": "m", "messages": [{"role": "user", "content": setting.prompt}]}
    if setting.dialect == "messages":
        return anthropic.follow, anthropic_client(setting).messages, chat | {"max_tokens": 9}
    if setting.dialect == "responses":
        body = {"model": "m", "input": setting.prompt}
        return openai.follow, openai_client(setting).responses, body
    body = chat | {"stream_options": {"include_usage": True}}
    return openai.follow, openai_client(setting).chat.completions, body


def text_of(result, dialect):
    if dialect == "messages":
        return "".join(block.text for block in result.content if block.type == "text")
    return result.output_text if dialect == "responses" else result.choices[0].message.content
