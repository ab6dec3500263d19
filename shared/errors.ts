// These are imported by name, since using `z.locales` or `z.core` would bundle all of zod into every function.
import { en } from 'zod/locales';
import * as z from 'zod/mini';
import { toDotPath } from 'zod/v4/core';
import { LIMITS } from './limits.ts';

z.config(en());

/** What a user supplied is wrong. The message says how, and the CLI exits with 2. */
export class InputError extends Error {
  override name = 'InputError';
}

/** The request was sound but could not be carried out. The message says why, and the CLI exits with 1. */
export class OperationError extends Error {
  override name = 'OperationError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** One line for each problem that validation found, led by its path. */
export const problemsOf = (error: z.core.$ZodError): string[] =>
  error.issues.map(({ path, message }) => (path.length > 0 ? `${toDotPath(path)}: ${message}` : message));

/** A refusal that lists what is wrong under a heading. */
export function refusal(heading: string, problems: readonly string[]): InputError {
  const more = problems.length > LIMITS.problemsListed ? ['and more'] : [];
  return new InputError([heading, ...problems.slice(0, LIMITS.problemsListed), ...more].join('\n  '));
}

/** Validates what a user supplied, and reports all that is wrong with it together. */
export function parseInput<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: unknown,
  what: string,
): z.infer<Schema> {
  try {
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    throw refusal(`${what} is not valid:`, problemsOf(result.error));
  } catch (cause) {
    // zod passes problems on as the arguments of one call, which overflows the stack at about 100,000 of them.
    if (!(cause instanceof RangeError && cause.message.includes('call stack'))) throw cause;
    throw new InputError(`${what} is not valid, and has too many problems to list`, { cause });
  }
}
