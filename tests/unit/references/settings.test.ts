import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { describedSchema, settingsIn } from '../../../cli/settings/catalogue.ts';
import { DESCRIPTIONS } from '../../../cli/settings/descriptions.ts';
import { functionOptions } from '../../../cli/stack/bundle.ts';
import { SERVICES } from '../../../shared/clouds/aws/services/index.ts';
import { settingsReference } from './settings.ts';

const settings = settingsIn(describedSchema());

test('docs/configuration.md is what the schema and the descriptions say', async () => {
  await expect(settingsReference()).toMatchFileSnapshot('../../../docs/configuration.md');
});

test('every setting has a description, and every description has a setting', () => {
  expect(new Set(DESCRIPTIONS.keys())).toEqual(new Set(settings.map(({ path }) => path)));
  expect(settings.filter(({ path, schema }) => schema.description !== DESCRIPTIONS.get(path))).toEqual([]);
});

test('the description of budgets.services names each AWS service that has a built-in budget', () => {
  const slow = Object.keys(SERVICES).filter((name) => SERVICES[name].budget);
  expect(slow).toContain('route53');
  expect(slow.filter((name) => !DESCRIPTIONS.get('budgets.services').includes(`\`${name}\``))).toEqual([]);
});

test("route's bundle has the schema, and none of the descriptions", async () => {
  const { outputFiles } = await build({ ...functionOptions('route'), packages: 'external', write: false });
  const [{ text }] = outputFiles;
  expect(text).toContain('clockMargin');
  expect([...DESCRIPTIONS.values()].filter((description) => text.includes(description))).toEqual([]);
});
