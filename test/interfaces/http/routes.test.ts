import { expect, it } from "vitest";
import { pathFieldsOf, plainRoute, REST_ROUTES, routesOf } from "../../../src/model/routes.ts";
import { operations } from "../../../src/operations/table.ts";
import { serverApp } from "../../support/server.ts";

it("serves and documents every operation that is not local, and no other", async () => {
  const { request, token: make } = await serverApp();
  const token = await make({ user: "root", admin: true });
  const { body: document, text } = await request("GET", "/openapi.json");
  expect(document.openapi).toBe("3.1.0");
  for (const [name, { local, input }] of Object.entries(operations)) {
    const { body } = await request("POST", plainRoute(name).path, { token, body: { noSuchField: 1 } });
    expect(body.error, name).toContain(local ? "no such route" : 'unknown field "noSuchField"');
    for (const route of routesOf(name)) {
      const entry = document.paths[route.path]?.[route.method.toLowerCase()];
      expect(entry?.operationId.replace(/Rest$/, ""), name).toBe(local ? undefined : name);
      expect(Object.keys(input.shape)).toEqual(expect.arrayContaining(pathFieldsOf(route)));
    }
  }
  expect(Object.keys(operations)).toEqual(expect.arrayContaining(Object.keys(REST_ROUTES)));
  const references = new Set(text.match(/(?<="\$ref":"#\/)[^"]+/g));
  expect(references.size).toBeGreaterThan(100);
  for (const reference of references)
    expect(
      reference.split("/").reduce((part, key) => part?.[key], document),
      reference,
    ).toBeDefined();
});

it("takes the library's bodies, typed queries, and URIs and slashes in a path", async () => {
  const { request } = await serverApp({ auth: false });
  const namespace = "acme/shop 100%";
  const fact = { namespace, content: "Deploys go through staging first.", tags: ["ops", "ci"], pinned: true };
  const { id, uri } = (await request("POST", "/v1/memories", { body: fact })).body;
  await request("POST", "/v1/memories", { body: { namespace, content: "The logo is green." } });
  const query = { namespace, query: "Do deploys go through staging?" };
  expect((await request("POST", "/v1/search", { body: query })).body.hits[0].id).toBe(id);
  expect((await request("POST", "/v1/recall", { body: query })).body.text).toContain("staging");

  const path = `/v1/memories/${encodeURIComponent(uri)}`;
  expect((await request("GET", path)).body).toMatchObject({ id, ...fact });
  const name = encodeURIComponent(namespace);
  const listed = await request("GET", `/v1/memories?namespace=${name}&tags=ops&tags=ci&pinned=true&limit=5`);
  expect(listed.body.memories.map((memory) => memory.id)).toEqual([id]);
  expect((await request("GET", `/v1/namespaces/${name}`)).body.name).toBe(namespace);
  expect((await request("PATCH", path, { body: { importance: 0.25 } })).body.importance).toBe(0.25);
  expect((await request("DELETE", path)).body.status).toBe("archived");
  expect((await request("POST", `${path}/restore`)).body.status).toBe("active");
});
