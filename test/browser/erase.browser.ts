import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { connect } from "../../src/index.ts";
import { filesWithCanary, SECRET, WORD } from "../support/canary.ts";
import { dashboard, expectAccessible, goTo, hides, newPage, rowWith, setHidden, shows, storeToken } from "./support.ts";

const OTHER = "The queue runs on Redis";
const AT = "2026-03-01T10:00:00.000Z";

const dialogOf = (page: Page) => page.getByRole("dialog", { name: /^Erase .* for good\?$/ });

async function confirm(page: Page) {
  await shows(dialogOf(page).getByRole("heading", { name: /^Erases/ }));
  await dialogOf(page).getByRole("textbox").fill("erase");
  await page.keyboard.press("Enter");
}

/** A page may ask for a record just as it goes. */
const allowNotFound = (errors: string[]) => errors.splice(0, errors.length, ...errors.filter((e) => !/404/.test(e)));

/** From now on, counts each change of the page after which it holds the word: in its text, a field, or its address. */
async function watch(page: Page) {
  await page.evaluate((word) => {
    globalThis.sightings = [];
    const look = () => {
      const fields = [...document.querySelectorAll("input, textarea")].map((field) => field.value);
      const all = [document.documentElement.outerHTML, location.href, ...fields].join().toLowerCase();
      if (all.includes(word)) globalThis.sightings.push(location.href);
    };
    new MutationObserver(look).observe(document, {
      subtree: true,
      childList: true,
      attributes: true,
      characterData: true,
    });
    look();
  }, WORD.toLowerCase());
  return () => page.evaluate(() => globalThis.sightings);
}

/** Until the returned function is called, no read is answered. */
async function holdAnswers(page: Page) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(/\/v1\/(?!events)/, (route) => released.then(() => route.continue()));
  return release;
}

/** Leaves the text in the page's cache and in its history: a list, a search for it, and its inspector. */
async function browseAround({ page, visit }: Awaited<ReturnType<typeof dashboard>>) {
  await visit(`/memories?q=${WORD}`);
  await rowWith(page, SECRET).getByRole("link").first().click();
  await shows(page.getByRole("dialog").getByText(SECRET));
  await page.keyboard.press("Escape");
  await goTo(page, "Overview");
  await shows(page.getByText(SECRET));
  await goTo(page, "Memories");
  await shows(rowWith(page, OTHER));
  await shows(page.getByText("Live"));
}

async function walkHistory(page: Page) {
  const [sightings, release] = [await watch(page), await holdAnswers(page)];
  for (const step of [-1, -1, -1, -1, 1, 1, 1, 1]) {
    await (step < 0 ? page.goBack() : page.goForward());
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
  release();
  await shows(rowWith(page, OTHER));
  expect(await sightings()).toEqual([]);
}

test("erasing shows what will go, asks for a word, and leaves the text in no answer, file or history entry", async () => {
  const opened = await dashboard();
  const { page, tenax, server, errors } = opened;
  await tenax.save({ content: OTHER });
  const { session } = await tenax.recordConversation({
    ...{ host: "codex", key: "k", isOver: true },
    turns: [
      { ref: "1", speaker: "user", content: `Note that ${WORD} has a vault`, at: AT },
      { ref: "2", speaker: "assistant", content: "I have noted that", at: AT },
    ],
    finds: [{ content: `${WORD} has a vault`, category: "decision", origin: "said", at: AT, ref: "1" }],
  });
  const [{ id }] = (await tenax.search({ query: WORD })).hits.filter(({ type }) => type === "memory");
  await tenax.update({ id, content: SECRET });
  await tenax.explainPrompt({ prompt: `Where is the vault code for ${WORD}?` });
  await browseAround(opened);
  await rowWith(page, SECRET).getByRole("button", { name: "Pin" }).click();
  await shows(page.getByRole("button", { name: "Undo" }));

  await rowWith(page, SECRET).getByRole("button", { name: "Erase for good" }).dblclick();
  const dialog = dialogOf(page);
  await shows(dialog.getByRole("heading", { name: "Erases 1 memory and 2 turns" }));
  await shows(dialog.getByText("with 1 earlier version"));
  await shows(dialog.getByText("I have noted that"));
  await shows(dialog.getByText("Any backup of the server"));
  for (let i = 0; i < 3; i++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  expect(await dialog.getByRole("button", { name: "Erase for good" }).isDisabled()).toBe(true);
  await expectAccessible(page);

  // More would go now than was shown.
  await tenax.ingest({ session: "chat", turns: [{ content: `As we know: ${SECRET}.` }] });
  await confirm(page);
  await shows(dialog.getByText("this list has changed"));
  await shows(dialog.getByRole("heading", { name: "Erases 1 memory and 3 turns" }));
  await confirm(page);
  await shows(page.getByText("Erased 1 memory and 3 turns."));
  await hides(page.getByText(SECRET));
  expect(await page.getByRole("button", { name: "Undo" }).count()).toBe(0);
  await walkHistory(page);

  const api = connect({ url: server.url, token: (await tenax.createToken({ user: "local", admin: true })).token });
  const [everywhere, namespace] = [{ allProjects: true }, "shop"];
  const answers = await Promise.all([
    api.browse({ ...everywhere, status: "all" }),
    api.overview(everywhere),
    api.listChanges({ namespace }),
    api.listForReview(everywhere),
    api.recentGraph(everywhere),
    api.sessionChain({ session, namespace }),
    api.listTurns({ namespace }),
    api.explainPrompt({ namespace, prompt: "Where is the vault code?" }),
  ]);
  expect(JSON.stringify(answers).toLowerCase()).not.toContain(WORD.toLowerCase());
  await expect(api.history({ id })).rejects.toMatchObject({ code: "not_found" });
  expect(filesWithCanary(server.home)).toEqual([]);
  allowNotFound(errors);
});

test("an erasure from elsewhere leaves the page, its history and an open form", async () => {
  const opened = await dashboard();
  const { page, tenax, server, errors } = opened;
  await tenax.save({ content: OTHER });
  const { id } = await tenax.save({ content: SECRET });
  await browseAround(opened);
  await rowWith(page, SECRET).getByRole("button", { name: "Edit" }).click();
  await shows(page.getByRole("dialog", { name: "Edit the memory" }));
  await tenax.purge({ id });
  await hides(page.getByRole("dialog"));
  await shows(page.getByText("has been erased"));
  await walkHistory(page);
  expect(filesWithCanary(server.home)).toEqual([]);
  allowNotFound(errors);
});

test("a hidden tab drops what another erases, and shows nothing before it has checked for other erasures", async () => {
  const { page, tenax, server, visit, errors } = await dashboard();
  const second = `${WORD} also has a shed`;
  await tenax.save({ content: OTHER });
  const [{ id }, { id: secondId }] = [await tenax.save({ content: SECRET }), await tenax.save({ content: second })];
  await tenax.forget({ id });
  await visit("/memories?status=all");
  await shows(rowWith(page, SECRET));
  await setHidden(page, true);

  const other = await page.context().newPage();
  await other.goto(`${server.url}/dashboard/memories?memory=${id}`);
  await other.getByRole("dialog").getByRole("button", { name: "Erase for good" }).click();
  await confirm(other);
  await shows(other.getByText("Erased 1 memory."));
  expect([other.url(), await other.getByRole("dialog").count()]).toEqual([`${server.url}/dashboard/memories`, 0]);
  await other.close();
  await hides(page.getByText(SECRET));

  await visit(`/memories?q=${WORD}`);
  await shows(rowWith(page, second));
  await shows(page.getByText("Live"));
  await setHidden(page, true);
  await tenax.purge({ id: secondId });
  await page.evaluate((text) => {
    globalThis.framesWithText = 0;
    const look = () => {
      const main = document.querySelector("main");
      if (getComputedStyle(main).opacity !== "0" && main.textContent.includes(text)) globalThis.framesWithText++;
      requestAnimationFrame(look);
    };
    look();
  }, second);
  await setHidden(page, false);
  await shows(rowWith(page, OTHER));
  await page.waitForFunction(() => getComputedStyle(document.querySelector("main")).opacity === "1");
  expect([page.url(), await page.evaluate(() => globalThis.framesWithText)]).toEqual([
    `${server.url}/dashboard/memories`,
    0,
  ]);
  allowNotFound(errors);
});

test("a session is erased with its turns and memories, and the list takes its place", async () => {
  const { page, tenax, server, visit, errors } = await dashboard();
  await tenax.handoff({ agent: "codex", summary: OTHER });
  const { session } = await tenax.recordConversation({
    ...{ host: "codex", key: "k", isOver: true },
    handoff: { intent: SECRET, summary: `Last request: ${SECRET}`, workingState: null },
    turns: [{ ref: "1", speaker: "user", content: SECRET, at: AT }],
    finds: [{ content: SECRET, category: "decision", origin: "said", at: AT, ref: "1" }],
  });
  await visit(`/sessions?session=${session}&q=${WORD}`);
  await page.getByRole("button", { name: "Erase for good" }).click();
  await shows(dialogOf(page).getByRole("heading", { name: "Erases 1 memory, 1 turn and 1 session" }));
  await confirm(page);
  await shows(page.getByText("Erased 1 memory, 1 turn and 1 session."));
  await shows(page.getByText(OTHER));
  expect(page.url()).toBe(`${server.url}/dashboard/sessions`);
  expect(await (await watch(page))()).toEqual([]);
  expect(filesWithCanary(server.home)).toEqual([]);
  allowNotFound(errors);
});

test("all that match are erased together, past the first page", async () => {
  const { page, tenax, visit } = await dashboard();
  await tenax.save({ content: OTHER });
  const memories = Array.from({ length: 60 }, (_, i) => ({
    content: `Locker ${i} is for badge ${i * 7}`,
    tags: ["x"],
  }));
  await tenax.saveMany({ memories });
  await visit("/memories?status=all&tags=x");
  await page.getByRole("checkbox", { name: "Select all on this page" }).check();
  const selection = page.getByRole("group", { name: "Selection" });
  await selection.getByRole("button", { name: /^Select all/ }).click();
  await shows(selection.getByText("60 selected"));
  await selection.getByRole("button", { name: "Erase for good" }).click();
  await confirm(page);
  await shows(page.getByText(/^Erased 60 memories/));
  expect((await tenax.list({ status: "all" })).memories.map(({ content }) => content)).toEqual([OTHER]);
});

test("a teammate is offered erasing only for what they wrote, and only with the ability", async () => {
  const { tenax, server } = await dashboard();
  await tenax.save({ content: OTHER });
  const { token } = await tenax.createToken({ user: "bob" });
  await tenax.grant({ namespace: "shop", principal: "bob", permission: "write" });
  const [{ id: namespace }] = (await tenax.listNamespaces()).namespaces;
  await connect({ url: server.url, token }).save({ namespace, content: SECRET });
  const offered = async (token: string) => {
    const { page } = await newPage();
    await storeToken(page, token);
    await page.goto(`${server.url}/dashboard/memories`);
    await rowWith(page, SECRET).getByRole("button", { name: "Edit" }).waitFor();
    return Promise.all(
      [SECRET, OTHER].map((text) => rowWith(page, text).getByRole("button", { name: "Erase" }).count()),
    );
  };
  expect(await offered(token)).toEqual([1, 0]);
  expect(await offered((await tenax.createToken({ user: "bob", role: "planner" })).token)).toEqual([0, 0]);
});
