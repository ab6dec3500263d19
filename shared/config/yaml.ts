// The one reader of YAML. js-yaml builds values as it goes, whereas the `yaml` package, which writes our files, first
// builds a syntax tree that is too large for a cluster's objects. js-yaml 5 takes twice the memory of version 4, and
// refuses indentation that kubectl accepts.
import { once } from 'es-toolkit';
import { CORE_SCHEMA, loadAll, Type, YAMLException } from 'js-yaml';
import { InputError } from '../errors.ts';
import { isRecord } from '../json.ts';
import { LIMITS } from '../limits.ts';

const SCHEMA = CORE_SCHEMA.extend({
  implicit: [
    // An unquoted account id stays text, so that its leading zeros survive.
    new Type('tag:yaml.org,2002:int', {
      kind: 'scalar',
      resolve: (text: string) => /^([-+]?\d+|0o[0-7]+|0x[\da-fA-F]+)$/.test(text),
      construct: (text: string) => (/^\d{10,}$/.test(text) ? text : Number(text)),
    }),
    new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text: string) => text === '<<' }),
  ],
  // As in kubectl, a tag that means nothing here is ignored.
  explicit: (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true })),
});

const TOO_DEEP = `it is nested deeper than ${LIMITS.documentDepth} levels`;
const TOO_LARGE = 'its aliases multiply';

/** The parser's reasons that a user could not act on, and what to say in their place. */
const REWORDED: readonly (readonly [RegExp, string])[] = [
  [/^nesting exceeded.*/, TOO_DEEP],
  [/^merge keys exceeded.*/, TOO_LARGE],
  [/^(?:unidentified alias|name of an alias).*/s, 'a value that starts with * and is no alias needs quotes'],
];

/** Parses a YAML or JSON file of one document. A key with nothing after it, as commenting out leaves it, is absent. */
export function parseYaml(text: string, origin: string): unknown {
  const [value = null, ...more] = parseYamlDocuments(text, origin).filter((document) => document !== null);
  if (more.length > 0) throw new InputError(`${origin} holds several YAML documents; remove the --- between them`);
  return value;
}

/** The same for a file of several documents. An empty one is null. */
export function parseYamlDocuments(text: string, origin: string, { uniqueKeys = true } = {}): unknown[] {
  if (text.includes('\0')) throw new InputError(`${origin} is UTF-16 or binary; save it as UTF-8`);
  // Without aliases, no text has more values than characters.
  const mostValues = text.length + LIMITS.aliasedValues;
  const options = { schema: SCHEMA, json: !uniqueKeys, maxDepth: LIMITS.documentDepth, maxTotalMergeKeys: mostValues };
  try {
    // Text that is pasted from a web page has no-break spaces.
    const typed = text.replaceAll('\u00a0', ' ');
    const documents = loadAll(typed, null, options);
    dropEmptyKeys(documents, typed, mostValues);
    return documents;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (/^```/m.test(text))
      throw new InputError(`${origin} is not valid YAML: remove the Markdown fences (\`\`\`) from it`);
    // The error is not kept as the cause, since it quotes the file, which may hold credentials.
    const reason = REWORDED.reduce((said, [pattern, plainer]) => said.replace(pattern, plainer), error.reason);
    const place = error.mark ? ` at line ${error.mark.line + 1}, column ${error.mark.column + 1}` : '';
    throw new InputError(`${origin} is not valid YAML: ${reason}${place}`);
  }
}

/**
 * In braces a key needs no colon, so `{firstGap:20s}` is one key with no value, and so is the inside of a template's
 * `{{ name }}`. Such keys are kept, for validation to refuse. The parser does not tell them from keys left empty.
 */
function keysWithoutColon(text: string): Set<string> {
  const found = text.match(/(?<=[{,])(?:[^,{}":]|:(?!\s)){1,256}(?=[,}])/g) ?? [];
  // js-yaml names a key that is itself a map as `String` does.
  return new Set([...found.map((key) => key.trim()), String({})]);
}

/** A long string counts as one value for each run of this many characters, since aliases can multiply it too. */
const CHARACTERS_PER_VALUE = 64;

/** The walk follows aliases, as any later reader will, so it also refuses those that nest or multiply without end. */
function dropEmptyKeys(documents: readonly unknown[], text: string, mostValues: number): void {
  const mistakes = once(() => keysWithoutColon(text));
  let values = 0;
  function visit(value: unknown, depth: number): void {
    values += typeof value === 'string' ? 1 + Math.floor(value.length / CHARACTERS_PER_VALUE) : 1;
    if (values > mostValues) throw new YAMLException(TOO_LARGE);
    if (depth > LIMITS.documentDepth) throw new YAMLException(TOO_DEEP);
    if (Array.isArray(value)) for (const item of value) visit(item, depth + 1);
    if (!isRecord(value)) return;
    for (const [key, field] of Object.entries(value)) {
      if (field === null && !mistakes().has(key)) delete value[key];
      else for (const part of [key, field]) visit(part, depth + 1);
    }
  }
  for (const document of documents) visit(document, 1);
}
