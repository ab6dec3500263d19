/**
 * How values become items and back. Every item has a format version, and is validated as it is read. A reader refuses a
 * version that it does not know. Queued messages, tokens, admin requests and exported routes follow the same rule.
 */
import * as z from 'zod/mini';
import { DAY, SECOND } from '../clock.ts';
import { problemsOf } from '../errors.ts';
import { textAt, valueAt } from '../json.ts';
import { type Item, type ItemKey, itemId, type Range, type Table } from './table.ts';

/**
 * The format of every item, in its field `v`. A new field must be optional; any other change needs a migration here.
 */
const ITEM_FORMAT = 1;

/** How long the records for operators are kept, and so how far `explain`, `changes` and `report` can look back. */
export const RETENTION = 7 * DAY;

/** A time as a part of a sort key. It is padded, so that the keys sort in the order of their times. */
export const sortableTime = (at: number): string => String(Math.max(Math.round(at), 0)).padStart(15, '0');

export class ItemFormatError extends Error {
  override name = 'ItemFormatError';
}

/** DynamoDB drops an item some days after `keepUntil`. That saves space, and nothing depends on it. */
export const toItem = (key: ItemKey, fields: object, keepUntil?: number): Item => ({
  ...fields,
  ...key,
  v: ITEM_FORMAT,
  ...(keepUntil !== undefined && { ttl: Math.ceil(keepUntil / SECOND) }),
});

export function fromItem<T>(schema: z.ZodMiniType<T>, item: unknown): T {
  const format = valueAt(item, 'v');
  const result = schema.safeParse(item);
  if (format === ITEM_FORMAT && result.success) return result.data;
  const problems = format === ITEM_FORMAT && result.error ? problemsOf(result.error) : [`unknown format ${format}`];
  throw new ItemFormatError(`cannot read item ${textAt(item, 'pk')} ${textAt(item, 'sk')}: ${problems.join('; ')}`);
}

export async function readItem<T>(table: Table, schema: z.ZodMiniType<T>, key: ItemKey): Promise<T | undefined> {
  const item = await table.get(key);
  return item === undefined ? undefined : fromItem(schema, item);
}

/**
 * A write under optimistic locking. `next.revision` is that of the item which `next` was made from, and is 0 or absent
 * if there was none. It stores `next` as the following revision, or returns false if someone has written in between.
 */
export function replaceItem(
  table: Table,
  key: ItemKey,
  next: { readonly revision?: number },
  keepUntil?: number,
): Promise<boolean> {
  const { revision = 0 } = next;
  const item = toItem(key, { ...next, revision: revision + 1 }, keepUntil);
  return table.put(item, { field: 'revision', equals: revision || undefined });
}

export const itemKey = z.object({ pk: z.string(), sk: z.string() });

/** Reads these items in one call. The table that it returns answers the first `get` of each with what was read. */
export async function readAhead(table: Table, keys: readonly ItemKey[]): Promise<Table> {
  const unused = new Map<string, unknown>(keys.map((key) => [itemId(key), undefined]));
  for (const item of await table.getMany(keys)) unused.set(itemId(itemKey.parse(item)), item);
  return {
    ...table,
    async get(key) {
      const item = unused.get(itemId(key));
      return unused.delete(itemId(key)) ? item : table.get(key);
    },
  };
}

export async function* readItems<T>(
  table: Table,
  schema: z.ZodMiniType<T>,
  pk: string,
  range?: Range,
): AsyncGenerator<T> {
  for await (const item of table.query(pk, range)) yield fromItem(schema, item);
}

/** A reader that goes on past an item which it cannot read. */
export interface TolerantReader {
  readonly table: Table;
  /** Hears why an item could not be read. If it throws, the reading ends. */
  passOver(error: unknown): void;
}

/** As `readItems`, for records that are only summed up or shown, where one that is lost must not hide the rest. */
export async function* readItemsTolerantly<T>(
  { table, passOver }: TolerantReader,
  schema: z.ZodMiniType<T>,
  pk: string,
  range?: Range,
): AsyncGenerator<T> {
  for await (const item of table.query(pk, range)) {
    try {
      yield fromItem(schema, item);
    } catch (error) {
      passOver(error);
    }
  }
}
