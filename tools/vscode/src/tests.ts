import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { type Outcome, runTests } from "./runner";
import { programPath, type Server } from "./server";

const sagaFiles = "**/*.saga";

function childrenOf(collection: vscode.TestItemCollection): vscode.TestItem[] {
  return Array.from(collection, ([, item]) => item);
}

/** The Testing view: an item for each file that has tests, and one below it for each test. */
export class Tests {
  private readonly controller = vscode.tests.createTestController("skald", "Skald");
  private readonly timers = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly server: Server,
    context: vscode.ExtensionContext,
  ) {
    const watcher = vscode.workspace.createFileSystemWatcher(sagaFiles);
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request, token) =>
      this.run(request, token),
    );
    context.subscriptions.push(
      this.controller,
      watcher,
      watcher.onDidCreate((uri) => this.listSoon(uri)),
      watcher.onDidChange((uri) => this.listSoon(uri)),
      watcher.onDidDelete((uri) => this.controller.items.delete(uri.toString())),
      vscode.workspace.onDidOpenTextDocument((document) => this.note(document)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.note(document)),
      server.onDidStart(() => this.listAll()),
    );
  }

  async runFile(uri: vscode.Uri): Promise<void> {
    const file = await this.list(uri);
    if (file) await this.run(new vscode.TestRunRequest([file]));
    else void vscode.window.showInformationMessage("This file has no tests.");
  }

  private note(document: vscode.TextDocument): void {
    if (document.languageId === "saga" && document.uri.scheme === "file") this.listSoon(document.uri);
  }

  private listSoon(uri: vscode.Uri): void {
    const pauseMs = 300;
    clearTimeout(this.timers.get(uri.toString()));
    this.timers.set(
      uri.toString(),
      setTimeout(() => this.list(uri), pauseMs),
    );
  }

  private async listAll(): Promise<void> {
    for (const document of vscode.workspace.textDocuments) this.note(document);
    for (const uri of await vscode.workspace.findFiles(sagaFiles, "**/{node_modules,.*}/**")) await this.list(uri);
  }

  private async list(uri: vscode.Uri): Promise<vscode.TestItem | undefined> {
    const tests = (await this.server.ask<{ name: string; range: Range }[]>("skald/tests", uri)) ?? [];
    const id = uri.toString();
    if (tests.length === 0) {
      this.controller.items.delete(id);
      return undefined;
    }
    const file =
      this.controller.items.get(id) ?? this.controller.createTestItem(id, vscode.workspace.asRelativePath(uri), uri);
    const counts = new Map<string, number>();
    const items = tests.map(({ name, range: { start, end } }) => {
      counts.set(name, (counts.get(name) ?? 0) + 1);
      const testId = JSON.stringify([name, counts.get(name)]);
      const item = file.children.get(testId) ?? this.controller.createTestItem(testId, name, uri);
      item.range = new vscode.Range(start.line, start.character, end.line, end.character);
      return item;
    });
    file.children.replace(items);
    this.controller.items.add(file);
    return file;
  }

  private async run(request: vscode.TestRunRequest, token?: vscode.CancellationToken): Promise<void> {
    const run = this.controller.createTestRun(request);
    const cancellation = new AbortController();
    for (const source of [token, run.token]) source?.onCancellationRequested(() => cancellation.abort());
    // The program reads the disk.
    for (const document of vscode.workspace.textDocuments) {
      if (document.languageId === "saga" && document.isDirty && !document.isUntitled) await document.save();
    }
    for (const item of request.include ?? childrenOf(this.controller.items)) {
      if (!item.uri || request.exclude?.includes(item) || cancellation.signal.aborted) continue;
      await this.list(item.uri);
      const tests = (item.parent ? [item] : childrenOf(item.children)).filter((one) => !request.exclude?.includes(one));
      for (const test of tests) run.started(test);
      try {
        const name = item.parent ? item.label : undefined;
        const outcomes = await runTests(programPath(), item.uri.fsPath, name, cancellation.signal);
        for (const test of tests) record(run, test, outcomes);
      } catch (error) {
        if (cancellation.signal.aborted) break;
        for (const test of tests) run.errored(test, new vscode.TestMessage((error as Error).message));
      }
    }
    run.end();
  }
}

function record(run: vscode.TestRun, test: vscode.TestItem, outcomes: Outcome[]): void {
  const outcome = outcomes.find(({ name, line }) => name === test.label && line - 1 === test.range?.start.line);
  if (outcome === undefined) {
    run.skipped(test);
    return;
  }
  run.appendOutput(`${outcome.failure ? "FAILED" : "passed"}  ${test.label.replace(/\p{Cc}/gu, " ")}\r\n`);
  if (outcome.failure === undefined) {
    run.passed(test);
  } else {
    const { message, details, timeline, file, line } = outcome.failure;
    const shown = new vscode.TestMessage([message, ...details, "", ...timeline].join("\n"));
    shown.location = new vscode.Location(vscode.Uri.file(file), new vscode.Position(line - 1, 0));
    run.failed(test, shown);
  }
}
