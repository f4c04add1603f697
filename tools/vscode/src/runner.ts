import { execFile } from "node:child_process";

interface Place {
  file: string;
  line: number;
}

export interface Outcome extends Place {
  name: string;
  failure?: Place & { message: string; details: string[]; timeline: string[] };
}

/**
 * Runs `skald test` on a file, or on its tests whose names hold `name`.
 * Throws what the program printed if they cannot run.
 */
export function runTests(program: string, file: string, name?: string, signal?: AbortSignal): Promise<Outcome[]> {
  const filter = name ? [`--filter=${name}`] : [];
  return new Promise((resolve, reject) => {
    execFile(program, ["test", "--json", ...filter, file], { signal, maxBuffer: Infinity }, (error, out, errors) => {
      const ended = error === null || typeof error.code === "number";
      const report: { tests?: Outcome[] } = ended && out.startsWith("{") ? JSON.parse(out) : {};
      if (report.tests) resolve(report.tests);
      else reject(new Error(errors || error?.message));
    });
  });
}
