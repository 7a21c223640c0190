import { request, textOf } from "./official.mjs";

export async function answer(setting) {
  const [{ run, accept, dialect }, [follow, api, body]] = [setting, request(setting)];
  return textOf(
    await (run ? follow(run, api.stream(body), { accept, model: body.model }) : api.create(body)),
    dialect,
  );
}
