import { ChatPromptTemplate } from "@langchain/core/prompts";
import { RunnablePassthrough, RunnableSequence } from "@langchain/core/runnables";
import { MockLLM } from "@llamaindex/core/llms/mock";
import { RetrieverQueryEngine } from "@llamaindex/core/query-engine";
import { getResponseSynthesizer } from "@llamaindex/core/response-synthesizers";
import { describe, expect, it, vi } from "vitest";
import { TenaxRetriever as ForLangChain } from "../../../src/interfaces/frameworks/langchain.ts";
import { TenaxRetriever as ForLlamaIndex } from "../../../src/interfaces/frameworks/llamaindex.ts";
import { MEMORIES } from "./memories.ts";

const namespace = "shop";
const [REFUNDS, QUESTION] = ["Refunds go back to the original card", "Which card do refunds go to?"];

describe.each(MEMORIES)("retrievers over $way", ({ memoryFor }) => {
  async function filled() {
    const memory = await memoryFor();
    const { id } = await memory.save({ namespace, content: REFUNDS, category: "decision", tags: ["billing"] });
    await memory.save({ namespace, content: "The gift card page is cached for an hour by the CDN" });
    await memory.save({ namespace: "global", content: "My own refunds go to my travel card" });
    return { memory, id };
  }

  it("feeds a LangChain chain, and is heard by its callbacks", async () => {
    const { memory, id } = await filled();
    const handleRetrieverEnd = vi.fn();
    const retriever = new ForLangChain(
      memory,
      { namespace, tags: ["billing"] },
      { callbacks: [{ handleRetrieverEnd }] },
    );
    const context = retriever.pipe((documents) => documents.map(({ pageContent }) => pageContent).join("\n"));
    const chain = RunnableSequence.from([
      { context, question: new RunnablePassthrough() },
      ChatPromptTemplate.fromTemplate("{context} / {question}"),
    ]);
    expect((await chain.invoke(QUESTION)).messages[0].content).toBe(`${REFUNDS} / ${QUESTION}`);
    await vi.waitFor(() => expect(handleRetrieverEnd).toHaveBeenCalledOnce());
    expect(handleRetrieverEnd.mock.calls[0][0]).toMatchObject([{ id, metadata: { category: "decision" } }]);
  });

  it("reads global only when asked, recalls only what is relevant, and takes any query", async () => {
    const { memory } = await filled();
    const count = async (options, query) =>
      (await new ForLangChain(memory, { namespace, ...options }).invoke(query)).length;
    expect([await count({}, "card"), await count({ includeGlobal: true }, "card")]).toEqual([2, 3]);
    const unrelated = "Write a poem on a postcard about autumn leaves, rain and one hour of sun";
    expect([await count({}, unrelated), await count({ method: "recall" }, unrelated)]).toEqual([1, 0]);
    expect([await count({}, " "), await count({}, `refunds\0 ${"x ".repeat(40_000)}`)]).toEqual([0, 1]);
    expect(() => new ForLangChain(memory, { namespace: undefined })).toThrow(/namespace is required/);
  });

  it("feeds a LlamaIndex query engine", async () => {
    const { memory, id } = await filled();
    const llm = new MockLLM();
    const complete = vi.spyOn(llm, "complete");
    const retriever = new ForLlamaIndex(memory, { namespace, limit: 1 });
    const engine = new RetrieverQueryEngine(retriever, getResponseSynthesizer("compact", { llm }));
    const { sourceNodes } = await engine.query({ query: QUESTION });
    expect(sourceNodes).toMatchObject([{ node: { id_: id, text: REFUNDS } }]);
    expect(sourceNodes[0].score).toBeGreaterThan(0.2);
    expect(await retriever.retrieve({ query: [{ type: "text", text: QUESTION }] })).toMatchObject([
      { node: { id_: id } },
    ]);
    const [[{ prompt }]] = complete.mock.calls;
    expect(prompt).toContain(REFUNDS);
    expect(prompt).toContain("category: decision");
    expect(prompt).not.toContain(id);
  });
});
