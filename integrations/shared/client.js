// How a plugin calls the `tenax` program. Set-up puts this file in the place of a plugin's import of it.
import { spawn } from "node:child_process";

const TENAX = ["tenax"];

export const HOOK_LIMIT_MS = 5000;

export async function within(limitMs, work) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer in ${limitMs / 1000} s`)), limitMs);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Resolves to what the command prints. */
export async function runTenax(args, input, cwd, limitMs) {
  const [program, ...leading] = TENAX;
  const options = { cwd, stdio: ["pipe", "pipe", "ignore"], windowsHide: true };
  // On Windows the bare name is npm's tenax.cmd, which only a shell can start. The arguments are fixed words.
  const child =
    process.platform === "win32" && program === "tenax"
      ? spawn([program, ...args].join(" "), { ...options, shell: true })
      : spawn(program, [...leading, ...args], options);
  const printed = new Promise((done, fail) => {
    const chunks = [];
    child.on("error", fail);
    child.on("close", (code) =>
      code === 0 ? done(Buffer.concat(chunks).toString()) : fail(new Error(`exit ${code}`)),
    );
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {}).end(JSON.stringify(input));
  });
  return within(limitMs, printed).finally(() => {
    child.kill("SIGKILL");
    child.stdout?.destroy();
  });
}

/**
 * Returns a function that sends an event of one session, and resolves to the text to inject, or to "". It never rejects.
 * Events wait their turn, since hosts do not await all of them.
 */
export function senderFor(host, session_id, cwd, transcript_path) {
  let previous = Promise.resolve();
  return (hook_event_name, fields = {}) => {
    const event = { hook_event_name, session_id, cwd, transcript_path, ...fields };
    previous = previous
      .then(() => runTenax(["hook", host], event, cwd, HOOK_LIMIT_MS))
      .then((printed) => JSON.parse(printed).hookSpecificOutput.additionalContext)
      .then(
        (text) => (typeof text === "string" ? text : ""),
        () => "",
      );
    return previous;
  };
}

/** The text of the last message, if that is the agent's. */
export function replyIn(messages = []) {
  const { role, content } = messages.at(-1) ?? {};
  return role === "assistant" && Array.isArray(content) ? content.flatMap(({ text }) => text || []).join("\n\n") : "";
}
