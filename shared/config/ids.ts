/** The forms of the ids that settings hold. */
import * as z from 'zod/mini';
import { text } from '../fields.ts';

const shaped = (pattern: RegExp, expected: string) => text.check(z.regex(pattern, `expected ${expected}`));

/** Ids that a cloud writes in lower case only. */
export const id = (pattern: RegExp, expected: string) =>
  text.check(z.toLowerCase(), z.regex(pattern, `expected ${expected}`));

/** ARNs end up in IAM policies, so no pattern here lets a wildcard or a policy variable through. */
export const arn = (rest: string, what: string) => shaped(new RegExp(`^arn:aws[a-z-]*:${rest}$`), `the ARN of ${what}`);

export const NAME = '[\\w+=,.@/-]+';
export const PLACE = '[a-z0-9-]+:\\d{12}';
export const secretId = shaped(
  new RegExp(`^(arn:aws[a-z-]*:secretsmanager:${PLACE}:secret:${NAME}-[A-Za-z0-9]{6}|${NAME})$`),
  "a secret's name or its whole ARN",
);
