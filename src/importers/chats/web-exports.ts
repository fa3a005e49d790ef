// The conversations.json of ChatGPT's and of Claude.ai's data export. Both keep every edit and regeneration as a branch
// of a tree, of which only the one that the user ended on is read.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type Fields, fieldsOf, stringOf } from "../../util/json.ts";
import { Chat, OMITTED } from "../chat.ts";
import { instantOf, listOf, textOf } from "../predecessors/cells.ts";
import type { Item, RecordShape } from "../source.ts";

/** ChatGPT marks citations and widgets with characters of the private use area. */
const CITATION = /\ue200[^\ue200\ue201]{0,2000}\ue201|[\ue200-\ue206]|【\d[^【】]{0,200}†[^【】]{0,200}】/g;

/** From the root down to the leaf. */
function branchTo(leaf: unknown, nodes: ReadonlyMap<unknown, Fields>, parentField: string): Fields[] {
  const branch = new Set<Fields>();
  for (let node = nodes.get(leaf); node && !branch.has(node); node = nodes.get(node[parentField])) branch.add(node);
  return [...branch].reverse();
}

/** As text, a number is read as seconds or milliseconds by its size. */
const timeIn = (value: unknown): string | undefined => instantOf(textOf(value));

function readChatGptMessage(chat: Chat, message: Fields): void {
  const [author, content, metadata] = [message.author, message.content, message.metadata].map(fieldsOf) as [
    Fields,
    Fields,
    Fields,
  ];
  const role = /[a-z]+/.exec(stringOf(author.role).normalize("NFKC").toLowerCase())?.[0];
  const parts = listOf(content.parts);
  // A spoken message has its transcript in an object.
  const texts = parts.map((part) => stringOf(typeof part === "string" ? part : fieldsOf(part).text));
  const type = stringOf(content.content_type);
  if (/^(?:thoughts|reasoning_recap)$/.test(type)) chat.omit(OMITTED.reasoning);
  else if (role === "tool" || (message.recipient ?? "all") !== "all") chat.omit(OMITTED.tools);
  else if (type.endsWith("editable_context")) chat.omit("copies of your custom instructions and of ChatGPT's memory");
  else if ((role !== "user" && role !== "assistant") || metadata.is_visually_hidden_from_conversation)
    chat.omit(OMITTED.machine, Number(texts.some(Boolean)));
  else {
    const media = parts.filter((part, index) => typeof part !== "string" && !texts[index]);
    chat.omit(OMITTED.attachments, Math.max(media.length, listOf(metadata.attachments).length));
    const text = texts.filter(Boolean).join("\n\n") || stringOf(content.text);
    if (!text && !Array.isArray(content.parts)) chat.omit("messages of a kind that Tenax does not know");
    chat.say(role, text.replace(CITATION, ""), timeIn(message.create_time));
  }
}

function chatGptItems(record: Fields, position: string): Iterable<Item> {
  const chat = new Chat(position);
  const nodes = new Map<unknown, Fields>(
    Object.entries(fieldsOf(record.mapping)).map(([id, at]) => [id, fieldsOf(at)]),
  );
  const timeOf = ([, { message }]: [unknown, Fields]): number => Number(fieldsOf(message).create_time) || 0;
  const leaf = nodes.has(record.current_node)
    ? record.current_node
    : [...nodes].sort((a, b) => timeOf(a) - timeOf(b)).at(-1)?.[0];
  const branch = branchTo(leaf, nodes, "parent").filter(({ message }) => message);
  chat.omit(OMITTED.branches, [...nodes.values()].filter(({ message }) => message).length - branch.length);
  for (const { message } of branch) readChatGptMessage(chat, fieldsOf(message));
  const id = stringOf(record.conversation_id ?? record.id ?? branch[0]?.id) || position;
  const about = { title: stringOf(record.title), startedAt: timeIn(record.create_time) };
  return chat.items({ key: `chatgpt ${id}`, agent: "chatgpt", ...about });
}

function readClaudeMessage(chat: Chat, message: Fields): void {
  const blocks = listOf(message.content).map(fieldsOf);
  for (const { type } of blocks) {
    if (type === "thinking") chat.omit(OMITTED.reasoning);
    else if (type === "image" || type === "document") chat.omit(OMITTED.attachments);
    else if (/^tool_/.test(stringOf(type))) chat.omit(OMITTED.tools);
  }
  chat.omit(OMITTED.attachments, Math.max(listOf(message.attachments).length, listOf(message.files).length));
  // `text` has the reasoning too, and a notice in place of each tool call. Older exports have nothing else.
  const texts = blocks.length > 0 ? blocks.map(({ text }) => stringOf(text)) : [stringOf(message.text)];
  const role = message.sender === "human" || message.sender === "user" ? "user" : "assistant";
  chat.say(role, texts.filter(Boolean).join("\n\n"), instantOf(message.created_at));
}

function claudeItems(record: Fields, position: string): Iterable<Item> {
  const chat = new Chat(position);
  const messages = listOf(record.chat_messages).map(fieldsOf);
  const nodes = new Map(messages.map((message) => [message.uuid, message]));
  const isTree = messages.length > 1 && messages.slice(1).every((message) => message.parent_message_uuid);
  const leaf = nodes.has(record.current_leaf_message_uuid) ? record.current_leaf_message_uuid : messages.at(-1)?.uuid;
  const branch = isTree ? branchTo(leaf, nodes, "parent_message_uuid") : messages;
  chat.omit(OMITTED.branches, messages.length - branch.length);
  for (const message of branch) readClaudeMessage(chat, message);
  const about = { title: stringOf(record.name), startedAt: instantOf(record.created_at) };
  return chat.items({ key: `claude.ai ${stringOf(record.uuid) || position}`, agent: "claude.ai", ...about });
}

export const CHAT_SHAPES: RecordShape[] = [
  {
    format: "ChatGPT export",
    matches: (record) => "mapping" in record && ("current_node" in record || "create_time" in record),
    reader: () => chatGptItems,
  },
  { format: "Claude.ai export", matches: (record) => Array.isArray(record.chat_messages), reader: () => claudeItems },
];

/** The conversations of an unpacked export. A large one is split into numbered files. */
export function conversationFilesIn(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => /^conversations(?:-\d+)?\.json$/.test(name));
  return names.sort().map((name) => join(folder, name));
}
