import type { Hit } from "../../../src/model/search.ts";

const LEAST_RELEVANCE = 0.1;

/**
 * A vector search always finds something. This keeps the hits that share a word with the query, or are very similar.
 */
export const isRelevant = ({ source, relevance }: Hit): boolean => source === "keyword" || relevance >= LEAST_RELEVANCE;
