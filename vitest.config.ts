import { defineConfig } from 'vitest/config';

/** No SDK may look for a metadata service, a profile or real AWS, whatever the developer's shell holds. */
const env = {
  AWS_ACCESS_KEY_ID: 'testing',
  AWS_SECRET_ACCESS_KEY: 'testing',
  AWS_REGION: 'us-east-1',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: '/dev/null',
  AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  KUBECONFIG: '/dev/null',
};

const tags = [
  {
    name: 'scale',
    description:
      'Works through hundreds or thousands of objects. `npm run test:scale` runs it, and `npm test` does not.',
  },
  {
    name: 'real-time',
    description: 'A pipeline test that starts a child process, and so cannot use the virtual clock.',
  },
];

const suite = (name: string, timeout: number, more = {}) => ({
  test: {
    name,
    env,
    tags,
    include: [`tests/${name}/**/*.test.ts`],
    testTimeout: timeout,
    hookTimeout: timeout,
    ...more,
  },
});

/** These test the simulation rather than the product, and take as long as all its other tests. */
const MUTANTS = 'tests/simulation/mutants.test.ts';

const withBundledCli = { globalSetup: 'tests/support/build-cli.ts' };

export default defineConfig({
  test: {
    // Most suites wait on queues and servers rather than compute, so they overlap well even on two cores.
    maxWorkers: 4,
    projects: [
      // Files that are not isolated share their modules, so each one restores the SDK clients that it mocks.
      suite('unit', 60_000, { ...withBundledCli, isolate: false }),
      suite('pipeline', 120_000, { ...withBundledCli, isolate: false, setupFiles: 'tests/pipeline/setup.ts' }),
      suite('simulation', 240_000, { isolate: false, exclude: [MUTANTS] }),
      suite('mutants', 240_000, { include: [MUTANTS] }),
      suite('page', 180_000, withBundledCli),
      suite('cluster', 180_000),
      suite('conformance', 420_000),
      suite('stock', 420_000, { globalSetup: 'tests/stock/support/build.ts', maxConcurrency: 10 }),
      suite('crossplane', 600_000, {
        globalSetup: [withBundledCli.globalSetup, 'tests/crossplane/support/build.ts'],
        maxConcurrency: 20,
      }),
      suite('deploy', 420_000),
      suite('terraform', 420_000),
    ],
  },
});
