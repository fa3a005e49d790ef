import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { captureSession } from "../support/captured.ts";
import { contentsOf, open, repository, sandbox, temporaryFolder } from "../support/helpers.ts";
import { serverProcess } from "../support/server.ts";
import { button, expectAccessible, goTo, hides, newPage, rowWith, shows, storeToken } from "./support.ts";

const FACT = "The pool size is 40, because the proxy allows no more";
const SAID = [
  "Refunds go through the ledger service",
  "Invoices are numbered per calendar year",
  "Staging is rebuilt on Mondays",
];

/** A machine with the repository `shop`, where `ui` runs `tenax ui` and goes to Sharing. */
async function machine(env: Record<string, string> = {}) {
  const [box, cwd, { page, errors }] = [sandbox(env), repository(), await newPage()];
  onTestFinished(() => box.json(["ui", "--stop"]));
  const ui = async (...flags: string[]) =>
    page.goto((await box.json(["ui", "--no-open", "--port", "0", ...flags], { cwd })).url);
  return { ...box, cwd, page, errors, ui };
}

it("shares to git from the suggestions and the inspector, and shows what the repository holds", async () => {
  const { home, cwd, page, ui } = await machine();
  const [tenax, folder] = [await open({ home, cwd }), join(cwd, ".tenax", "memories")];
  await tenax.saveMany({ memories: [{ content: FACT }, { content: SAID[0] }] });
  await ui();
  await goTo(page, "Sharing");
  for (const hint of ["Nothing waits.", "Nothing is shared yet.", "Nothing is synced."])
    await shows(page.getByText(hint));

  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "by-hand.md"), "Deploys need <b>two</b> approvals");
  writeFileSync(join(folder, "merged.md"), "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n");
  await button(rowWith(page, FACT), "Share to git").click();
  await shows(page.getByText(/^Wrote \.tenax\/memories\/.*pool.*\.md\. Commit it/));
  const files = page.getByRole("list", { name: "In the repository" });
  await shows(files.getByRole("listitem").filter({ hasText: FACT }).getByText("not committed"));
  await shows(files.getByText("Deploys need <b>two</b> approvals"));
  await shows(files.getByText(/Skipped: .*merged\.md/));
  await expectAccessible(page);

  await page.getByRole("link", { name: SAID[0] }).click();
  await button(page.getByRole("dialog"), "Share to git").click();
  await shows(page.getByRole("dialog").getByText("Shared as .tenax/memories/"));
  const written = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  for (const text of [FACT, SAID[0]]) expect(written.join()).toContain(text);
});

it("shows what waits for a remote, syncs now, and reports a failure, without the key", async () => {
  const { home, cwd, page, ui } = await machine();
  const [tenax, remote] = [await open({ home, cwd }), join(temporaryFolder(), "dropbox")];
  await tenax.addRemote({ remote, encrypt: true });
  await tenax.save({ content: FACT });
  const answers: Promise<string>[] = [];
  page.on(
    "response",
    (response) => response.url().includes("/machine/") && answers.push(response.text().catch(() => "")),
  );
  await ui();
  await goTo(page, "Sharing");
  await shows(rowWith(page, "dropbox").getByText("to send"));
  await page.getByRole("button", { name: "Sync now" }).click();
  await shows(rowWith(page, "dropbox").getByText("Synced", { exact: true }));
  expect(readdirSync(remote, { recursive: true }).join()).toContain(".batch");

  rmSync(remote, { recursive: true });
  await page.getByRole("button", { name: "Sync now" }).click();
  await shows(rowWith(page, "dropbox").getByText("Has a problem"));
  await shows(rowWith(page, "dropbox").getByText("Last synced"));
  await expectAccessible(page);
  expect((await Promise.all(answers)).join()).not.toMatch(/AGE-SECRET|sync\.key/);
});

it("takes a first rule in an empty store, and says when the project is off", async () => {
  const { json, cwd, page, ui } = await machine();
  await json(["rules", "add", "off", "--path", cwd]);
  await ui();
  await goTo(page, "Rules");
  await shows(page.getByText("Tenax is off in shop"));
  await page.getByLabel("New rule").fill(FACT);
  await page.keyboard.press("Enter");
  await shows(page.getByRole("list", { name: "Given once it is on" }).getByText(FACT));
  expect((await json(["list"], { cwd })).memories).toMatchObject([{ content: FACT, namespace: "shop" }]);
});

async function team() {
  const server = await serverProcess();
  const operator = await open({ home: server.home });
  const [{ token }, second] = [
    await operator.createToken({ user: "ada" }),
    await operator.createToken({ user: "lin" }),
  ];
  await server.connect(token).createNamespace({ name: "shop" });
  await server.connect(token).grant({ namespace: "shop", principal: "lin", permission: "read" });
  const member = await machine({ TENAX_URL: server.url, TENAX_TOKEN: token });
  const capture = async () =>
    captureSession(await open({ home: member.home, cwd: member.cwd, env: member.env }), "a", SAID);
  const seenByOthers = async () =>
    contentsOf((await server.connect(second.token).list({ allProjects: true })).memories).sort();
  return { ...member, token, capture, seenByOthers };
}

it("in a team's folder, shows what was captured into the replica, to share or keep private", async () => {
  const { page, ui, token, capture, seenByOthers } = await team();
  await capture();
  await storeToken(page, token);
  await ui();
  await goTo(page, "Sharing");
  await shows(page.getByText("tenax ui --local"));
  for (const choice of ["Share", "Keep private"]) {
    await button(rowWith(page, SAID[2]), choice).click();
    await hides(rowWith(page, SAID[2]));
    await page.getByRole("button", { name: "Undo" }).click();
    await shows(rowWith(page, SAID[2]));
  }
  await button(rowWith(page, SAID[2]), "Keep private").click();
  await hides(rowWith(page, SAID[2]));
  expect(await seenByOthers()).toEqual([]);

  await page.getByLabel("Select all").check();
  await expectAccessible(page);
  await button(page.locator(".sharing-head"), "Share").click();
  await shows(page.getByText("Nothing waits."));
  expect(await seenByOthers()).toEqual([SAID[1], SAID[0]]);
});

it("with --local, also has what the machine held before, git, and the server's state", async () => {
  const { page, ui, json, home, cwd, capture, seenByOthers } = await team();
  await (await open({ home, cwd })).save({ content: FACT });
  await capture();
  // A dashboard's server that was started without the team's address must give way.
  await json(["ui", "--no-open", "--port", "0"], { env: { TENAX_URL: "" } });
  await ui("--local");
  await shows(page.getByRole("note").getByText("What you see and add here is only on this machine"));
  await goTo(page, "Memories");
  await button(page, "Add").click();
  await expect.poll(() => page.getByLabel("Save to").innerText()).toContain("shop (only on this machine)");
  await page.keyboard.press("Escape");
  await goTo(page, "Sharing");
  await shows(rowWith(page, SAID[0]));
  await button(rowWith(page, FACT), "Share").click();
  await button(rowWith(page, FACT), "Share to git").click();
  await shows(rowWith(page, FACT).getByText("not committed"));
  expect(await seenByOthers()).toEqual([FACT]);
  await shows(rowWith(page, "your team's server").getByText("Synced", { exact: true }));
  await goTo(page, "Rules");
  await shows(page.getByText("These rules are on your team's server"));
});
