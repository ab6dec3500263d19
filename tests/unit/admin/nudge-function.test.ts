import { createServer } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { listen, shutDown } from '../../../cli/local/loopback.ts';
import { checkNudgeFunction } from '../../../functions/admin/doctor/nudge-function.ts';
import { localClient } from '../../../shared/runtime/local.ts';
import { KINDS } from '../../support/kinds.ts';

it('waits for a trial of the nudge function that takes longer than other calls to AWS may', async () => {
  const lambda = createServer((_, response) => setTimeout(() => response.end('{"failures":[]}'), 300));
  const url = await listen(lambda);
  onTestFinished(() => shutDown(lambda));
  const admin = {
    aws: () => ({ ...localClient(url), requestHandler: { requestTimeout: 50, throwOnRequestTimeout: true } }),
    environment: { KUBENUDGE_STACK: 'kubenudge-test', KUBENUDGE_QUEUE_PREFIX: `${url}/111122223333/kubenudge-test-` },
    deadline: { signal: new AbortController().signal },
  };
  const cluster = { name: 'prod', connection: { type: 'secret', secretId: 'prod' } };
  expect(await checkNudgeFunction(admin, cluster, [KINDS.queue], [])).toMatchObject({ result: 'passed' });
});
