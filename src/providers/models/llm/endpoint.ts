// Anthropic's API and those like OpenAI's, through the AI SDK.
import { APICallError, generateText, jsonSchema, type LanguageModel, NoObjectGeneratedError, Output } from "ai";
import { messageOf } from "../../../model/errors.ts";
import type { LlmSettings } from "../../../model/llm.ts";
import type { Environment } from "../../system/environment.ts";
import { baseUrlOf, fetchWithoutRedirects, type Question, type Reply } from "./llm.ts";

/** OpenAI's newer models refuse the older name, which the other servers still expect. */
function withOpenAiLimit({ max_tokens, ...body }: Record<string, unknown>): Record<string, unknown> {
  return { ...body, max_completion_tokens: max_tokens };
}

/** Other servers host those models too, Azure among them, and their refusal names the parameter that they want. */
const fetchWithEitherLimit: typeof fetch = async (input, init) => {
  const response = await fetchWithoutRedirects(input, init);
  if (response.status !== 400 || !(await response.clone().text()).includes("max_completion_tokens")) return response;
  const body = JSON.parse(String(init?.body));
  return "max_tokens" in body
    ? fetchWithoutRedirects(input, { ...init, body: JSON.stringify(withOpenAiLimit(body)) })
    : response;
};

async function modelOf(settings: LlmSettings, apiKey: string | undefined): Promise<LanguageModel> {
  const { provider, model = "default" } = settings;
  const common = { baseURL: baseUrlOf(settings) as string, apiKey, fetch: fetchWithoutRedirects };
  if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(common)(model);
  return (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
    ...common,
    fetch: fetchWithEitherLimit,
    name: "endpoint",
    supportsStructuredOutputs: true,
    transformRequestBody: provider === "openai" ? withOpenAiLimit : undefined,
  })(model);
}

function causeOf(error: unknown): string {
  if (!APICallError.isInstance(error) || error.statusCode === undefined) return messageOf(error);
  return `HTTP ${error.statusCode}: ${error.data ? error.message : error.responseBody || error.message}`;
}

export async function askEndpoint(settings: LlmSettings, env: Environment, question: Question): Promise<Reply> {
  const apiKey = settings.apiKeyEnv && env[settings.apiKeyEnv]?.trim();
  if (settings.apiKeyEnv && !apiKey)
    return { error: `${settings.apiKeyEnv} is not set where Tenax runs`, inputTokens: 0, outputTokens: 0 };
  // Servers quote a key that they refuse.
  const withoutKey = (text: string): string => (apiKey ? text.replaceAll(apiKey, "[REDACTED]") : text);
  // The SDK would announce its warnings on stdout, which may be an MCP stream.
  globalThis.AI_SDK_LOG_WARNINGS ??= false;
  try {
    const { text, usage } = await generateText({
      model: await modelOf(settings, apiKey),
      system: question.instructions,
      prompt: question.prompt,
      output: settings.jsonSchema === false ? undefined : Output.object({ schema: jsonSchema(question.schema) }),
      // The SDK's other way to get JSON from Anthropic is to offer a tool.
      providerOptions: { anthropic: { structuredOutputMode: "outputFormat" } },
      maxOutputTokens: question.maxOutputTokens,
      maxRetries: 0,
      abortSignal: question.signal,
    });
    return { text: withoutKey(text), inputTokens: usage.inputTokens, outputTokens: usage.outputTokens };
  } catch (error) {
    if (!NoObjectGeneratedError.isInstance(error)) return { error: withoutKey(causeOf(error)) };
    const { text = "", usage } = error;
    return { text: withoutKey(text), inputTokens: usage?.inputTokens, outputTokens: usage?.outputTokens };
  }
}
