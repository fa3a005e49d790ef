// Collects one conversation's messages, and counts what it leaves out.
import { withoutMachineText } from "../text/machine-text.ts";
import type { Conversation, Item } from "./source.ts";

type Message = Conversation["messages"][number];

export const OMITTED = {
  tools: "tool calls and results, which are not stored",
  reasoning: "passages of a model's reasoning, which is not stored",
  attachments: "attachments and images, which are not stored",
  branches: "messages that were edited or regenerated afterwards",
  machine: "messages that the program wrote, not the user or the assistant",
  longLines: "lines that are too long to read",
} as const;

export class Chat {
  readonly #position: string;
  readonly #messages: Message[] = [];
  readonly #omitted = new Map<string, number>();

  constructor(position: string) {
    this.#position = position;
  }

  get last(): Message | undefined {
    return this.#messages.at(-1);
  }

  say(role: Message["role"], text: string, at?: string): void {
    const content = withoutMachineText(text);
    if (content) this.#messages.push({ role, content, at });
    else if (text.trim()) this.omit(OMITTED.machine);
  }

  omit(what: string, count = 1): void {
    if (count > 0) this.#omitted.set(what, (this.#omitted.get(what) ?? 0) + count);
  }

  *items(about: Omit<Conversation, "messages">): Generator<Item> {
    const position = this.#position;
    if (this.#messages.length > 0) yield { position, conversation: { ...about, messages: this.#messages } };
    else this.omit("sessions without a message");
    for (const [omitted, count] of this.#omitted) yield { position, omitted, count };
  }
}
