import { quote, TenaxError } from "./errors.ts";
import { GLOBAL } from "./namespace.ts";

const SCHEME = "tenax://";
const MEMORY_PATH = /^(?:global|projects\/([^/]+))\/memories\/[^/]+\/([^/]+)$/;

export function namespaceUri(name: string): string {
  return name === GLOBAL ? `${SCHEME}global` : `${SCHEME}projects/${encodeURIComponent(name)}`;
}

export function memoryUri(namespace: string, memory: { category: string; slug: string }): string {
  return `${namespaceUri(namespace)}/memories/${encodeURIComponent(memory.category)}/${memory.slug}`;
}

export function isUri(reference: string): boolean {
  return reference.startsWith(SCHEME);
}

/** The category is ignored: a slug is unique in its namespace, so a URI outlives a change of category. */
export function parseMemoryUri(uri: string): { namespace: string; slug: string } {
  const [, project = GLOBAL, slug] = MEMORY_PATH.exec(uri.slice(SCHEME.length)) ?? [];
  try {
    if (slug) return { namespace: decodeURIComponent(project), slug: decodeURIComponent(slug) };
  } catch {
    // A broken percent escape is one more way of not being a memory's URI.
  }
  throw new TenaxError(
    "invalid_input",
    `${quote(uri)} is not a memory's URI. One looks like tenax://projects/NAME/memories/CATEGORY/SLUG.`,
  );
}
