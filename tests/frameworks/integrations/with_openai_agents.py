from dataclasses import dataclass

import agents

from run_terminal.frameworks.openai_agents import follow

from .official import openai_client


def agent_of(setting):
    is_chat, shape = setting.dialect == "completions", setting.shape
    kind = agents.OpenAIChatCompletionsModel if is_chat else agents.OpenAIResponsesModel
    needs_approval = {"refund"} if shape == "approval" else set()
    tools = [
        agents.function_tool(each, needs_approval=each.__name__ in needs_approval)
        for each in setting.tools
    ]
    agent = agents.Agent("a", model=kind("m", openai_client(setting)), tools=tools)
    if shape == "hosted":
        return agent.clone(tools=[*tools, agents.WebSearchTool()])
    if shape == "retry":
        at_once = agents.RetryDecision(retry=True, delay=0)
        retry = agents.ModelRetrySettings(max_retries=1, policy=lambda _: at_once)
        return agent.clone(model_settings=agents.ModelSettings(retry=retry))
    if shape == "sub-agent":
        delegate = agent.as_tool("delegate", "", parameters=Cents, input_builder=lambda _: "sub")
        return agent.clone(tools=[delegate])
    return agent


@dataclass
class Cents:
    cents: int


async def answered(agent, setting):
    state = await agents.RunState.from_string(agent, setting.memory["state"])
    items = {item.call_id: item for item in state.get_interruptions()}
    for request in setting.requests:
        decide = state.approve if setting.grants else state.reject
        decide(items[request["id"]])
    return state


async def answer(setting):
    agent, options = agent_of(setting), {"max_turns": 2 if setting.shape == "limited" else 9}
    if setting.shape == "chat":
        options["session"] = setting.memory.setdefault("chat", agents.SQLiteSession("chat"))
    if setting.run:
        input = await answered(agent, setting) if setting.requests else setting.prompt
        result = await follow(setting.run, agent, input, accept=setting.accept, **options)
    else:
        result = await agents.Runner.run(agent, setting.prompt, **options)
    if setting.shape == "approval":
        setting.memory["state"] = result.to_state().to_string()
    return result.final_output
