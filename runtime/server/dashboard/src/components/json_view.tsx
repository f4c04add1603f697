import { pretty } from "../lib/json";

const tokens = /("(?:[^"\\]|\\.)*":?|-?\d[\d.eE+-]*|true|false|null)/;
const longestColoured = 50_000;

function lookOf(token: string): string {
  if (token.endsWith(":")) return "name";
  return token.startsWith('"') ? "string" : "literal";
}

export function JsonView({ value }: { value: unknown }) {
  const text = pretty(value);
  const parts = text.length > longestColoured ? [text] : text.split(tokens);
  return (
    <pre class="json">
      {parts.map((part, index) =>
        index % 2 ? (
          <span key={index} class={lookOf(part)}>
            {part}
          </span>
        ) : (
          part
        ),
      )}
    </pre>
  );
}
