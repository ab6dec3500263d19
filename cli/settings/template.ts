import { Help } from 'commander';
import { Document, isScalar, visit } from 'yaml';
import { describedSchema, settingsIn } from './catalogue.ts';
import { DESCRIPTIONS, TOPICS } from './descriptions.ts';
import { EXAMPLES } from './examples.ts';
import { SCHEMA_FILE } from './schema.ts';

const WIDTH = 110;

const DEFAULTS = new Map(settingsIn(describedSchema()).map(({ path, schema }) => [path, schema.default]));

/** Collections that hold only plain values go on one line, where they fit. */
export function compactYaml(value: unknown): string {
  const document = new Document(value);
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
    Map(key, map) {
      map.flow = key === 'value' && map.has('nudges');
    },
  });
  return document.toString({ lineWidth: WIDTH, flowCollectionPadding: false }).trimEnd();
}

const prefixed = (prefix: string, text: string): string => text.replace(/^/gm, prefix);

/** A setting with its description. It shows its example, or else the settings under it, or else its default. */
function entryOf(path: string): string {
  const keys = path.split('.');
  const [key, indent] = [keys.at(-1) ?? path, '  '.repeat(keys.length - 1)];
  const children = path in EXAMPLES ? [] : [...DESCRIPTIONS.keys()].filter((each) => parentOf(each) === path);
  const yaml = children.length > 0 ? `${key}:` : compactYaml({ [key]: EXAMPLES[path] ?? DEFAULTS.get(path) });
  const mark = children.length > 0 || path in EXAMPLES ? '' : '  # default';
  return [
    prefixed(`## ${indent}`, new Help().boxWrap(DESCRIPTIONS.get(path) ?? '', WIDTH)),
    prefixed(`# ${indent}`, yaml + mark),
    ...children.map(entryOf),
  ].join('\n');
}

const parentOf = (path: string): string => path.split('.').slice(0, -1).join('.');

const INTRODUCTION = `## kubenudge's settings. All are optional: remove the leading "# " from those you want, then deploy again.
## Values are examples unless they are marked as defaults. docs/configuration.md is the reference.
## In a pattern, * matches anything. A value that starts with * or { needs quotes.
## Clusters, manual routes and pauses are not here; they are in the table, and the CLI changes them.`;

/** What `kubenudge init` writes. Prose starts with `##` and settings with `#`, so uncommenting a block gives YAML. */
export const TEMPLATE = `${[
  `# yaml-language-server: $schema=./${SCHEMA_FILE}`,
  INTRODUCTION,
  ...Object.entries(TOPICS).flatMap(([topic, settings]) => [
    `## ---- ${topic} ----`,
    ...Object.keys(settings)
      .filter((path) => !parentOf(path))
      .map(entryOf),
  ]),
].join('\n\n')}\n`;
