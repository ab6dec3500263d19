import * as z from 'zod/mini';
import { configSchema } from '../../shared/config/schema.ts';
import { isRecord } from '../../shared/json.ts';

export const SCHEMA_FILE = 'kubenudge.schema.json';

/** The JSON Schema of kubenudge.yaml, for editors. It allows what `parseYaml` puts right before validation. */
export function editorSchema(): string {
  const schema = z.toJSONSchema(configSchema, {
    io: 'input',
    target: 'draft-7',
    override({ zodSchema, jsonSchema }) {
      if ('coerce' in zodSchema._zod.def) Object.assign(jsonSchema, { type: ['string', 'number', 'boolean'] });
      // A pattern's flags do not travel with it, and not every editor assumes Unicode.
      if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
      if (isAccount(jsonSchema.pattern)) Object.assign(jsonSchema, { type: ['string', 'integer'] });
    },
  });
  const file = orEmpty({ title: 'kubenudge.yaml', ...schema });
  return `${JSON.stringify(file, (_, node: unknown) => allowEmptiedKeys(node), 2)}\n`;
}

function isAccount(pattern = ''): boolean {
  const takes = (digits: number) => new RegExp(pattern).test('1'.repeat(digits));
  return takes(12) && !takes(11);
}

/** Commenting out a key's entries leaves it null, which counts as absent. */
function allowEmptiedKeys(node: unknown): unknown {
  if (!isRecord(node) || !isRecord(node.properties)) return node;
  const required = [node.required].flat();
  const properties = Object.entries(node.properties).map(([key, of]) => [
    key,
    required.includes(key) ? of : orEmpty(of),
  ]);
  return { ...node, properties: Object.fromEntries(properties) };
}

function orEmpty(schema: unknown): unknown {
  if (!isRecord(schema)) return schema;
  const { type, anyOf, enum: values } = schema;
  return {
    ...schema,
    ...(type !== undefined && { type: [type, 'null'].flat() }),
    ...(Array.isArray(anyOf) && { anyOf: [...anyOf, { type: 'null' }] }),
    ...(Array.isArray(values) && { enum: [...values, null] }),
  };
}
