/** Writes docs/configuration.md from the schema of the settings, their descriptions and their examples. */
import { mapValues } from 'es-toolkit';
import { set } from 'es-toolkit/compat';
import { stringify } from 'yaml';
import { describedSchema, isBudget, type Setting, settingsIn } from '../../../cli/settings/catalogue.ts';
import { TOPICS } from '../../../cli/settings/descriptions.ts';
import { EXAMPLES } from '../../../cli/settings/examples.ts';
import { compactYaml } from '../../../cli/settings/template.ts';
import { blocks, fenced, fillFrame, prose, table } from './markdown.ts';

function typeOf(schema): string {
  const { title, anyOf, type, items, properties, additionalProperties } = schema;
  if (title) return title;
  if (anyOf) return [...new Set(anyOf.map(typeOf))].join(' or ');
  if (items) return `list of ${plural(typeOf(items))}`;
  if (properties) return isBudget(schema) ? 'budget' : 'section';
  if (additionalProperties) return `map of ${plural(typeOf(additionalProperties))}`;
  return [type].flat().includes('string') ? 'text' : type;
}

const plural = (type: string) => (type === 'text' ? type : `${type}s`);

function defaultOf({ schema, isRequired }: Setting): string {
  if (isRequired) return 'required';
  const value = schema.default;
  const isEmpty = value === undefined || (typeof value === 'object' && Object.keys(value).length === 0);
  return isEmpty ? '' : `\`${stringify(value, { collectionStyle: 'flow', flowCollectionPadding: false }).trim()}\``;
}

function topicOf(descriptions: Record<string, string>, settings: Map<string, Setting>): string {
  const paths = Object.keys(descriptions);
  const rows = paths.map((path) => {
    const setting = settings.get(path);
    return [`\`${path}\``, typeOf(setting.schema), defaultOf(setting), prose(descriptions[path])];
  });
  const example = {};
  for (const path of paths.filter((each) => each in EXAMPLES)) set(example, path, EXAMPLES[path]);
  return blocks(
    table(['Key', 'Type', 'Default', 'Meaning'], rows),
    Object.keys(example).length > 0 && fenced('yaml', compactYaml(example)),
  );
}

/** The frame has a place for each topic. */
export function settingsReference(): string {
  const settings = new Map(settingsIn(describedSchema()).map((setting) => [setting.path, setting]));
  return fillFrame(
    'configuration',
    mapValues(TOPICS, (descriptions) => topicOf(descriptions, settings)),
  );
}
