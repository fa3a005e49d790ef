// `tenax/langchain`
import { Document } from "@langchain/core/documents";
import { BaseRetriever, type BaseRetrieverInput } from "@langchain/core/retrievers";
import type { Tenax } from "../../operations/client.ts";
import { type PassageMetadata, type Retrieve, type RetrieverOptions, retrieval } from "./retrieve.ts";

export type { PassageMetadata, RetrieverOptions };

/** Gives memories and turns as LangChain documents. */
export class TenaxRetriever extends BaseRetriever<PassageMetadata> {
  override lc_namespace = ["tenax", "retrievers"];
  readonly #retrieve: Retrieve;

  /** LangChain's own settings come apart from the options, since both have `tags`. */
  constructor(memory: Tenax, options: RetrieverOptions, fields?: BaseRetrieverInput) {
    super(fields);
    this.#retrieve = retrieval(memory, options);
  }

  override async _getRelevantDocuments(query: string): Promise<Document<PassageMetadata>[]> {
    const passages = await this.#retrieve(query);
    return passages.map(({ text, metadata }) => new Document({ id: metadata.id, pageContent: text, metadata }));
  }
}
