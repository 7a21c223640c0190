from .official import request, text_of


async def answer(setting):
    follow, api, body = request(setting)
    if not setting.run:
        return text_of(await api.create(**body), setting.dialect)
    return await follow(setting.run, api.create(stream=True, **body), accept=setting.accept)
