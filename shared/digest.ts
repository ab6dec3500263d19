import { createHash } from 'node:crypto';

/** The SHA-256 of a text in base64url, whole or cut to `length` characters. Stored keys hold it, so it must not change. */
export const hashOf = (text: string, length?: number): string =>
  createHash('sha256').update(text).digest('base64url').slice(0, length);

/** A short text that stands for a JSON value. It tells values apart and keeps none of them. */
export const digest = (value: unknown): string => hashOf(JSON.stringify(value), 12);
