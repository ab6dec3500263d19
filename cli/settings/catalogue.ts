/** The settings as a JSON Schema in which every key has its description, and as a flat list of those keys. */
import * as z from 'zod/mini';
import { configSchema } from '../../shared/config/schema.ts';
import { duration } from '../../shared/fields.ts';
import { isRecord } from '../../shared/json.ts';
import { BUDGET, DESCRIPTIONS } from './descriptions.ts';

type Schema = z.core.JSONSchema.BaseSchema;

export interface Setting {
  /** A dotted path such as `events[].source`, which is also its key in `DESCRIPTIONS`. */
  readonly path: string;
  readonly schema: Schema;
  /** True if the key must be present whenever the section that holds it is. */
  readonly isRequired: boolean;
}

const isSchema = (node: unknown): node is Schema => isRecord(node);

export const isBudget = ({ properties = {} }: Schema): boolean => 'nudges' in properties;

/** Recognises the schema of an account by its pattern, which takes twelve digits and not eleven. */
function isAccount(pattern = ''): boolean {
  const takes = (digits: number) => new RegExp(pattern).test('1'.repeat(digits));
  return takes(12) && !takes(11);
}

/** The keys at every depth. A key under one of several alternatives does not count as required. */
export function settingsIn(schema: Schema, parent = ''): Setting[] {
  const { properties = {}, required = [], anyOf = [], items, additionalProperties } = schema;
  const prefix = isBudget(schema) ? BUDGET : parent;
  return [
    ...Object.entries(properties).flatMap(([key, inner]) => {
      const path = prefix ? `${prefix}.${key}` : key;
      if (!isSchema(inner)) return [];
      return [{ path, schema: inner, isRequired: required.includes(key) }, ...settingsIn(inner, path)];
    }),
    ...anyOf.flatMap((each) => settingsIn(each, parent)).map((setting) => ({ ...setting, isRequired: false })),
    ...[items, additionalProperties].filter(isSchema).flatMap((each) => settingsIn(each, `${parent}[]`)),
  ];
}

/** The schema also allows unquoted numbers and booleans wherever the loader turns them into text. */
export function describedSchema(): Schema {
  const schema = z.toJSONSchema(configSchema, {
    io: 'input',
    target: 'draft-7',
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      if ('coerce' in def) Object.assign(jsonSchema, { type: ['string', 'number', 'boolean'] });
      if ('in' in def && def.in === duration.def.in) jsonSchema.title = 'duration';
      // JSON Schema has no flags for a pattern, and `\p{…}` fails in an editor that does not assume the `u` flag.
      if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
      if (isAccount(jsonSchema.pattern)) Object.assign(jsonSchema, { title: 'account', type: ['string', 'integer'] });
    },
  });
  for (const setting of settingsIn(schema)) setting.schema.description = DESCRIPTIONS.get(setting.path);
  return schema;
}
