// Checks that imports in src/ point down the layers, that no folder is part of a cycle, and that shared code never
// reaches into one database's folder. Type-only and dynamic imports count like any other.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

/** The folders whose entries have a fixed order. An entry may import only those after it. */
// biome-ignore format: one line each
const LAYERS = new Map([
  ["", ["index.ts", "interfaces", "extras", "operations", "engine", "importers", "hosts", "store", "providers", "text", "model", "util"]],
  ["engine", ["extras", "hooks", "admin", "onboarding", "sync", "maintenance", "capture", "sessions", "write", "search", "llm", "core", "inference"]],
]);
/** Modules that only certain folders may import. */
const FENCES = [
  {
    inside: /^store\/sqlite\//,
    from: /^(?:store\/sqlite\/|engine\/admin\/(?:backup\/|doctor\.ts$)|engine\/core\/open\.ts$)/,
  },
  { inside: /^store\/postgres\//, from: /^(?:store\/postgres\/|engine\/core\/(?:open|pool)\.ts$)/ },
  { inside: /^(?:store\/sql\/|kysely$)/, from: /^store\// },
  // Side jobs call operations. Of the engine, those that are operations themselves get only the request and quoting.
  { inside: /^(?:engine|store)\//, from: /^(?!extras\/compat\/|importers\/)/ },
  { inside: /^engine\/(?!extras\/|core\/|search\/envelope\.ts$)/, from: /^(?!engine\/extras\/)/ },
  { inside: /^(?:ink|react)$/, from: /^interfaces\/tui\// },
  { inside: /^node:(?:fs|child_process|os|net|http)/, from: /^(?!text\/|model\/|util\/)/ },
];

const root = process.argv[2] ?? "src";
const isFolder = (path) => !posix.extname(path);

function importsOf(file) {
  const specifiers = readFileSync(`${root}/${file}`, "utf8").matchAll(
    /(?:\bfrom |\bimport ?\(?\s*|\brequire\()"([^"\s]+)"/g,
  );
  return [...specifiers].map(([, specifier]) => {
    const relative = specifier.startsWith(".");
    return { file, relative, target: relative ? posix.join(posix.dirname(file), specifier) : specifier };
  });
}

/** The import as an edge between two entries, files or folders, of the deepest folder that holds both its ends. */
function edgeOf({ file, target }) {
  const [from, to] = [file.split("/"), target.split("/")];
  const depth = from.findIndex((name, index) => name !== to[index] || index === from.length - 1);
  const [folder, entryOf] = [from.slice(0, depth).join("/"), (names) => names.slice(0, depth + 1).join("/")];
  return { file, target, folder, from: entryOf(from), to: entryOf(to) };
}

function isInNoLayer(file) {
  return [...LAYERS].some(([folder, order]) => {
    const [entry] = posix.relative(folder, file).split("/");
    return entry !== ".." && !order.includes(entry);
  });
}

function pointsUp({ folder, from, to }) {
  const order = LAYERS.get(folder) ?? [];
  return order.indexOf(posix.basename(to)) < order.indexOf(posix.basename(from));
}

function crossesFence({ file, target }) {
  return FENCES.some(({ inside, from }) => inside.test(target) && !from.test(file));
}

/** The edges of the shortest cycle through an entry, by breadth-first search. */
function cycleThrough(entry, edges) {
  const routes = new Map([[entry, []]]);
  for (const [reached, route] of routes) {
    for (const edge of edges.filter(({ from }) => from === reached)) {
      if (edge.to === entry) return [...route, edge];
      if (!routes.has(edge.to)) routes.set(edge.to, [...route, edge]);
    }
  }
  return undefined;
}

function cyclesAmong(edges) {
  return [...new Set(edges.map(({ from }) => from))].filter(isFolder).flatMap((folder) => {
    const steps = cycleThrough(folder, edges)?.map(({ file, target }) => `\n  ${file} imports ${target}`);
    return steps ? [`${folder}/ is in a cycle:${steps.join("")}`] : [];
  });
}

const files = readdirSync(root, { recursive: true })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => /\.tsx?$/.test(file));
const imports = files.flatMap(importsOf);
const edges = imports.filter(({ relative }) => relative).map(edgeOf);
const faults = [
  ...files.filter(isInNoLayer).map((file) => `${file} is in no layer`),
  ...[...edges.filter(pointsUp), ...imports.filter(crossesFence)].map(
    ({ file, target }) => `${file} may not import ${target}`,
  ),
  // Where the order is fixed, a cycle has an import that points up, which is the better thing to report.
  ...cyclesAmong(edges.filter(({ folder }) => !LAYERS.has(folder))),
];
console.log(faults.join("\n") || `The imports of ${files.length} files follow the layout.`);
process.exitCode = faults.length > 0 ? 1 : 0;
