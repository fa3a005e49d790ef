import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { BIN } from "../../scripts/sandbox.ts";
import { open, sandbox } from "../support/helpers.ts";
import { serverProcess } from "../support/server.ts";

/** `tenax tui` in a tmux of its own. */
function terminal({ folder, env }, settings = {}) {
  const tmux = (...args: string[]) =>
    execFileSync(process.env.VITEST_TMUX, ["-u", "-f", "/dev/null", "-S", join(folder, "tmux"), ...args], {
      cwd: folder,
      env: { ...env, LANG: "C.UTF-8", ...settings },
      encoding: "utf8",
    });
  const options = ["set", "-g", "status", "off", ";"];
  // The shell tells the exit status, which tmux does not always learn.
  const program = ["/bin/sh", "-c", '"$@"; echo "ended with $?"; read line', "sh", process.execPath, BIN, "tui"];
  tmux(...options, "new-session", "-d", "-x", "120", "-y", "24", ...program);
  onTestFinished(() => void tmux("kill-server"));
  const screen = (...flags: string[]) => tmux("capture-pane", "-p", ...flags);
  const shows = (text: string | RegExp) => expect.poll(screen).toMatch(text);
  const press = async (keys: string[], then: string | RegExp) => {
    tmux("send-keys", ...keys);
    await shows(then);
  };
  return { tmux, screen, shows, press, ask: (format: string) => tmux("display", "-p", format).trim() };
}

const COLOUR = /\p{Cc}\[(?:\d+;)*[39][0-8][;m]/u;

it("searches, reads, pins, archives, settles a conflict and undoes, and gives the terminal back", async () => {
  const box = sandbox();
  const tenax = await open({ home: box.home, namespace: "shop" });
  const steps = Array.from({ length: 60 }, (_, index) => `Step ${index + 1} of the runbook`).join("\n");
  const { id } = await tenax.save({ content: `Webhook deliveries hung for want of a timeout.\n${steps}` });
  await tenax.save({ content: "The session timeout is 30 minutes." });
  await tenax.save({ content: "The session timeout is 12 hours.", origin: "inferred" });
  await tenax.save({ namespace: "blog", content: "Posts are written in Markdown." });
  const stored = async () => (await tenax.getMany({ ids: [id] })).memories[0];
  const { press, shows, screen, ask } = terminal(box);

  await shows(/Conflicts 1[\s\S]*1 of 4/);
  expect(screen("-e")).toMatch(COLOUR);
  await press(["/", "webh"], /\/ webh +1 of 1/);
  await press(["Enter", "Enter", "End"], "Step 60 of");
  await press(["q", "p"], /★ Webhook/);
  await press(["a"], /Nothing matches[\s\S]*Archived\. Press u/);
  expect(await stored()).toMatchObject({ pinned: true, status: "archived", useCount: 0 });
  await press(["v"], /Archived[\s\S]*★ Webhook/);
  await press(["v", "u", "u"], "Undone: pinned.");
  expect(await stored()).toMatchObject({ pinned: false, status: "active" });

  await press(["Tab"], /30 minutes.*12 hours/);
  await press(["o"], "No open conflicts");
  expect((await tenax.conflictStats()).byResolution).toEqual({ keep_older: 1 });
  await press(["u"], /30 minutes.*12 hours/);
  await press(["Tab", "/", "C-u", "Enter", "s", "j", "j", "Enter"], /blog\n.*1 of 1[\s\S]*Markdown/);

  await press(["q"], /^ended with 0\s*$/);
  expect(ask("#{alternate_on} #{cursor_flag}")).toBe("0 1");
});

it("pages through a long list, follows a resize, and lets neither stored nor pasted text take control", async () => {
  const box = sandbox();
  const tenax = await open({ home: box.home, namespace: "shop" });
  const at = (index: number) => new Date(Date.UTC(2024, 0, 1 + index)).toISOString();
  const memories = Array.from({ length: 320 }, (_, index) => ({ content: `ticket${index}x`, at: at(index) }));
  await tenax.saveMany({ memories });
  await tenax.save({ content: "Log \u001b[2J\u001b[31mred\u001b]2;taken\u0007\t漢字 end" });
  const { press, shows, screen, ask, tmux } = terminal(box, { NO_COLOR: "1" });

  await shows(/Log �\[2J�\[31mred�\]2;taken� 漢字 end/);
  expect([screen("-e"), ask("#{pane_title}")]).toEqual([
    expect.not.stringMatching(COLOUR),
    expect.not.stringMatching("taken"),
  ]);
  tmux("set-buffer", "a paragraph", ";", "paste-buffer", "-p");
  await press(["NPage"], /19 of 321[\s\S]*▌.*ticket302x/);
  await press(["G"], /321 of 321[\s\S]*▌.*ticket0x/);
  tmux("resize-window", "-x", "44", "-y", "12");
  await shows(/^ {2}Tenax.*\n.*321 of 321\n─{44}\n[\s\S]*▌ ticket0x[\s\S]*\? help\n/);
  await press(["g"], /1 of 321[\s\S]*▌ Log/);
});

it("works on a team's server, and says what a token may not do", async () => {
  const server = await serverProcess();
  await server.json(["save", "Deploys go through staging first.", "--project", "global"]);
  const { token } = await server.json(["token", "create", "--user", "local", "--read-only"]);
  const { press, shows } = terminal(sandbox({ TENAX_URL: server.url, TENAX_TOKEN: token }), { CI: "true" });
  await shows("Deploys go through staging first.");
  await press(["a"], /read-only/);
  await press(["C-c"], "ended with 0");
});

it("acts once for a held key, and again for a new press", async () => {
  const box = sandbox();
  const tenax = await open({ home: box.home, namespace: "shop" });
  await tenax.saveMany({ memories: Array.from({ length: 20 }, (_, index) => ({ content: `ticket${index}x` })) });
  const { press, shows } = terminal(box);
  await shows("1 of 20");
  await press(["a"], "1 of 19");
  await press(["-N", "8", "a"], "1 of 19");
  await press(["-N", "8", "j"], "9 of 19");
  await press(["a"], "9 of 18");
  await press(["a"], "9 of 17");
});
