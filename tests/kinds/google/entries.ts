/** Models the audit log entries of a call, in each way that public samples show its service to name a resource. */
import { auditEntry } from '../../fixtures/events/google.ts';
import { MEMBER, ROLE, type Seed } from './resource.ts';

const UNIQUE_ID = '110000000000000000042';

function spellingsOf(api: string, path: string, { project, number }: Seed) {
  const [, location] = /\/locations\/([^/]+)/.exec(path) ?? [];
  const [, email] = /serviceAccounts\/([^/]+)/.exec(path) ?? [];
  const [, instance] = /instances\/([^/]+)/.exec(path) ?? [];
  const inProject = path.replace(`projects/${project}/`, '');
  const usual = [{ name: path }, { name: path.replace(`projects/${project}`, `projects/${number}`) }];
  if (api === 'storage' && path.startsWith('b/'))
    return [
      {
        name: path
          .replace(/^b\//, 'projects/_/buckets/')
          .replace('/o/', '/objects/')
          .replace(/\/(acl|defaultObjectAcl|notificationConfigs)\/.*/, ''),
      },
    ];
  if (api === 'dns') return [...usual, { name: inProject }, { name: inProject.split('/', 2).join('/') }];
  if (api === 'container') return [...usual, { name: path.replace('/locations/', '/zones/') }];
  if (api === 'iam' && email)
    return [...usual, { name: `projects/-/${inProject.replace(email, UNIQUE_ID)}`, labels: { email_id: email } }];
  if (api === 'cloudsql') {
    const labels = { database_id: `${project}:${instance}` };
    return [path, `projects/${project}/instances/${instance}`, `instances/${project}:${instance}`].map((name) => ({
      name,
      labels,
    }));
  }
  if (api === 'run')
    return [...usual, { name: `namespaces/${project}/${path.split('/').slice(-2).join('/')}`, labels: { location } }];
  return usual;
}

const DELTA = {
  bindingDeltas: [{ action: 'REMOVE', role: ROLE, member: MEMBER }],
  auditConfigDeltas: [{ action: 'REMOVE', service: 'allServices' }],
};

/** Each is the last entry of an operation, which has no request. A change of a policy comes with and without its delta. */
export function entriesOf(api: string, method: string, path: string, seed: Seed) {
  const payloads = /setIam/i.test(method) ? [{}, { serviceData: { policyDelta: DELTA } }] : [{}];
  const log = /^(folders|organizations)\/[^/]+/.exec(path)?.[0] ?? `projects/${seed.project}`;
  return spellingsOf(api, path, seed).flatMap(({ name, labels }) =>
    payloads.map((payload) => auditEntry(api, method, name, { log, labels, payload, operation: { last: true } })),
  );
}
