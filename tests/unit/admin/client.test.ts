import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { mockClient } from 'aws-sdk-client-mock';
import { afterAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { connect } from '../../../cli/admin/client.ts';
import { VERSION as version } from '../../../shared/admin/protocol.ts';
import { InputError, OperationError } from '../../../shared/errors.ts';

const lambda = mockClient(LambdaClient);
const sts = mockClient(STSClient);
afterAll(() => lambda.restore());
afterAll(() => sts.restore());
const Arn = 'arn:aws:sts::123456789012:assumed-role/operator/me';
const call = (...args) => connect({ stage: 'Test', region: 'eu-west-1' })(...args);
const answer = (body, FunctionError?) =>
  lambda.on(InvokeCommand).resolves({ FunctionError, Payload: { transformToString: () => JSON.stringify(body) } });

beforeEach(() => {
  lambda.reset();
  sts.reset().on(GetCallerIdentityCommand).resolves({ Arn });
});

describe('calling a deployed stack', () => {
  it("invokes the stage's admin function, and names the caller only for a change", async () => {
    answer({ version, output: { clusters: [], more: false } });
    await call('clusters.list', {});
    await call('clusters.remove', { name: 'Lab' });
    const sent = lambda
      .commandCalls(InvokeCommand)
      .map(({ args: [{ input }] }) => [input.FunctionName, JSON.parse(input.Payload)]);
    const stackFlags = ['--stage', 'Test', '--region', 'eu-west-1'];
    expect(sent).toEqual([
      ['kubenudge-test-admin', { version, operation: 'clusters.list', stackFlags, input: {} }],
      [
        'kubenudge-test-admin',
        { version, stackFlags, operation: 'clusters.remove', caller: Arn, input: { name: 'lab' } },
      ],
    ]);
  });

  it('turns to the reader once admin has refused, and names the right that a change needs', async () => {
    answer({ version, output: { clusters: [] } });
    const denial = Object.assign(new Error('not authorized'), { name: 'AccessDeniedException' });
    lambda.on(InvokeCommand, { FunctionName: 'kubenudge-test-admin' }).rejects(denial);
    const asReader = connect({ stage: 'test', region: 'eu-west-1' });
    await asReader('clusters.list', {});
    await asReader('clusters.list', {});
    await expect(asReader('clusters.remove', { name: 'lab' })).rejects.toThrow(
      'needs the admin right, which is lambda:InvokeFunction on kubenudge-test-admin',
    );
    const invoked = lambda.commandCalls(InvokeCommand).map(({ args: [{ input }] }) => input.FunctionName);
    expect(invoked).toEqual(['admin', 'reader', 'reader', 'admin'].map((name) => `kubenudge-test-${name}`));
  });

  it.each([
    ['ResourceNotFoundException', 'check --stage, --region and --profile'],
    ['AccessDeniedException', 'needs the reading right, which is lambda:InvokeFunction on kubenudge-test-reader'],
    ['CredentialsProviderError', 'sign in to AWS'],
  ])('says what to do about %s', async (name, advice) => {
    lambda.on(InvokeCommand).rejects(Object.assign(new Error('no'), { name }));
    await expect(call('status', {})).rejects.toMatchObject({
      name: 'OperationError',
      message: expect.stringContaining(advice),
    });
  });

  it.each([
    [{ v: 1, version, error: { type: 'input', message: 'your mistake' } }, undefined, InputError, 'your mistake'],
    [{ errorMessage: 'Task timed out' }, 'Unhandled', OperationError, 'kubenudge-test-admin failed: Task timed out'],
    [{ version: '9.0.0', output: { clusters: [] } }, undefined, OperationError, `${version}, but the stack runs 9.0.0`],
    // This is how either release answers a request that has no `v`.
    [
      { v: 1, error: { type: 'operation', message: 'unknown request format' } },
      undefined,
      OperationError,
      `the CLI is kubenudge ${version}, but the stack runs 0.2.0 or earlier`,
    ],
    [{ version, output: { clusters: 3 } }, undefined, OperationError, 'cannot read the answer'],
  ])('turns the answer %j into a named error', async (body, functionError, type, message) => {
    answer(body, functionError);
    const error = await call('clusters.list', {}).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(type);
    expect(error.message).toContain(message);
  });

  it.each([
    ['pause', { scope: { account: '12' } }, '--account'],
    ['clusters.add', { name: 'prod', connection: { type: 'eks', arn: 'prod' } }, '--eks'],
    ['clusters.add', { name: 'prod', controllerRoles: [''] }, '--controller-role'],
    ['explain', { resource: ' ' }, 'the resource'],
  ])('names what was typed wrong for %s %j', async (operation, input, typed) => {
    await expect(call(operation, input)).rejects.toThrow(new RegExp(`^${typed} is not valid: `));
  });

  it('sends nothing that is not valid', async () => {
    await expect(call('explain', { resource: 'x'.repeat(3000) })).rejects.toBeInstanceOf(InputError);
    expect(lambda.calls()).toEqual([]);
  });
});

describe('a function that Lambda has to restore after a long idle time', () => {
  const refusal = (name) => Object.assign(new Error('not now'), { name });

  function start() {
    const clock = {
      time: 0,
      now: () => clock.time,
      async sleep(span) {
        clock.time += span;
      },
    };
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    onTestFinished(() => stderr.mockRestore());
    return { clock, stderr, list: () => connect({ stage: 'test', region: 'eu-west-1' }, clock)('clusters.list', {}) };
  }

  it('is waited for, with one message', async () => {
    const { stderr, list } = start();
    lambda
      .on(InvokeCommand)
      .rejectsOnce(refusal('ResourceNotReadyException'))
      .rejectsOnce(refusal('ResourceConflictException'))
      .resolves({ Payload: { transformToString: () => JSON.stringify({ version, output: { clusters: [] } }) } });
    expect(await list()).toEqual({ clusters: [] });
    expect(stderr.mock.calls).toEqual([
      [expect.stringContaining('waiting for Lambda to restore kubenudge-test-admin')],
    ]);
  });

  it('is given up on after five minutes', async () => {
    const { clock, list } = start();
    lambda.on(InvokeCommand).rejects(refusal('ResourceNotReadyException'));
    await expect(list()).rejects.toThrow('try again in a few minutes');
    expect(clock.time).toBe(300_000);
  });
});
