import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { linkTo, randomKey } from "../../../src/interfaces/http/sign-ins.ts";
import { findWorkingFolder, recordWorkingFolder } from "../../../src/interfaces/http/working-folders.ts";
import { everythingIn, temporaryFolder } from "../../support/helpers.ts";
import { serverApp } from "../../support/server.ts";

const MINUTE = 60_000;

async function services(serve = {}, home?: string) {
  const time = { now: Date.now() };
  const server = await serverApp(serve, { ...(home && { home }), clock: () => new Date(time.now) });
  const newCode = (key = server.services.linkKey) => linkTo("", key, time.now).split("#code=")[1];
  const redeem = (code: unknown) => server.request("POST", "/v1/sign-in", { body: { code } });
  const whoIs = (token: string) => server.request("POST", "/v1/who-am-i", { token });
  return { ...server, time, newCode, redeem, whoIs };
}

it("gives the local admin's token for a code, once, and leaves the store unshared", async () => {
  const { newCode, redeem, whoIs, engine, home, logs } = await services();
  const code = newCode();
  const answers = await Promise.all([redeem(code), redeem(code)]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 401]);
  const { token } = answers.find(({ status }) => status === 200).body;
  expect((await whoIs(token)).body).toMatchObject({ principal: "local", admin: true, readOnly: false });
  expect(await engine.store.accounts.isShared()).toBe(false);
  for (const secret of [token, code]) expect(everythingIn(home) + JSON.stringify(logs)).not.toContain(secret);
  for (const respelt of [`0${code}`, `${code}.`, ` ${code}x`]) expect((await redeem(respelt)).status).toBe(401);
});

it("refuses a code that is late, changed, another server's or no code at all", async () => {
  const { newCode, redeem, time } = await services();
  const late = newCode();
  time.now += 2 * MINUTE;
  for (const code of [late, late.replace(/^\d+/, String(time.now + MINUTE)), newCode(randomKey()), "é.."])
    expect((await redeem(code)).body).toMatchObject({ code: "unauthenticated", error: /tenax ui/ });
  expect((await redeem(7)).status).toBe(400);
  expect((await redeem("x".repeat(2000))).status).toBe(413);
});

it("counts wrong codes and wrong tokens against one limit", async () => {
  const { redeem, whoIs } = await services({ rateLimit: 3 });
  for (const token of ["tnx_a", "tnx_b"]) await whoIs(token);
  expect([(await redeem("a")).status, (await redeem("b")).status]).toEqual([401, 429]);
});

it("takes neither a code nor a sign-in from the network, or through a proxy", async () => {
  const { app, newCode, redeem, token: make } = await services({ host: "0.0.0.0", allowHost: ["memory.example.com"] });
  const [{ token }, issued] = [(await redeem(newCode())).body, await make("ada")];
  const statuses = (remoteAddress: string | undefined, headers = {}) => {
    const post = async (route: string, body: object, bearer = "") => {
      const all = { ...headers, Authorization: `Bearer ${bearer}`, "Content-Type": "application/json" };
      const sent = { method: "POST", body: JSON.stringify(body), headers: all };
      return (await app.request(`/v1/${route}`, sent, { incoming: { socket: { remoteAddress } } })).status;
    };
    return Promise.all([
      post("sign-in", { code: newCode() }),
      post("machine/sync-status", {}, token),
      post("who-am-i", {}, issued),
    ]);
  };
  for (const address of ["127.0.0.1", "::1", "::ffff:127.0.0.1"])
    expect(await statuses(address)).toEqual([200, 200, 200]);
  for (const address of ["192.0.2.7", "::ffff:192.0.2.7", undefined])
    expect(await statuses(address)).toEqual([401, 401, 200]);
  for (const headers of [{ Host: "memory.example.com" }, { "X-Forwarded-For": "192.0.2.7" }])
    expect(await statuses("127.0.0.1", headers)).toEqual([401, 401, 200]);
});

it("forgets a folder that is gone, or that `tenax ui` has not been run in for as long as a sign-in lasts", () => {
  const [home, gone] = [temporaryFolder(), temporaryFolder()];
  const record = (path = temporaryFolder()) => recordWorkingFolder(home, { path });
  const keys = [record(), record(), record(gone)];
  const then = new Date(Date.now() - 31 * 24 * 60 * MINUTE);
  utimesSync(join(home, "dashboard", `folder-${keys[1]}`), then, then);
  rmSync(gone, { recursive: true });
  keys.push(record());
  expect(keys.map((key) => Boolean(findWorkingFolder(home, key)))).toEqual([true, false, false, true]);
});

it("keeps a sign-in across servers of the home, until it is signed out or a month has passed", async () => {
  const first = await services();
  const [kept, ended] = [(await first.redeem(first.newCode())).body, (await first.redeem(first.newCode())).body];
  const { whoIs, request, time, token: make } = await services({}, first.home);
  expect((await request("POST", "/v1/sign-out", { token: ended.token })).body).toEqual({ ended: true });
  expect([(await whoIs(kept.token)).status, (await whoIs(ended.token)).status]).toEqual([200, 401]);

  const issued = await make("ada");
  expect((await request("POST", "/v1/sign-out", { token: issued })).body).toEqual({ ended: false });
  time.now += 31 * 24 * 60 * MINUTE;
  expect([(await whoIs(kept.token)).status, (await whoIs(issued)).status]).toEqual([401, 200]);
  expect((await (await services()).whoIs(kept.token)).status).toBe(401);
});
