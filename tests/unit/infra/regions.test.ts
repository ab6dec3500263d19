import { expect, it } from 'vitest';
import { generate } from '../../../infra/generate.ts';
import { ALL_OPTIONS, deploymentOf } from './settings.ts';

it.each(['eu-central-2', 'il-central-1', 'us-gov-west-1'])(
  'packaging for %s, which has no Function URLs, refuses the webhooks and nothing else',
  (region) => {
    for (const name of ['azure', 'google'])
      expect(() => generate(deploymentOf({ [name]: ALL_OPTIONS[name] }, { region }))).toThrow(
        `Function URL, and ${region} has none`,
      );
    expect(generate(deploymentOf({}, { region })).custom.region).toBe(region);
  },
);
