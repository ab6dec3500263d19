import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { inject, onTestFinished, vi } from 'vitest';

const MAIN = fileURLToPath(new URL('../../cli/main.ts', import.meta.url));
const LOADER = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;

/** A suite that sets up no bundle runs the source, as `npm run kubenudge` does. */
const PROGRAM = inject('bundledCli') ? [inject('bundledCli')] : ['--import', LOADER, MAIN];

interface Options {
  /** Where it runs, and so which kubenudge.yaml it finds. */
  cwd?: string;
  /** Added to the tests' own environment. */
  env?: Record<string, string | undefined>;
}

/** Starts the real CLI as a child process. */
export const startCli = (args: readonly string[], options?: Options) =>
  startProgram(process.execPath, [...PROGRAM, ...args], options);

/** `output` fills as it writes, `exited` resolves with the exit code and all that it wrote, and `stop` is Ctrl-C. */
export function startProgram(program: string, args: readonly string[], { cwd, env }: Options = {}) {
  if (vi.isFakeTimers()) throw new Error("a child process keeps the real time, so give this test the tag 'real-time'");
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  // A command that fails early never reads its input.
  child.stdin.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  const exited = once(child, 'close').then(([code]) => ({ code, ...output }));
  const stop = (signal: NodeJS.Signals = 'SIGINT') => {
    child.kill(signal);
    return exited;
  };
  return { child, output, exited, stop };
}

/** Runs the real CLI to its end: `{ code, stdout, stderr }`. A failing exit code is a result, not an error. */
export function runCli(args: readonly string[], { input, ...options }: Options & { input?: string | Buffer } = {}) {
  const { child, exited } = startCli(args, options);
  child.stdin.end(input);
  return exited;
}

/** A folder that holds `files` and is removed when the current test ends. */
export function scratchFolder(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), 'kubenudge-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
