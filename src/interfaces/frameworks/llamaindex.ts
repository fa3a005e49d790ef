// `tenax/llamaindex`
import type { QueryBundle } from "@llamaindex/core/query-engine";
import { BaseRetriever } from "@llamaindex/core/retriever";
import { type NodeWithScore, TextNode } from "@llamaindex/core/schema";
import { extractText } from "@llamaindex/core/utils";
import type { Tenax } from "../../operations/client.ts";
import { type PassageMetadata, type Retrieve, type RetrieverOptions, retrieval } from "./retrieve.ts";

export type { PassageMetadata, RetrieverOptions };

/** LlamaIndex writes a node's metadata into the prompt, where only these are worth their tokens. */
const FOR_THE_MODEL = ["category", "speaker", "at"];

/** Gives memories and turns as LlamaIndex nodes. A node's score is its relevance, from 0 to 1. */
export class TenaxRetriever extends BaseRetriever {
  readonly #retrieve: Retrieve;

  constructor(memory: Tenax, options: RetrieverOptions) {
    super();
    this.#retrieve = retrieval(memory, options);
  }

  async _retrieve({ query }: QueryBundle): Promise<NodeWithScore<PassageMetadata>[]> {
    return (await this.#retrieve(extractText(query))).map(({ text, metadata }) => {
      const hidden = Object.keys(metadata).filter((name) => !FOR_THE_MODEL.includes(name));
      const exclusions = { excludedLlmMetadataKeys: hidden, excludedEmbedMetadataKeys: hidden };
      return { node: new TextNode({ id_: metadata.id, text, metadata, ...exclusions }), score: metadata.relevance };
    });
  }
}
