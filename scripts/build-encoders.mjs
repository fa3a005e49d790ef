// Writes the ONNX graphs of the BERT, RoBERTa and DeBERTa encoders that Tenax runs. They hold no weights: each is named
// as in the publisher's safetensors file, and src/providers/models/embedding/safetensors.ts hands them over at load.
import { writeFileSync } from "node:fs";
import schema from "../node_modules/onnxruntime-web/lib/onnxjs/ort-schema/protobuf/onnx.js";

const { AttributeProto, ModelProto, TensorProto } = schema.onnx;
const { FLOAT, INT8, INT32, INT64 } = TensorProto.DataType;

const RUNTIME_DOMAIN = "com.microsoft";
const RUNTIME_OPERATORS = ["DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"];

const MINI_LM = { layers: 6, heads: 12, width: 384, inner: 1536, positions: 512, segments: 2, epsilon: 1e-12 };
const DEBERTA_XSMALL = { layers: 12, heads: 6, width: 384, inner: 1536, buckets: 512, epsilon: 1e-7 };

function attribute([name, value]) {
  const { INT, INTS, FLOAT } = AttributeProto.AttributeType;
  if (Array.isArray(value)) return { name, type: INTS, ints: value };
  return Number.isInteger(value) ? { name, type: INT, i: value } : { name, type: FLOAT, f: value };
}

/** A number is a fixed size, and a string names one that varies. */
function tensor(name, elemType, ...sizes) {
  const dim = sizes.map((size) => (typeof size === "number" ? { dimValue: size } : { dimParam: size }));
  return { name, type: { tensorType: { elemType, shape: { dim } } } };
}

/** What the encoders have in common. The input `words` is the tokens' rows of the vocabulary, which is too large to load. */
class Graph {
  #nodes = [];
  #initializers = [];

  constructor(config) {
    this.config = config;
  }

  finish(inputs, result) {
    const input = [tensor("words", FLOAT, 1, "length", this.config.width), ...inputs];
    const output = [tensor(result, FLOAT, 1, 1, "outputs")];
    return { node: this.#nodes, initializer: this.#initializers, input, output };
  }

  firstToken(states) {
    return this.apply("Gather", [states, this.integers(0)], { axis: 1 });
  }

  classifier(state, activation, classes) {
    const { width } = this.config;
    const hidden = this.apply(activation, [this.linear(state, "pooler.dense", width, width)]);
    return this.linear(hidden, "classifier", width, classes);
  }

  /** The rest of a layer, once its `states` have attended to the text. */
  afterAttention(attended, states, name) {
    const { width, inner } = this.config;
    const sum = (first, second, part) => this.normalised(this.apply("Add", [first, second]), `${name}.${part}`);
    const mixed = sum(
      this.linear(attended, `${name}.attention.output.dense`, width, width),
      states,
      "attention.output",
    );
    const expanded = this.apply("Gelu", [this.linear(mixed, `${name}.intermediate.dense`, width, inner)]);
    return sum(this.linear(expanded, `${name}.output.dense`, inner, width), mixed, "output");
  }

  linear(input, name, from, to) {
    return this.linearLayer(name, from, to)(input);
  }

  /** A function, for weights that serve more than one input. */
  linearLayer(name, from, to) {
    const matrix = this.weight(`${name}.weight`, [from, to], INT8);
    const [scales, bias] = [this.weight(`${name}.weight.scales`, [to]), this.weight(`${name}.bias`, [to])];
    return (input) => this.apply("DynamicQuantizeMatMul", [input, matrix, scales, "", bias]);
  }

  normalised(input, name) {
    const { width, epsilon } = this.config;
    const parameters = ["weight", "bias"].map((part) => this.weight(`${name}.LayerNorm.${part}`, [width]));
    return this.apply("LayerNormalization", [input, ...parameters], { epsilon });
  }

  apply(opType, input, attributes = {}) {
    const name = `${opType}_${this.#nodes.length}`;
    const domain = RUNTIME_OPERATORS.includes(opType) ? RUNTIME_DOMAIN : "";
    const node = { name, opType, domain, input, output: [name] };
    this.#nodes.push({ ...node, attribute: Object.entries(attributes).map(attribute) });
    return name;
  }

  weight(name, dims, dataType = FLOAT) {
    const externalData = [{ key: "location", value: name }];
    return this.constant({ dims, dataType, dataLocation: TensorProto.DataLocation.EXTERNAL, externalData });
  }

  integers(...values) {
    return this.constant({ dims: [values.length], dataType: INT64, int64Data: values });
  }

  constant(fields) {
    const name = `constant_${this.#initializers.length}`;
    this.#initializers.push({ name, ...fields });
    return name;
  }
}

/** `head` makes the result from the first token's last state. */
function bert(config, head) {
  const { layers, heads, width, positions, segments } = config;
  const graph = new Graph(config);
  const rows = (kind, count, input) =>
    graph.apply("Gather", [graph.weight(`embeddings.${kind}_embeddings.weight`, [count, width]), input]);
  const placed = graph.apply("Add", ["words", rows("position", positions, "positions")]);
  let states = graph.normalised(graph.apply("Add", [placed, rows("token_type", segments, "segments")]), "embeddings");
  for (let index = 0; index < layers; index++) {
    const name = `encoder.layer.${index}`;
    // Only the first token is read in the end, so the last layer skips the others.
    const queries = index === layers - 1 ? graph.firstToken(states) : states;
    const projected = (input, part) => graph.linear(input, `${name}.attention.self.${part}`, width, width);
    const projections = [projected(queries, "query"), projected(states, "key"), projected(states, "value")];
    states = graph.afterAttention(graph.apply("MultiHeadAttention", projections, { num_heads: heads }), queries, name);
  }
  const inputs = ["positions", "segments"].map((input) => tensor(input, INT64, 1, "length"));
  return graph.finish(inputs, head(graph, states));
}

/** DeBERTa's disentangled attention adds two terms to each score: content to distance, and distance to content. */
function deberta(config, classes) {
  const { layers, heads, width, buckets } = config;
  const graph = new Graph(config);
  const table = graph.weight("encoder.rel_embeddings.weight", [buckets, width]);
  const relative = graph.normalised(graph.apply("Gather", [table, "buckets"]), "encoder");
  const distances = graph.apply("Expand", ["distances", graph.integers(1, heads, 1, 1)]);
  const scale = 1 / Math.sqrt((3 * width) / heads);
  const factor = graph.constant({ dims: [], dataType: FLOAT, floatData: [scale] });
  const shape = graph.integers(1, -1, heads, width / heads);
  const byHead = (input, perm) => graph.apply("Transpose", [graph.apply("Reshape", [input, shape])], { perm });
  const scores = (queries, keys, axis) => {
    const all = graph.apply("MatMul", [byHead(queries, [0, 2, 1, 3]), byHead(keys, [0, 2, 3, 1])]);
    return graph.apply("GatherElements", [all, distances], { axis });
  };
  let states = graph.normalised("words", "embeddings");
  for (let index = 0; index < layers; index++) {
    const name = `encoder.layer.${index}`;
    const [query, key, value] = ["query", "key", "value"].map((part) =>
      graph.linearLayer(`${name}.attention.self.${part}_proj`, width, width),
    );
    const [queries, keys] = [query(states), key(states)];
    const terms = [scores(queries, key(relative), 3), scores(query(relative), keys, 2)];
    const bias = graph.apply("Mul", [graph.apply("Add", terms), factor]);
    const inputs = [queries, keys, value(states), "", "", bias];
    states = graph.afterAttention(graph.apply("MultiHeadAttention", inputs, { num_heads: heads, scale }), states, name);
  }
  const inputs = [tensor("buckets", INT64, 1, "span"), tensor("distances", INT32, 1, "length", "length")];
  return graph.finish(inputs, graph.classifier(graph.firstToken(states), "Gelu", classes));
}

/** By file name. The sizes are from each model's config.json. */
const ENCODERS = {
  embedder: () => bert({ ...MINI_LM, positions: 514 }, (_graph, state) => state),
  reranker: () => bert(MINI_LM, (graph, state) => graph.classifier(state, "Tanh", 1)),
  entailment: () => deberta(DEBERTA_XSMALL, 3),
};

export function buildEncoders() {
  const opsetImport = [{ version: 17 }, { domain: RUNTIME_DOMAIN, version: 1 }];
  for (const [name, build] of Object.entries(ENCODERS)) {
    const model = { irVersion: 8, opsetImport, graph: { name, ...build() } };
    writeFileSync(`dist/assets/${name}.onnx`, ModelProto.encode(model).finish());
  }
}
