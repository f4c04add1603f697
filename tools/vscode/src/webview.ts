import { instance } from "@viz-js/viz";
import type { Drawing } from "./page";

declare function acquireVsCodeApi(): { postMessage(message: string): void };

const picture = document.getElementById("picture") as HTMLImageElement;
const problem = document.getElementById("problem") as HTMLElement;
const graphviz = instance();
let shown: Drawing | undefined;

function report(text: string | undefined): void {
  problem.textContent = text ?? "";
  problem.hidden = text === undefined;
}

/** While a file has errors, its last picture stays. */
async function draw(drawing: Drawing): Promise<void> {
  const layout = await graphviz;
  report(drawing.problem);
  picture.hidden = drawing.dot === undefined && drawing.file !== shown?.file;
  if (drawing.dot === undefined) return;
  if (drawing.dot !== shown?.dot) {
    picture.src = `data:image/svg+xml,${encodeURIComponent(layout.renderString(drawing.dot, { format: "svg" }))}`;
  }
  shown = drawing;
}

picture.addEventListener("click", () => picture.classList.toggle("whole"));
window.addEventListener("message", (event: MessageEvent<Drawing>) => {
  draw(event.data).catch((error: unknown) => report(`The diagram cannot be laid out: ${error}`));
});
acquireVsCodeApi().postMessage("ready");
