/** What an operator can tell a running command: an answer, or to stop. */
import { createInterface } from 'node:readline';

/** Whether there is someone to ask. Some CI systems give a job a terminal, with nobody at it. */
export const onTerminal = (): boolean =>
  process.stdin.isTTY === true && process.stderr.isTTY === true && !process.env.CI;

/** Anything but a yes is a no, and so are Ctrl-C and the end of the input. */
export async function confirmed(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: `${question} [y/N] ` });
  terminal.prompt();
  const { value = '', done } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  // Without an answer, nothing has ended the question's line.
  if (done) process.stderr.write('\n');
  return /^y(es)?$/i.test(value.trim());
}

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Resolves at the first Ctrl-C or SIGTERM. A second one ends the process at once, as it would without this. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const signal of SIGNALS) process.off(signal, stop);
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, stop);
  });
}
