"""Pipecat's and LiveKit's own LLM clients, against a base URL. They need an environment of their own."""

import asyncio
import json
import sys


async def pipecat(url, key):
    from pipecat.processors.aggregators.llm_context import LLMContext
    from pipecat.services.openai.llm import OpenAILLMService

    settings = OpenAILLMService.Settings(model="laoyou")
    llm = OpenAILLMService(
        base_url=url, api_key=key, settings=settings, default_headers={"X-Laoyou-User": "wang"}
    )
    context, replies = LLMContext([{"role": "developer", "content": "Be brief."}]), []
    for line in ("你好", "我想去苏州"):
        context.add_message({"role": "user", "content": line})
        chunks = await llm.get_chat_completions(context)
        replies.append(
            "".join([chunk.choices[0].delta.content or "" async for chunk in chunks if chunk.choices])
        )
        context.add_message({"role": "assistant", "content": replies[-1]})
    return replies


async def livekit(url, key):
    from livekit.agents.llm import ChatContext
    from livekit.plugins import openai

    llm, context = openai.LLM(model="laoyou", base_url=url, api_key=key, user="wang"), ChatContext()
    context.add_message(role="system", content="Be brief.")

    async def ask(line):
        attempt = context.copy()
        attempt.add_message(role="user", content=line)
        async with llm.chat(chat_ctx=attempt) as chunks:
            return "".join([chunk.delta.content or "" async for chunk in chunks if chunk.delta])

    first = await ask("你好")
    context.add_message(role="user", content="你好")
    context.add_message(role="assistant", content=first)
    await ask("我想")
    return [first, await ask("我想去苏州")]


if __name__ == "__main__":
    name, url, key = sys.argv[1:]
    print(json.dumps(asyncio.run({"pipecat": pipecat, "livekit": livekit}[name](url, key))))
