export interface ItemKey {
  readonly pk: string;
  readonly sk: string;
}

/** Identifies a key, for use in sets and maps. */
export const itemId = ({ pk, sk }: ItemKey): string => JSON.stringify([pk, sk]);

export type Item = ItemKey & Readonly<Record<string, unknown>>;

/** What a write requires of the item that is there. A missing item or field equals undefined, and is below anything. */
export type Condition =
  | { readonly field: string; readonly equals: string | number | undefined }
  | { readonly field: string; readonly below: number };

export interface Range {
  readonly prefix?: string;
  /** Start past this sort key. */
  readonly after?: string;
  /** Stop short of this sort key, which must lie past `after`. It does not go with `prefix`. */
  readonly until?: string;
  readonly descending?: boolean;
  /** Items to read at a time, for a reader that may stop early. */
  readonly pageSize?: number;
}

/** All that kubenudge needs of DynamoDB: consistent reads and single-item writes. No index, no transaction. */
export interface Table {
  get(key: ItemKey): Promise<unknown>;
  /** The items that exist, in any order. */
  getMany(keys: readonly ItemKey[]): Promise<unknown[]>;
  /** One partition, in the order of its sort keys. */
  query(pk: string, range?: Range): AsyncIterable<unknown>;
  /** False if the condition did not hold. */
  put(item: Item, condition?: Condition): Promise<boolean>;
  /** False if the condition did not hold. */
  delete(key: ItemKey, condition?: Condition): Promise<boolean>;
  /** Not atomic: after a rejection, any of the items may have been written. */
  putMany(items: readonly Item[]): Promise<void>;
  deleteMany(keys: readonly ItemKey[]): Promise<void>;
  /** Adds to the item's `count`, sets its other fields, and returns the new count. */
  increment(item: Item, by: number): Promise<number>;
}
