import path from "node:path";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export function programPath(): string {
  const setting = vscode.workspace.getConfiguration("skald").get<string>("path") || "skald";
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  return folder !== undefined && path.basename(setting) !== setting ? path.resolve(folder, setting) : setting;
}

/** The connection to `skald lsp`, across restarts. */
export class Server {
  private client: Promise<LanguageClient | undefined> = Promise.resolve(undefined);
  private readonly output = vscode.window.createOutputChannel("Skald");
  private readonly started = new vscode.EventEmitter<void>();
  readonly onDidStart = this.started.event;

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    if (await this.client) this.started.fire();
  }

  async stop(): Promise<void> {
    const client = await this.client;
    if (client?.isRunning()) await client.dispose();
  }

  /** Undefined while there is no server. */
  async ask<Answer>(method: string, uri: vscode.Uri): Promise<Answer | undefined> {
    const client = await this.client;
    if (!client?.isRunning()) return undefined;
    return client.sendRequest<Answer>(method, { textDocument: { uri: client.code2ProtocolConverter.asUri(uri) } });
  }

  private async start(): Promise<LanguageClient | undefined> {
    const command = programPath();
    const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "saga" }));
    const client = new LanguageClient(
      "skald",
      "Skald",
      { command, args: ["lsp"] },
      { documentSelector, outputChannel: this.output },
    );
    try {
      await client.start();
      return client;
    } catch {
      void vscode.window.showErrorMessage(`Cannot run "${command} lsp". Install Skald, or set "skald.path".`);
      return undefined;
    }
  }
}
