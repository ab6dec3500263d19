/** Types and helpers for the parts of CloudFormation and IAM that the generated templates use. */

/** Text, or an intrinsic function that gives text. */
export type Value = string | { readonly [intrinsic: string]: unknown };

export interface Resource {
  readonly Type: string;
  readonly Properties: Readonly<Record<string, unknown>>;
  readonly Condition?: string;
  readonly DependsOn?: readonly string[];
  readonly DeletionPolicy?: string;
  readonly UpdateReplacePolicy?: string;
}

export type Resources = Record<string, Resource>;

/** One entry under `resources` in serverless.yml. */
export interface TemplatePart {
  readonly Resources: Resources;
  readonly Outputs?: Record<string, { readonly Description: string; readonly Value: Value }>;
  /** Properties for resources that Serverless creates. */
  readonly extensions?: Record<string, Pick<Resource, 'Properties'>>;
}

export interface Statement {
  readonly Sid?: string;
  readonly Effect: 'Allow' | 'Deny';
  readonly Principal?: '*' | { readonly Service: string } | { readonly AWS: readonly Value[] };
  readonly Action: readonly string[];
  readonly Resource?: readonly Value[];
  readonly Condition?: Readonly<Record<string, Readonly<Record<string, Value | readonly Value[]>>>>;
}

export const ref = (name: string): Value => ({ Ref: name });
export const sub = (text: string): Value => ({ 'Fn::Sub': text });
export const arnOf = (logicalId: string): Value => ({ 'Fn::GetAtt': [logicalId, 'Arn'] });

/** How text that goes through `sub` names a parameter. */
export const variable = (name: string): string => `\${${name}}`;
export const PARTITION = variable('AWS::Partition');
export const REGION = variable('AWS::Region');
export const ACCOUNT = variable('AWS::AccountId');

/** An ARN in the stack's own partition, and in its region and account unless `place` says otherwise. */
export const arn = (service: string, resource: string, place: { region?: string; account?: string } = {}): Value =>
  sub(`arn:${PARTITION}:${service}:${place.region ?? REGION}:${place.account ?? ACCOUNT}:${resource}`);

/** `events-dead` as `EventsDead`. */
export const pascalCase = (name: string): string =>
  name.replace(/(?:^|[^a-z0-9]+)([a-z0-9])/g, (_, first: string) => first.toUpperCase());

export const policy = (statements: readonly Statement[]) => ({ Version: '2012-10-17', Statement: statements });

export const allow = (
  Sid: string,
  Action: readonly string[],
  Resource: readonly Value[],
  Condition?: Statement['Condition'],
): Statement => ({ Sid, Effect: 'Allow', Action, Resource, Condition });

/** A resource policy's statement that lets an AWS service act for the resources in `sources`, and for no others. */
export const allowService = (
  service: string,
  Action: readonly string[],
  Resource: readonly Value[] | undefined,
  sources: readonly Value[],
): Statement => ({
  Effect: 'Allow',
  Principal: { Service: `${service}.amazonaws.com` },
  Action,
  Resource,
  Condition: { ArnEquals: { 'aws:SourceArn': sources } },
});

export const denyPlainHttp = (service: string, Resource: readonly Value[]): Statement => ({
  Effect: 'Deny',
  Principal: '*',
  Action: [`${service}:*`],
  Resource,
  Condition: { Bool: { 'aws:SecureTransport': 'false' } },
});

/** The policy of a queue that takes only TLS, and from EventBridge only what the rules in `ruleArns` send. */
export const queuePolicy = (queue: string, ruleArns: readonly Value[]): Resource => ({
  Type: 'AWS::SQS::QueuePolicy',
  Properties: {
    Queues: [ref(queue)],
    PolicyDocument: policy([
      ...(ruleArns.length > 0 ? [allowService('events', ['sqs:SendMessage'], [arnOf(queue)], ruleArns)] : []),
      denyPlainHttp('sqs', [arnOf(queue)]),
    ]),
  },
});

/** The most that SQS allows, in seconds: a change outlasts an outage of up to 14 days. */
export const LONGEST_RETENTION = 14 * 24 * 60 * 60;
