/** The answer to `skald/diagram`, and the file that it is about. */
export interface Drawing {
  file: string;
  dot?: string;
  problem?: string;
}

/** The page can load nothing but `script`. A diagram is shown as an image, so no text in it can act. */
export function diagramPage(script: string, nonce: string): string {
  const policy = `default-src 'none'; img-src data:; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}' 'wasm-unsafe-eval'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<style nonce="${nonce}">
  body { margin: 0; padding: 8px; }
  #problem { position: sticky; top: 0; z-index: 1; margin: 0 0 8px; padding: 6px 10px;
    background: var(--vscode-inputValidation-warningBackground, #fff4dc); }
  #picture { max-width: 100%; cursor: zoom-in; }
  #picture.whole { max-width: none; cursor: zoom-out; }
  #problem:not([hidden]) + #picture { opacity: 0.5; }
</style>
</head>
<body>
<p id="problem" role="status" hidden></p>
<img id="picture" alt="State diagram" hidden>
<script nonce="${nonce}" src="${script}"></script>
</body>
</html>`;
}
