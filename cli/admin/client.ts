import { userInfo } from 'node:os';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import * as z from 'zod/mini';
import { DEFAULT_STAGE, functionName, stageName } from '../../infra/names.ts';
import { inlineCommand, type NamedStack } from '../../shared/admin/commands.ts';
import {
  type InputOf,
  OPERATIONS,
  type OperationName,
  type OutputOf,
  type Right,
} from '../../shared/admin/operations.ts';
import { type AdminRequest, adminResponse, VERSION, versionConflict } from '../../shared/admin/protocol.ts';
import { type Clock, MINUTE, SECOND, systemClock } from '../../shared/clock.ts';
import { InputError, messageOf, OperationError, parseInput, problemsOf } from '../../shared/errors.ts';
import { parseJson, textAt } from '../../shared/json.ts';
import { LOCAL, localClient } from '../../shared/runtime/local.ts';
import type { AwsSettings } from '../../shared/runtime/runtime.ts';
import { FUNCTION_TIMEOUTS } from '../../shared/runtime/stack.ts';
import { awsOf } from '../aws.ts';
import { note } from '../output.ts';

/** Which stack a command is for. */
export interface Destination {
  readonly stage: string;
  readonly region?: string;
  readonly profile?: string;
  readonly endpoint?: string;
  /** Set when osls has already found credentials, since it has more ways to name a profile than the SDK has. */
  readonly credentials?: AwsSettings['credentials'];
}

/**
 * The flags that name this stack in a suggested command. One that came from a default or from the environment is left
 * out, since the operator will run the command in the same shell.
 */
export function namedStack({ stage, region, profile, endpoint }: Destination): NamedStack {
  const flags = { stage: stage === DEFAULT_STAGE ? undefined : stage, region, profile };
  const given = Object.entries(endpoint === undefined ? flags : { endpoint });
  return { stackFlags: given.flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, value])) };
}

/** Has the stack carry out one operation. A refusal rejects with an `InputError` or `OperationError`. */
type Invoke = <Name extends OperationName>(operation: Name, input: InputOf<Name>) => Promise<OutputOf<Name>>;

/** A connection to a stack. It also says how to name that stack in a suggested command. */
export type Call = Invoke & NamedStack;

const endpointUrl = z.url({ protocol: /^https?$/, error: 'expected the URL that `kubenudge local` printed' });

const timeouts = (seconds: number): Pick<AwsSettings, 'requestHandler'> => ({
  requestHandler: { connectionTimeout: 10 * SECOND, requestTimeout: seconds * SECOND, throwOnRequestTimeout: true },
});

interface Address {
  readonly stage: string;
  readonly settings: AwsSettings;
  /** Who the caller is, for the record of a change. */
  identify(): Promise<string | undefined>;
}

/** Where the stack's functions are. A deployed stack and the local one differ only in this. */
function addressOf(destination: Destination): Address {
  const { stage, endpoint } = destination;
  if (endpoint !== undefined) {
    const settings = localClient(parseInput(endpointUrl, endpoint, '--endpoint'));
    return { stage: LOCAL.stage, settings, identify: async () => userInfo().username };
  }
  const settings = awsOf(destination);
  const identify = async () =>
    (await new STSClient({ ...settings, ...timeouts(10) }).send(new GetCallerIdentityCommand())).Arn;
  return { stage: parseInput(stageName, stage, '--stage'), settings, identify };
}

const isDenied = (error: unknown): boolean => error instanceof Error && error.name === 'AccessDeniedException';

/** The operator's credentials lack the right that an operation needs. */
export class MissingRightError extends OperationError {}

function explainDenial(cause: unknown, stage: string, needed: Right): Error {
  const permissionFor = (right: Right): string => `lambda:InvokeFunction on ${functionName(stage, right)}`;
  const advice =
    needed === 'admin'
      ? `this command needs the admin right, which is ${permissionFor('admin')}; the reading right serves only commands that read`
      : `this command needs the reading right, which is ${permissionFor('reader')}, or the admin right`;
  return new MissingRightError(`${advice}\n  ${messageOf(cause)}`, { cause });
}

function explainFailure(cause: unknown, name: string, { endpoint, profile }: Destination): Error {
  const message = messageOf(cause) || textAt(cause, 'code');
  if (endpoint !== undefined)
    return new OperationError(`no local stack answers at ${endpoint} (${message}); is \`kubenudge local\` running?`, {
      cause,
    });
  if (message === 'Region is missing') {
    const places = `AWS_REGION or ${profile === undefined ? 'the AWS profile' : `a profile named ${profile}`}`;
    return new InputError(`no region is set in ${places}; give --region, or --endpoint for the local stack`, { cause });
  }
  const advice = {
    ResourceNotFoundException: 'check --stage, --region and --profile',
    ResourceNotReadyException: 'Lambda is still restoring it; try again in a few minutes',
    CredentialsProviderError: `sign in to AWS, or ${profile === undefined ? 'give' : 'check'} --profile`,
  };
  const [, fix] = Object.entries(advice).find(([kind]) => cause instanceof Error && cause.name === kind) ?? [];
  return new OperationError([`cannot invoke ${name}: ${message}`, fix].filter(Boolean).join('\n  '), { cause });
}

/** What an operator typed for each field of a request. */
const TYPED_AS = new Map([
  ['name', 'the name'],
  ['resource', 'the resource'],
  ['target', 'the target'],
  ['arn', '--eks'],
  ['secretId', '--secret'],
  ['duration', '--for'],
  ['within', '--since'],
  ['by', '--by'],
  ['exceptKinds', '--except-kind'],
  ['roleArn', '--role-arn'],
  ['controllerRoles', '--controller-role'],
  ...['cluster', 'namespace', 'account', 'kind', 'context', 'reason'].map((field) => [field, `--${field}`] as const),
]);

function checked(schema: z.ZodMiniType, input: unknown): unknown {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) => {
    const typed = path.map((field) => TYPED_AS.get(String(field))).find(Boolean);
    return `${typed ?? 'the command'} is not valid: ${message}`;
  });
  throw new InputError(problems.join('\n  '));
}

const RESTORING = { askEvery: 5 * SECOND, atMost: 5 * MINUTE };

/** Lambda has not run the function, so it is safe to ask again. */
const isBeingRestored = (error: unknown): boolean =>
  error instanceof Error && ['ResourceNotReadyException', 'ResourceConflictException'].includes(error.name);

/**
 * Lambda takes the network interfaces of a function in a VPC away after 14 idle days. The next invocation fails and
 * makes Lambda restore them. Further invocations fail until that is done.
 */
async function onceRestored<Result>(name: string, clock: Clock, invoke: () => Promise<Result>): Promise<Result> {
  const until = clock.now() + RESTORING.atMost;
  for (let tries = 0; ; tries++) {
    try {
      return await invoke();
    } catch (error) {
      if (!isBeingRestored(error) || clock.now() >= until) throw error;
      if (tries === 0) note(`waiting for Lambda to restore ${name}, which can take minutes after a long idle time`);
      await clock.sleep(RESTORING.askEvery);
    }
  }
}

interface Invocation {
  /** The function that answered. */
  readonly name: string;
  readonly failed: boolean;
  readonly answer: unknown;
}

export function connect(destination: Destination, clock: Clock = systemClock): Call {
  const { stage, settings, identify } = addressOf(destination);
  const lambda = new LambdaClient({ ...settings, ...timeouts(FUNCTION_TIMEOUTS.admin + 15) });
  const { stackFlags } = namedStack(destination);
  let caller: string | undefined;

  /**
   * The function that serves read-only operations. `admin` is tried first, since only it can reach the clusters. Once
   * the caller has been denied it, they go to `reader`.
   */
  let held: Right = 'admin';

  async function invoke(operation: OperationName, input: unknown): Promise<Invocation> {
    const { right: needed, isLogged } = OPERATIONS[operation];
    const used = needed === 'admin' ? needed : held;
    const FunctionName = functionName(stage, used);
    try {
      if (isLogged) caller ??= await identify();
      const request: AdminRequest = { version: VERSION, operation, caller, stackFlags, input };
      const command = new InvokeCommand({ FunctionName, Payload: JSON.stringify(request) });
      const result = await onceRestored(FunctionName, clock, () => lambda.send(command));
      return {
        name: FunctionName,
        failed: result.FunctionError !== undefined,
        answer: parseJson(result.Payload?.transformToString() ?? ''),
      };
    } catch (cause) {
      if (!isDenied(cause)) throw explainFailure(cause, FunctionName, destination);
      if (used === needed) throw explainDenial(cause, stage, needed);
      held = needed;
      return invoke(operation, input);
    }
  }

  /** `deploy` does not take its region from a profile, so the command always names it. */
  async function howToUpgrade(): Promise<string> {
    if (destination.endpoint !== undefined) return 'start the local stack with it';
    return `run ${inlineCommand(namedStack({ ...destination, region: await lambda.config.region() }), 'deploy')}`;
  }

  const call: Invoke = async (operation, input) => {
    const schemas = OPERATIONS[operation];
    const { name, failed, answer } = await invoke(operation, checked(schemas.input, input));
    if (failed) {
      const why = textAt(answer, 'errorMessage') ?? 'see its log';
      throw new OperationError(`${name} failed: ${why}\n  it is safe to run the command again`);
    }
    const conflict = versionConflict({ cli: VERSION, stack: textAt(answer, 'version') }, await howToUpgrade());
    if (conflict) throw new OperationError(conflict);
    const response = adminResponse.safeParse(answer).data;
    if (!response) throw new OperationError(`cannot read the answer of ${name}`);
    if ('error' in response)
      throw new (response.error.type === 'input' ? InputError : OperationError)(response.error.message);
    const { data, error } = schemas.output.safeParse(response.output);
    if (error) throw new OperationError(`cannot read the answer of ${name}: ${problemsOf(error)[0]}`);
    return data;
  };
  return Object.assign(call, { stackFlags });
}

const PAUSE = { first: SECOND / 4, longest: 2 * SECOND };

/** Calls `look` at growing intervals until `done` or for `timeout` milliseconds, and returns the last state. */
export async function poll<State>(
  look: (round: number) => Promise<State>,
  done: (state: State) => boolean,
  timeout: number,
  clock: Clock = systemClock,
): Promise<State> {
  const until = clock.now() + timeout;
  for (let round = 0; ; round++) {
    const state = await look(round);
    if (done(state) || clock.now() >= until) return state;
    await clock.sleep(Math.min(PAUSE.first * 1.5 ** round, PAUSE.longest, until - clock.now()));
  }
}
