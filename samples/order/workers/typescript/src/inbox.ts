// Makes a service safe under repeated, late and reordered commands.
import type Database from "libsql";

export interface Command {
  id: string;
  type: string;
  data: unknown;
  undoes?: string;
}

/** A reply, a failure, or with neither a plain acknowledgement. */
export interface Result {
  type?: string;
  data?: Record<string, string>;
  error?: { message: string; transient: boolean };
}

export type Service = (command: Command) => Result;

/** Wraps a service so that an effect and the record of it commit together or not at all. */
export function withInbox(database: Database.Database, service: Service): Service {
  database.exec(`
    CREATE TABLE IF NOT EXISTS inbox (id TEXT PRIMARY KEY, result TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS undone (call_id TEXT PRIMARY KEY);
  `);
  const findResult = database.prepare("SELECT result FROM inbox WHERE id = ?");
  const keepResult = database.prepare("INSERT INTO inbox VALUES (?, ?)");
  const findUndone = database.prepare("SELECT 1 FROM undone WHERE call_id = ?");
  const markUndone = database.prepare("INSERT OR IGNORE INTO undone VALUES (?)");

  function call(command: Command): Result {
    if (findUndone.get(command.id)) {
      return { error: { message: "this call was undone before it arrived", transient: false } };
    }
    return service(command);
  }

  function undo(command: Command): Result {
    // One call can be undone under several ids, so the inbox alone does not catch a repeat.
    const first = markUndone.run(command.undoes).changes === 1;
    return first ? service(command) : {};
  }

  return database.transaction((command: Command): Result => {
    const earlier = findResult.get(command.id) as { result: string } | undefined;
    if (earlier) return JSON.parse(earlier.result) as Result;
    const result = command.undoes ? undo(command) : call(command);
    keepResult.run(command.id, JSON.stringify(result));
    return result;
  }).immediate;
}
