// Writes the ONNX graphs of the BERT and RoBERTa encoders that Tenax runs. They hold no weights: each is named as in
// the publisher's safetensors file, and src/providers/models/embedding/safetensors.ts hands them over at load.
import { writeFileSync } from "node:fs";
import schema from "../node_modules/onnxruntime-web/lib/onnxjs/ort-schema/protobuf/onnx.js";

const { AttributeProto, ModelProto, TensorProto } = schema.onnx;
const { FLOAT, INT8, INT64 } = TensorProto.DataType;

const RUNTIME_DOMAIN = "com.microsoft";
const RUNTIME_OPERATORS = ["DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"];

const MINI_LM = { layers: 6, heads: 12, width: 384, inner: 1536, positions: 512, segments: 2, epsilon: 1e-12 };

/** By file name: the sizes from the model's config.json, and what is made of the first token's last state. */
const ENCODERS = {
  embedder: { ...MINI_LM, positions: 514, head: (_graph, state) => state },
  reranker: { ...MINI_LM, head: (graph, state) => graph.classifier(state, "pooler.dense", "classifier", 1) },
};

function attribute([name, value]) {
  const { INT, FLOAT } = AttributeProto.AttributeType;
  return Number.isInteger(value) ? { name, type: INT, i: value } : { name, type: FLOAT, f: value };
}

/** A number is a fixed size, and a string names one that varies. */
function tensor(name, elemType, ...sizes) {
  const dim = sizes.map((size) => (typeof size === "number" ? { dimValue: size } : { dimParam: size }));
  return { name, type: { tensorType: { elemType, shape: { dim } } } };
}

class EncoderGraph {
  #nodes = [];
  #initializers = [];
  #config;

  constructor(config) {
    this.#config = config;
  }

  /** The input `words` is the tokens' rows of the vocabulary's table, which is too large to load. */
  build(name) {
    const { layers, width, head } = this.#config;
    const first = this.#constant({ dims: [1], dataType: INT64, int64Data: [0] });
    let states = this.#embeddings();
    for (let index = 0; index < layers; index++) {
      // Only the first token is read in the end, so the last layer skips the others.
      const queries = index === layers - 1 ? this.#apply("Gather", [states, first], { axis: 1 }) : states;
      states = this.#layer(queries, states, `encoder.layer.${index}`);
    }
    const output = [tensor(head(this, states), FLOAT, 1, 1, "outputs")];
    const indices = ["positions", "segments"].map((input) => tensor(input, INT64, 1, "length"));
    const input = [tensor("words", FLOAT, 1, "length", width), ...indices];
    return { name, node: this.#nodes, initializer: this.#initializers, input, output };
  }

  classifier(state, hiddenLayer, outputLayer, classes) {
    const { width } = this.#config;
    const hidden = this.#apply("Tanh", [this.#linear(state, hiddenLayer, width, width)]);
    return this.#linear(hidden, outputLayer, width, classes);
  }

  #embeddings() {
    const { width, positions, segments } = this.#config;
    const rows = (kind, count, input) =>
      this.#apply("Gather", [this.#weight(`embeddings.${kind}_embeddings.weight`, [count, width]), input]);
    const placed = this.#apply("Add", ["words", rows("position", positions, "positions")]);
    return this.#normalisedSum(placed, rows("token_type", segments, "segments"), "embeddings");
  }

  /** Works out the new states of `queries`, which attend to all of `states`. */
  #layer(queries, states, name) {
    const { heads, width, inner } = this.#config;
    const projected = (input, part) => this.#linear(input, `${name}.attention.self.${part}`, width, width);
    const projections = [projected(queries, "query"), projected(states, "key"), projected(states, "value")];
    const attended = this.#apply("MultiHeadAttention", projections, { num_heads: heads });
    const output = this.#linear(attended, `${name}.attention.output.dense`, width, width);
    const mixed = this.#normalisedSum(output, queries, `${name}.attention.output`);
    const expanded = this.#apply("Gelu", [this.#linear(mixed, `${name}.intermediate.dense`, width, inner)]);
    return this.#normalisedSum(this.#linear(expanded, `${name}.output.dense`, inner, width), mixed, `${name}.output`);
  }

  #linear(input, name, from, to) {
    const matrix = this.#weight(`${name}.weight`, [from, to], INT8);
    const [scales, bias] = [this.#weight(`${name}.weight.scales`, [to]), this.#weight(`${name}.bias`, [to])];
    return this.#apply("DynamicQuantizeMatMul", [input, matrix, scales, "", bias]);
  }

  #normalisedSum(first, second, name) {
    const { width, epsilon } = this.#config;
    const parameters = ["weight", "bias"].map((part) => this.#weight(`${name}.LayerNorm.${part}`, [width]));
    return this.#apply("LayerNormalization", [this.#apply("Add", [first, second]), ...parameters], { epsilon });
  }

  #apply(opType, input, attributes = {}) {
    const name = `${opType}_${this.#nodes.length}`;
    const domain = RUNTIME_OPERATORS.includes(opType) ? RUNTIME_DOMAIN : "";
    const node = { name, opType, domain, input, output: [name] };
    this.#nodes.push({ ...node, attribute: Object.entries(attributes).map(attribute) });
    return name;
  }

  #weight(name, dims, dataType = FLOAT) {
    const externalData = [{ key: "location", value: name }];
    return this.#constant({ dims, dataType, dataLocation: TensorProto.DataLocation.EXTERNAL, externalData });
  }

  #constant(fields) {
    const name = `constant_${this.#initializers.length}`;
    this.#initializers.push({ name, ...fields });
    return name;
  }
}

export function buildEncoders() {
  const opsetImport = [{ version: 17 }, { domain: RUNTIME_DOMAIN, version: 1 }];
  for (const [name, config] of Object.entries(ENCODERS)) {
    const model = { irVersion: 8, opsetImport, graph: new EncoderGraph(config).build(name) };
    writeFileSync(`dist/assets/${name}.onnx`, ModelProto.encode(model).finish());
  }
}
