import { join } from 'node:path';
import { expect, it } from 'vitest';
import { canaryTopicOf } from '../../shared/clouds/google/canary.ts';
import { runCli, scratchFolder } from '../support/cli.ts';
import { PUSHER } from '../support/google.ts';
import { toolPath } from '../support/tools.ts';
import { HUB, LONG_STAGE } from '../unit/infra/settings.ts';
import { run, succeed } from './support/programs.ts';

const printed = (files, ...flags) =>
  runCli(['subscriptions', 'template', '--cloud', 'google', '--region', HUB.region, ...flags], {
    cwd: scratchFolder(files),
  });

const planOf = (name, parent, sinks) => `
run "${name}" {
  command = plan
  variables {
    parent = ${JSON.stringify(parent)}
  }
  assert {
    condition = [
      length(google_logging_organization_sink.entries),
      length(google_logging_folder_sink.entries),
      length(google_logging_project_sink.entries),
    ] == ${JSON.stringify(sinks)}
    error_message = "other sinks"
  }
  assert {
    condition     = google_pubsub_topic.canary["shop-prod"].name == "${canaryTopicOf(PUSHER)}"
    error_message = "the hub would not know this canary"
  }
  assert {
    condition     = google_pubsub_subscription.hub.push_config[0].oidc_token[0].audience == "kubenudge-${LONG_STAGE}"
    error_message = "the hub would refuse this audience"
  }
  assert {
    condition     = length(google_cloud_scheduler_job.canary) == 3 && google_service_account.push.project == "platform-logs"
    error_message = "other canaries, or another project"
  }
}`;

/** A mocked provider has the real one's schema and validation, and is never configured, so it calls nothing. */
const PLANS = `
mock_provider "google" {
  mock_resource "google_service_account" {
    defaults = {
      name   = "projects/platform-logs/serviceAccounts/${PUSHER}"
      member = "serviceAccount:${PUSHER}"
    }
  }
  ${['organization', 'folder', 'project']
    .map(
      (level) =>
        `mock_resource "google_logging_${level}_sink" {\n defaults = { writer_identity = "serviceAccount:sink@example.com" }\n }`,
    )
    .join('\n')}
}
variables {
  endpoint = "https://hub.example.com/"
  projects = ["shop-prod", "platform-logs", "example.com:old-shop"]
}
${planOf('organization', 'organizations/1', [1, 0, 0])}
${planOf('folder', 'folders/2', [0, 1, 0])}
${planOf('projects', null, [0, 0, 3])}
`;

it('is laid out as tofu fmt would, passes tofu validate with the Google provider, and plans what the hub expects', async () => {
  const { stdout } = await printed({ 'kubenudge.yaml': `google: {serviceAccount: ${PUSHER}}` }, '--stage', LONG_STAGE);
  const cwd = scratchFolder({
    // conda-forge files the provider under Terraform's registry, where tofu does not look unless told.
    'main.tf': stdout.replace('"hashicorp/google"', '"registry.terraform.io/hashicorp/google"'),
    'plans.tftest.hcl': PLANS,
  });
  // A provider that was configured after all would ask for credentials here.
  const options = { cwd, env: { GCE_METADATA_HOST: '127.0.0.1:9' } };
  const tofu = toolPath('tofu');
  expect(await run(tofu, ['fmt', '-check', '-diff', 'main.tf'], options)).toMatchObject({ code: 0, stdout: '' });
  const plugins = process.env.KUBENUDGE_TOFU_PLUGINS ?? join(tofu, '..', '..', 'plugins');
  await succeed(tofu, ['init', '-backend=false', `-plugin-dir=${plugins}`], options);
  expect(JSON.parse(await succeed(tofu, ['validate', '-json'], options)).diagnostics).toEqual([]);
  expect(await succeed(tofu, ['test', '-no-color'], options)).toContain('3 passed, 0 failed');
});

it('asks for the service account if the settings have none', async () => {
  const { code, stdout } = await printed({}, '--format', 'terraform');
  expect(code).toBe(0);
  expect(/variable "service_account" \{[^}]*\}/.exec(stdout)[0]).not.toContain('default');
});

it.each([['--format', 'cloudformation'], ['--json'], ['--trail'], ['--account', HUB.account]])(
  "refuses %s, which is for AWS's template",
  async (...flags) => expect(await printed({}, ...flags)).toMatchObject({ code: 2, stdout: '' }),
);
