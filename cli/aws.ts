/** What the calls to AWS with the operator's own credentials have in common. */
import { regionName } from '../infra/regions.ts';
import { messageOf, OperationError, parseInput } from '../shared/errors.ts';
import type { AwsSettings } from '../shared/runtime/runtime.ts';

type Flags = Pick<AwsSettings, 'region' | 'credentials'> & { readonly profile?: string };

export function awsOf({ region, profile, credentials }: Flags): Flags {
  return {
    profile,
    credentials,
    region: region === undefined ? undefined : parseInput(regionName, region, '--region'),
  };
}

/** Turns an SDK's failure into a message that says what could not be done. */
export const awsCall = <Result>(what: string, call: Promise<Result>): Promise<Result> =>
  call.catch((cause: unknown) => {
    throw new OperationError(`cannot ${what}: ${messageOf(cause)}`, { cause });
  });

/** A `catch` handler that gives undefined if the resource does not exist, and rethrows any other error. */
export function ifMissing(error: unknown): undefined {
  const { name, message } = error instanceof Error ? error : { name: '', message: '' };
  // CloudFormation has no error of its own for a missing stack.
  if (name === 'ResourceNotFoundException' || (name === 'ValidationError' && message.includes('does not exist')))
    return undefined;
  throw error;
}
