import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { plan } from '../../../cli/commands/coverage/plan.ts';
import { surveyObjects } from '../../../cli/commands/coverage/scan.ts';
import { entriesIn } from '../../../cli/input/events.ts';
import { HOUR } from '../../../shared/clock.ts';
import { readerOfConfigs } from '../../../shared/clouds/provider-configs.ts';
import { collect } from '../../../shared/collections.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { ownCoverOf } from '../../../shared/coverage/object.ts';
import { knownGapOf } from '../../../shared/matching/gaps.ts';
import { createIdentifier } from '../../../shared/matching/identify.ts';
import { auditEntry, PROJECT, pushBody } from '../../fixtures/events/google.ts';
import { gcp } from '../../fixtures/matching/objects.ts';
import { runCli, scratchFolder } from '../../support/cli.ts';

const P = `projects/${PROJECT}`;
const ROBOT = `builder@${PROJECT}.iam.gserviceaccount.com`;
const { config } = configFrom({ google: { serviceAccount: `pusher@${PROJECT}.iam.gserviceaccount.com` } });

const ENTRIES = ['errors', 'logins'].map((name) =>
  auditEntry('logging', 'UpdateLogMetric', `${P}/metrics/${name}`, { insertId: name }),
);
const asYaml = (entries) => entries.map((entry) => `---\n${stringify(entry)}`).join('');
const providerConfig = (spec, apiVersion = 'gcp.upbound.io/v1beta1') => ({
  apiVersion,
  kind: 'ProviderConfig',
  metadata: { name: 'default' },
  spec,
});

describe('saved entries', () => {
  const entriesOf = async (text) => {
    const chunks = (async function* () {
      yield text;
    })();
    const entries = await collect(entriesIn(chunks, 'saved', { warn() {} }));
    return entries.map(({ value, fault }) => value ?? fault);
  };

  it.each([
    ["gcloud's YAML", asYaml(ENTRIES)],
    ['that with the line ends of Windows', asYaml(ENTRIES).replaceAll('\n', '\r\n')],
    ["gcloud's JSON", JSON.stringify(ENTRIES, null, 2)],
    ["the API's answer", JSON.stringify({ entries: ENTRIES, nextPageToken: 'a' })],
    ['the bodies of pushes', ENTRIES.map((entry) => JSON.stringify(pushBody(entry))).join('\n')],
    ['pulled messages', JSON.stringify(ENTRIES.map((entry) => ({ ackId: 'a', message: pushBody(entry).message })))],
  ])('are read from %s', async (_, text) => {
    expect(await entriesOf(text)).toEqual(ENTRIES);
  });

  it('are read past a YAML document that is broken', async () => {
    const text = `${asYaml(ENTRIES.slice(0, 1))}---\nlogName: 'cut\n${asYaml(ENTRIES.slice(1))}`;
    expect(await entriesOf(text)).toEqual([ENTRIES[0], 'not-json', ENTRIES[1]]);
  });

  it("wake an object in its ProviderConfig's project, and in no other", async () => {
    const objects = stringify({
      kind: 'List',
      items: [gcp('Metric.logging', 'errors'), providerConfig({ projectID: PROJECT })],
    });
    const elsewhere = auditEntry('logging', 'UpdateLogMetric', 'projects/acme-test/metrics/errors', {
      log: 'projects/acme-test',
    });
    const { stdout } = await runCli(['match', '--objects', 'objects.yaml', '--json', '-'], {
      cwd: scratchFolder({ 'objects.yaml': objects }),
      input: asYaml([ENTRIES[0], elsewhere]),
    });
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).targets.length),
    ).toEqual([1, 0]);
  });
});

describe('the cover of an object', () => {
  const identify = createIdentifier(config);
  const coverOf = (object) => knownGapOf(object)?.name ?? ownCoverOf(object, identify(object));
  const grant = (member, role = 'roles/viewer') =>
    gcp('ProjectIAMMember.cloudplatform', `${PROJECT}/${role}/${member}`, { project: PROJECT, role, member });
  const subscription = (fields) => gcp('Subscription.pubsub', `${P}/subscriptions/a`, { topic: 'a', ...fields });
  const key = (fields) => gcp('CryptoKey.kms', `${P}/locations/us/keyRings/a/cryptoKeys/b`, fields);
  const vm = (scheduling) => gcp('Instance.compute', `${P}/zones/us-east1-b/instances/a`, { scheduling });

  it.each([
    ['covered', gcp('Topic.pubsub', `${P}/topics/a`)],
    ['covered', gcp('Bucket.storage', 'logs', { project: PROJECT })],
    ['covered', grant(`serviceAccount:${ROBOT}`)],
    ['covered', grant('serviceAccount:service-17@gcp-sa-pubsub.iam.gserviceaccount.com')],
    ['covered', grant(`serviceAccount:${PROJECT}.svc.id.goog[shop/web]`)],
    ['covered', subscription({ expirationPolicy: { ttl: '' } })],
    ['covered', key({ primary: [{ state: 'ENABLED' }] })],
    ['covered', vm({ provisioningModel: 'STANDARD', preemptible: false })],
    ['google-expires', vm([{ provisioningModel: 'SPOT' }])],
    ['google-expires', subscription({})],
    ['google-expires', subscription({ expirationPolicy: { ttl: '2678400s' } })],
    ['google-renews', key({ rotationPeriod: '7776000s' })],
    ['google-principal', grant('group:ops@example.com')],
    ['google-principal', grant('serviceAccount:17-compute@developer.gserviceaccount.com')],
    ['google-custom-role', grant(`serviceAccount:${ROBOT}`, `${P}/roles/deployer`)],
    ['google-data-access', gcp('User.sql', 'app//main', { instance: 'main', project: PROJECT })],
    ['google-maintains', gcp('Cluster.container', `${P}/locations/us-east1/clusters/a`)],
    ['google-outside-project', gcp('Folder.cloudplatform', 'folders/55')],
    ['google-bucket-project', gcp('BucketIAMPolicy.storage', 'b/logs')],
    ['google-project-number', gcp('Topic.pubsub', 'projects/17/topics/a')],
    ['google-unsampled', gcp('Workflow.workflows', `${P}/locations/us-east1/workflows/a`)],
    ['unknown-account', subscription({ expirationPolicy: {}, topic: 'projects/17/topics/a' })],
    ['not-reviewed', gcp('Snapshot.pubsub', `${P}/snapshots/a`)],
    ['not-created-yet', gcp('Topic.pubsub', undefined)],
  ])('is %s for %j', (expected, object) => {
    expect(coverOf(object)).toBe(expected);
  });

  it('leads to --manage-polls only once the stack has the google function', () => {
    const topic = gcp('Topic.pubsub', `${P}/topics/a`);
    const objects = [{ ...topic, status: { ...topic.status, lastHandledReconcileAt: 'x' } }];
    const planWith = (config) => plan(surveyObjects(objects, { config }), 12 * HOUR)[0];
    expect(planWith(config)).toMatchObject({ provider: 'provider-gcp-pubsub', action: 'manage-polls', covered: 1 });
    expect(planWith(configFrom({}).config)).toMatchObject({
      action: 'blocked',
      blockers: [{ reason: 'no-google-function' }],
    });
  });
});

it("a ProviderConfig shows the controller's service account only if its source of credentials uses it", () => {
  const principalOf = (source, name) =>
    readerOfConfigs('ProviderConfig.gcp.m.upbound.io').principalOf(
      providerConfig({ credentials: { source, impersonateServiceAccount: { name } } }),
    );
  expect(principalOf('ImpersonateServiceAccount', ROBOT)).toBe(ROBOT);
  expect(principalOf('ImpersonateServiceAccount', `${ROBOT}; ls`)).toBeUndefined();
  expect(principalOf('Secret', ROBOT)).toBeUndefined();
});
