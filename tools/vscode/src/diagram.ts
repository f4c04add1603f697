import { randomUUID } from "node:crypto";
import path from "node:path";
import * as vscode from "vscode";
import { type Drawing, diagramPage } from "./page";
import type { Server } from "./server";

const pauseMs = 150;

/** One panel, which follows the saga file that was last active. */
export class Diagram {
  private panel?: vscode.WebviewPanel;
  private file?: vscode.Uri;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly server: Server,
    private readonly context: vscode.ExtensionContext,
  ) {
    context.subscriptions.push(
      server.onDidStart(() => this.redrawSoon()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => document.languageId === "saga" && this.redrawSoon()),
      vscode.languages.onDidChangeDiagnostics(() => this.redrawSoon()),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        if (editor?.document.languageId === "saga") this.follow(editor.document.uri);
      }),
    );
  }

  show(file: vscode.Uri): void {
    this.panel ??= this.open();
    this.panel.reveal(undefined, true);
    this.follow(file);
  }

  private open(): vscode.WebviewPanel {
    const folder = vscode.Uri.joinPath(this.context.extensionUri, "dist");
    const panel = vscode.window.createWebviewPanel(
      "skald.diagram",
      "Diagram",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [folder] },
    );
    const script = panel.webview.asWebviewUri(vscode.Uri.joinPath(folder, "webview.js"));
    panel.webview.html = diagramPage(script.toString(), randomUUID());
    panel.webview.onDidReceiveMessage(() => this.redraw());
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
    return panel;
  }

  private follow(file: vscode.Uri): void {
    this.file = file;
    if (this.panel) this.panel.title = `Diagram of ${path.basename(file.path)}`;
    this.redrawSoon();
  }

  private redrawSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.redraw(), pauseMs);
  }

  private async redraw(): Promise<void> {
    const file = this.file;
    if (!this.panel?.visible || file === undefined) return;
    const answer = await this.server.ask<Omit<Drawing, "file">>("skald/diagram", file);
    const drawing: Drawing = {
      file: file.toString(),
      ...(answer ?? { problem: "The language server is not running." }),
    };
    await this.panel?.webview.postMessage(drawing);
  }
}
