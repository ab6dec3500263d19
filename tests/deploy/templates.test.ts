import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { WITHOUT_FUNCTION_URLS } from '../../infra/regions.ts';
import { runCli, scratchFolder } from '../support/cli.ts';
import { toolPath } from '../support/tools.ts';
import { ALL_OPTIONS, HUB, LONG_STAGE } from '../unit/infra/settings.ts';
import { printManifests } from '../unit/manifests/print.ts';
import { packaged, TEMPLATE, withoutBuildTime } from './support/packaged.ts';
import { run, succeed } from './support/programs.ts';

// conda-forge's cfn-lint launcher imports a module that is not there, so this is its entry point.
const CFN_LINT = ['-W', 'ignore', '-c', 'import sys; from cfnlint.runner import main; sys.exit(main())'];

const lint = (...templates) =>
  run(toolPath('python3'), [...CFN_LINT, '--region', HUB.region, '--template', ...templates]);

/** Without the time of the build, and without what is too long to read here and has golden files of its own. */
const golden = (template) =>
  stringify(
    template,
    (key, value) => {
      if (key === 'S3Key') return withoutBuildTime(value);
      return key === 'EventPattern' || key === 'DashboardBody' ? '...' : value;
    },
    { lineWidth: 0 },
  );

const zipsIn = (folder) => readdirSync(join(folder, 'dist', 'stack')).filter((file) => file.endsWith('.zip'));

const templateOf = async (...flags) => {
  const { code, stdout, stderr } = await runCli(['subscriptions', 'template', '--region', HUB.region, ...flags]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
};

async function diagnosticsOf(module) {
  // conda-forge files the provider under Terraform's registry, where tofu does not look unless told.
  const cwd = scratchFolder({
    'main.tf': module.replace('"hashicorp/aws"', '"registry.terraform.io/hashicorp/aws"'),
  });
  const plugins = process.env.KUBENUDGE_TOFU_PLUGINS ?? join(toolPath('tofu'), '..', '..', 'plugins');
  await succeed(toolPath('tofu'), ['init', '-backend=false', `-plugin-dir=${plugins}`], { cwd });
  return JSON.parse(await succeed(toolPath('tofu'), ['validate', '-json'], { cwd })).diagnostics;
}

describe('kubenudge package, with no credentials', () => {
  it('writes a valid stack of five functions when there are no settings', async () => {
    const { folder, template } = await packaged();
    expect(zipsIn(folder)).toEqual(['admin.zip', 'discover.zip', 'nudge.zip', 'reader.zip', 'route.zip']);
    expect(await lint(join(folder, TEMPLATE))).toMatchObject({ code: 0, stdout: '' });
    await expect(golden(template)).toMatchFileSnapshot('golden/default.yaml');
  });

  it('writes a valid stack with every option and the longest names', async () => {
    const { folder, template } = await packaged(ALL_OPTIONS, LONG_STAGE);
    expect(zipsIn(folder)).toHaveLength(8);
    expect(await lint(join(folder, TEMPLATE))).toMatchObject({ code: 0, stdout: '' });
    await expect(golden(template)).toMatchFileSnapshot('golden/all-options.yaml');
  });

  it('updates `nudge` before the functions that send to it', async () => {
    const { template } = await packaged(ALL_OPTIONS, LONG_STAGE);
    for (const name of ['Route', 'Discover', 'Admin', 'Report'])
      expect(template.Resources[`${name}LambdaFunction`].DependsOn).toContain('NudgeLambdaFunction');
  });

  it('sets no RecursiveLoop in a region that lacks the setting', async () => {
    const { template } = await packaged(undefined, 'prod', 'mx-central-1');
    const functions = Object.values(template.Resources).filter(({ Type }) => Type === 'AWS::Lambda::Function');
    expect(functions.map(({ Properties }) => 'RecursiveLoop' in Properties)).toEqual(Array(5).fill(false));
  });

  it('knows the regions in which cfn-lint finds no Function URLs', async () => {
    const script = [
      'from cfnlint.helpers import REGIONS',
      'from cfnlint.schema import PROVIDER_SCHEMA_MANAGER as schemas',
      "print(*(each for each in REGIONS if 'AWS::Lambda::Url' not in schemas.get_resource_types(each)))",
    ].join('\n');
    const regions = await succeed(toolPath('python3'), ['-W', 'ignore', '-c', script]);
    expect(regions.trim().split(' ').sort()).toEqual(WITHOUT_FUNCTION_URLS.toSorted());
  });
});

describe('the templates for members', () => {
  it('pass cfn-lint, as YAML and as JSON', async () => {
    const folder = scratchFolder({
      'plain.yaml': await templateOf('--account', '011122223333'),
      'trail.json': await templateOf('--trail', '--json', '--stage', LONG_STAGE),
    });
    expect(await lint(join(folder, 'plain.yaml'), join(folder, 'trail.json'))).toMatchObject({ code: 0, stdout: '' });
  });

  it('are laid out as tofu fmt would', async () => {
    const cwd = scratchFolder({
      'plain.tf': await templateOf('--format', 'terraform'),
      'trail.tf': await templateOf('--format', 'terraform', '--trail', '--account', HUB.account),
    });
    expect(await run(toolPath('tofu'), ['fmt', '-check', '-diff'], { cwd })).toMatchObject({ code: 0, stdout: '' });
  });

  it('pass tofu validate with the AWS provider', async () => {
    expect(await diagnosticsOf(await templateOf('--format', 'terraform', '--trail'))).toEqual([]);
  });
});

describe("the role for another account's cluster", () => {
  const roleAs = (format) =>
    printManifests([
      ...['--eks', `arn:aws:eks:${HUB.region}:011122223333:cluster/${'c'.repeat(100)}`, '--role-template', format],
      ...['--account', HUB.account, '--region', HUB.region, '--stage', LONG_STAGE],
    ]);

  it('passes cfn-lint', async () => {
    const folder = scratchFolder({ 'role.yaml': await roleAs('cloudformation') });
    expect(await lint(join(folder, 'role.yaml'))).toMatchObject({ code: 0, stdout: '' });
  });

  it('passes tofu fmt and tofu validate', async () => {
    const module = await roleAs('terraform');
    const cwd = scratchFolder({ 'role.tf': module });
    expect(await run(toolPath('tofu'), ['fmt', '-check', '-diff'], { cwd })).toMatchObject({ code: 0, stdout: '' });
    expect(await diagnosticsOf(module)).toEqual([]);
  });
});
