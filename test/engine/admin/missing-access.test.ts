import { expect, it } from "vitest";
import { open } from "../../support/helpers.ts";
import { listeningServer } from "../../support/server.ts";

it("says that a grant lacks a token, for as long as it does", async () => {
  const tenax = await open({ namespace: "shop" });
  await tenax.createNamespace({ name: "shop" });
  const warningOf = async (name: string) =>
    (await tenax.listNamespaces()).namespaces[0].grants.find(({ principal }) => principal === name).warning;
  const grant = async (principal: string) => (await tenax.grant({ namespace: "shop", principal })).notice;
  await tenax.createToken({ user: "maria" });
  for (const typo of ["Maria", "mraia", "mari"])
    expect(await grant(typo)).toContain(
      `"${typo}" has no token, so this grant lets nobody in yet. Did you mean "maria"?`,
    );
  expect(await grant("maria")).not.toContain("token");

  expect(await grant("bo")).toContain("yet. An admin makes one with `tenax token create --user bo`.");
  const elsewhere = await tenax.createToken({ user: "bo", namespaces: ["global"] });
  expect(await warningOf("bo")).toContain("no token whose scope includes this namespace");
  const { id } = await tenax.createToken({ user: "bo", namespaces: ["shop"] });
  expect(await warningOf("bo")).toBeUndefined();
  for (const each of [id, elsewhere.id]) await tenax.revokeToken({ id: each });
  expect(await warningOf("bo")).toContain("revoked or have expired");
  expect(await grant("x; rm -r .")).toContain("`tenax token create --user …`");
});

it("says that a scoped token lacks a grant, for as long as it does", async () => {
  const tenax = await open();
  const { id } = await tenax.createNamespace({ name: "shop" });
  await tenax.grant({ namespace: "shop", principal: "Ada" });
  const make = async (namespace: string) => (await tenax.createToken({ user: "ada", namespaces: [namespace] })).warning;
  for (const scope of ["shop", id])
    expect(await make(scope)).toBe(
      '"ada" has no grant to "shop", so this token cannot read it. There is one for "Ada". Give one with `tenax namespace grant shop ada`.',
    );
  expect(await make("shpo")).toContain('would create a new namespace of that name. Did you mean "shop"?');
  expect(await make("global")).toBeUndefined();
  expect((await tenax.createToken({ user: "op", admin: true, namespaces: ["shop"] })).warning).toBeUndefined();
  await tenax.grant({ namespace: "shop", principal: "ada" });
  const { tokens } = await tenax.listTokens();
  expect(tokens.filter(({ warning }) => warning).map(({ namespaces }) => namespaces)).toEqual([["shpo"]]);
});

it("names no person or namespace that the caller could not know of", async () => {
  const server = await listeningServer();
  const ana = server.connect(await server.token("ana"));
  const bo = server.connect(await server.token({ user: "bo", namespaces: ["shop"] }));
  await server.token("maria");
  const told = async () => [(await bo.whoAmI()).warning, (await bo.listTokens()).tokens[0].warning];
  const before = await told();
  await ana.createNamespace({ name: "shop" });
  expect(await told()).toEqual(before);
  expect(before).toEqual(Array(2).fill(expect.stringContaining('no grant to "shop"')));

  expect((await ana.grant({ namespace: "shop", principal: "marla" })).notice).not.toContain("maria");
  expect((await ana.grant({ namespace: "shop", principal: "MARIA" })).notice).toContain('Did you mean "maria"?');
  await ana.grant({ namespace: "shop", principal: "bo" });
  expect(await told()).toEqual([undefined, undefined]);
  expect(JSON.stringify(await bo.listNamespaces())).not.toContain("warning");
});
