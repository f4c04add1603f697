// Numbers keep the digits that they were written with, as a decimal or a large int does not fit a double.

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
    isRawJSON(value: unknown): value is { rawJSON: string };
  }
}

export function parseExactly(text: string): unknown {
  return JSON.parse(text, (_name, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && context?.source && context.source !== String(value)
      ? JSON.rawJSON(context.source)
      : value,
  );
}

export function pretty(value: unknown): string {
  return JSON.stringify(value, null, 2);
}

/** Throws an error that can be shown under the field that the text was typed in. */
export function parseObject(text: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = parseExactly(text);
  } catch (error) {
    throw new Error(`The data is not JSON: ${(error as Error).message}`);
  }
  if (typeof value !== "object" || value === null || Array.isArray(value) || JSON.isRawJSON(value)) {
    throw new Error("The data must be a JSON object, in braces.");
  }
  return value as Record<string, unknown>;
}
