import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../../../shared/clock.ts';

/** Linux reports CPU time in hundredths of a second. */
const TICK_MS = 10;

export async function until(what: string, check: () => unknown, { patience = 15 * MINUTE, every = 10 } = {}) {
  for (const deadline = Date.now() + patience; !(await check()); await sleep(every)) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
  }
}

/** Goes by the nearest rank, so the result is always one of the samples. */
export const percentile = (samples: readonly number[], share: number) =>
  samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];

export const median = (samples: readonly number[]) => percentile(samples, 0.5);

/**
 * The median, the quartiles, and a 95% confidence interval of the median. The interval assumes no distribution: the
 * number of samples below the true median is binomial, with a standard deviation of half the square root of their count.
 */
export function spreadOf(samples: readonly number[]) {
  const around = (margin: number) =>
    [Math.max(0.5 - margin, Number.EPSILON), Math.min(0.5 + margin, 1)].map((share) => percentile(samples, share));
  return { p50: median(samples), quartiles: around(0.25), interval: around(0.98 / Math.sqrt(samples.length)) };
}

function statOf(pid: string) {
  try {
    const [, name, rest] = /\((.*)\) (.*)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    const fields = rest.split(' ').map(Number);
    return [{ pid: Number(pid), name, parent: fields[1], cpuMs: (fields[11] + fields[12]) * TICK_MS }];
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return [];
    throw error;
  }
}

/** A row's process, its children, and the fleets' servers, which are its siblings. */
const family = () =>
  readdirSync('/proc')
    .filter((entry) => /^\d+$/.test(entry))
    .flatMap(statOf)
    .filter(({ pid, parent }) => pid === process.pid || parent === process.pid || parent === process.ppid);

/** How long `work` takes, and the CPU time that this process (`bench`) and each process in `family` spend meanwhile. */
export async function timed(work: () => Promise<unknown>) {
  const before = new Map(family().map(({ pid, cpuMs }) => [pid, cpuMs]));
  const began = performance.now();
  await work();
  const ms = performance.now() - began;
  const cpuMs: Record<string, number> = {};
  for (const each of family()) {
    const name = each.pid === process.pid ? 'bench' : each.name;
    const spent = each.cpuMs - (before.get(each.pid) ?? 0);
    if (spent > 0) cpuMs[name] = (cpuMs[name] ?? 0) + spent;
  }
  return { ms, cpuMs };
}
