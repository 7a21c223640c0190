from .official import request, text_of


async def answer(setting):
    follow, api, body = request(setting)
    if not setting.run:
        return text_of(await api.create(**body), setting.dialect)
    result = await follow(setting.run, api.stream(**body), accept=setting.accept, model="m")
    return text_of(result, setting.dialect)
