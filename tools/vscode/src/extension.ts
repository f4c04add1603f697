import * as vscode from "vscode";
import { Diagram } from "./diagram";
import { Server } from "./server";
import { Tests } from "./tests";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const current = new Server();
  server = current;
  const diagram = new Diagram(current, context);
  const tests = new Tests(current, context);
  const onFile = (name: string, act: (uri: vscode.Uri) => unknown) =>
    vscode.commands.registerCommand(name, (uri = vscode.window.activeTextEditor?.document.uri) => uri && act(uri));
  context.subscriptions.push(
    onFile("skald.showDiagram", (uri) => diagram.show(uri)),
    onFile("skald.runFileTests", (uri) => tests.runFile(uri)),
    vscode.commands.registerCommand("skald.restart", () => current.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => current.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("skald") && current.restart()),
  );
  await current.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
