import { request, textOf } from "./official.mjs";

export async function answer(setting) {
  const [{ run, accept, dialect }, [follow, api, body]] = [setting, request(setting)];
  if (!run) return textOf(await api.create(body), dialect);
  return follow(run, api.create({ ...body, stream: true }), { accept, model: body.model });
}
