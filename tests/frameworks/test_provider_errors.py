"""The providers' own packages, and LangChain's wrappers of them, against a server that fails."""

import asyncio
import json

import anthropic
import boto3
import httpx
import ollama
import openai
import pytest
from botocore.config import Config
from google import genai
from langchain_anthropic import ChatAnthropic
from langchain_aws import ChatBedrockConverse
from langchain_core.exceptions import IncompleteStreamError, ModelRefusalError
from langchain_core.tools import ToolException
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_ollama import ChatOllama
from langchain_openai import ChatOpenAI
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from strands.models.openai import OpenAIModel

from run_terminal import Supervisor
from run_terminal.frameworks import following
from tests.frameworks.failing_provider import FAILURES, LOST, FailingProvider

CHAT = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
BLOCKS = [{"role": "user", "content": [{"text": "Hi"}]}]


def options(url):
    return {"base_url": url, "api_key": "none", "max_retries": 0}


def aws(service, url):
    keys = {"aws_access_key_id": "none", "aws_secret_access_key": "none"}
    config = Config(retries={"total_max_attempts": 1}, s3={"addressing_style": "path"})
    return boto3.client(service, "us-east-1", endpoint_url=url, config=config, **keys)


def ask_openai(url):
    return openai.OpenAI(**options(url)).chat.completions.create(**CHAT, stream=True)


def ask_anthropic(url):
    return anthropic.Anthropic(**options(url)).messages.create(**CHAT, max_tokens=9, stream=True)


def ask_google(url):
    once = {"base_url": url, "retry_options": {"attempts": 1}}
    with genai.Client(api_key="none", vertexai=False, http_options=once) as client:
        yield from client.models.generate_content_stream(model="m", contents="Hi")


def ask_bedrock(url):
    return aws("bedrock-runtime", url).converse_stream(modelId="m", messages=BLOCKS)["stream"]


def bedrock_for_langchain(url):
    clients = {"client": aws("bedrock-runtime", url), "bedrock_client": aws("bedrock", url)}
    return ChatBedrockConverse(model="amazon.nova-m", disable_streaming=False, **clients)


CLIENTS = {
    "openai": ask_openai,
    "anthropic": ask_anthropic,
    "google": ask_google,
    "ollama": lambda url: ollama.Client(url).chat(**CHAT, stream=True),
    "bedrock": ask_bedrock,
    "openai-langchain": lambda url: ChatOpenAI(model="m", **options(url)).stream("Hi"),
    "anthropic-langchain": lambda url: ChatAnthropic(model="m", **options(url)).stream("Hi"),
    "google-langchain": lambda url: ChatGoogleGenerativeAI(
        model="m", vertexai=False, **options(url) | {"max_retries": 1}
    ).stream("Hi"),
    "ollama-langchain": lambda url: ChatOllama(model="m", base_url=url).stream("Hi"),
    "bedrock-langchain": lambda url: bedrock_for_langchain(url).stream("Hi"),
}
# The others let their HTTP library's error through, which a tool's request could raise too.
MARK_LOST_CONNECTIONS = ("openai", "anthropic")


@pytest.fixture(scope="module")
def server():
    with FailingProvider() as server:
        yield server


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


def outcome_of(work):
    async def main():
        return await Supervisor().run(work)

    return asyncio.run(main())


def in_a_call(ask):
    async def work(run):
        with following(run) as reply, reply.begin_call() as call:
            for _ in ask():
                call.progress()

    return outcome_of(work)


def with_no_follow(ask):
    async def work(_):
        list(ask())

    return outcome_of(work)


def assert_named(outcome, failure):
    got = (outcome.reason, outcome.code, outcome.to_dict().get("retry_after_ms"))
    assert got == ("failed", failure.code, failure.retry_after_ms), repr(outcome.exception)
    assert outcome.retryable == (failure.code in ("rate_limited", "provider_error"))


def assert_keeps_its_code(outcome):
    own = type(outcome.exception).__name__
    assert (outcome.code, outcome.retryable, outcome.retry_after) == (own, False, None)


@pytest.mark.parametrize(
    ("client", "name"), [(each, name) for each in CLIENTS for name in FAILURES[each.split("-")[0]]]
)
def test_a_providers_error(server, client, name):
    provider = client.split("-")[0]

    def ask():
        return CLIENTS[client](server.url(provider, name))

    assert_named(in_a_call(ask), FAILURES[provider][name])
    if name in LOST and provider not in MARK_LOST_CONNECTIONS:
        assert_keeps_its_code(with_no_follow(ask))
    else:
        assert_named(with_no_follow(ask), FAILURES[provider][name])


async def ask_pydantic_ai(url):
    provider = OpenAIProvider(openai_client=openai.AsyncOpenAI(**options(url)))
    await Agent(OpenAIChatModel("m", provider=provider)).run("Hi")


async def ask_strands(url):
    await anext(OpenAIModel(client_args=options(url), model_id="m").stream(BLOCKS))


@pytest.mark.parametrize("ask", [ask_pydantic_ai, ask_strands])
@pytest.mark.parametrize("name", ["400", "429", "no-credit", "500", "refused"])
def test_a_frameworks_wrapper_with_no_follow(server, ask, name):
    outcome = outcome_of(lambda _: ask(server.url("openai", name)))
    assert_named(outcome, FAILURES["openai"][name])


def test_langchains_word_for_a_cut_with_no_follow():
    async def work(_):
        raise IncompleteStreamError("It ended early.")

    assert_named(outcome_of(work), LOST["cut"])


def fetch(url):
    httpx.post(url).raise_for_status()


def raised_from(kind, ask):
    def wrap(url):
        try:
            ask(url)
        except Exception as error:
            raise kind("It failed.") from error

    return wrap


def refuse(_):
    raise ModelRefusalError("No.")


@pytest.mark.parametrize(
    ("ask", "own"),
    [
        (fetch, "HTTPStatusError"),
        (lambda url: aws("s3", url).get_object(Bucket="b", Key="k"), "ClientError"),
        (raised_from(LookupError, ask_openai), "LookupError"),
        (raised_from(ToolException, fetch), "ToolException"),
        (refuse, "ModelRefusalError"),
    ],
)
def test_an_error_that_is_not_a_providers_keeps_its_code(server, ask, own):
    async def between_calls(run):
        with following(run):
            ask(url)

    url = server.url("openai", "429")
    for outcome in (with_no_follow(lambda: ask(url)), outcome_of(between_calls)):
        assert outcome.code == own
        assert_keeps_its_code(outcome)


def test_a_request_that_never_left_is_not_blamed_on_the_provider(server):
    client = aws("bedrock-runtime", server.url("bedrock", "500"))
    outcome = in_a_call(lambda: client.converse_stream(modelId=1))
    assert (outcome.code, outcome.retryable) == ("ParamValidationError", False)


def test_the_typescript_packages(server, node_test, monkeypatch):
    failures = {
        provider: {
            name: {"url": server.url(provider, name), **failure._asdict()}
            for name, failure in named.items()
        }
        for provider, named in FAILURES.items()
    }
    monkeypatch.setenv("FAILURES", json.dumps(failures))
    node_test("provider_errors.test.mjs")
