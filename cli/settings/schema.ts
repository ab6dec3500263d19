import { isRecord } from '../../shared/json.ts';
import { describedSchema } from './catalogue.ts';

export const SCHEMA_FILE = 'kubenudge.schema.json';

/** The JSON Schema of kubenudge.yaml, for editors. It allows the empty keys that `parseYaml` drops before validation. */
export function editorSchema(): string {
  const file = orEmpty({ title: 'kubenudge.yaml', ...describedSchema() });
  return `${JSON.stringify(file, (_, node: unknown) => allowEmptiedKeys(node), 2)}\n`;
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
