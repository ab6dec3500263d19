/**
 * What each setting means. These sentences are what editors show, what `init` writes and what docs/configuration.md says.
 * After a change, `npx vitest run init references -u` writes all three again. Types and defaults come from the schema.
 */
import { MAXIMUM } from '../../infra/stack/conflicts.ts';
import { SECOND } from '../../shared/clock.ts';
import { traitsOf } from '../../shared/clouds/index.ts';
import { LIMITS } from '../../shared/limits.ts';
import { formatInterval } from '../output.ts';

/** Stands for any budget in a path, since all of them have the same two keys. */
export const BUDGET = 'BUDGET';

const SLOW_SERVICES = [
  ...['route53', 'cloudfront', 'iam', 'organizations'],
  ...['google-cloudresourcemanager', 'google-cloudsql', 'google-serviceusage'],
];

const builtInBudgets = SLOW_SERVICES.flatMap((service) => {
  const { budget } = traitsOf(service);
  return budget ? `\`${service}\` ${budget.nudges} per ${formatInterval(budget.per / SECOND)}` : [];
}).join(', ');

/** By topic, and then by path. In a path, `[]` stands for each entry of a list. */
export const TOPICS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  Scope: {
    accounts: `The stack serves only these AWS accounts, Azure subscriptions and Google Cloud projects, or all if there are none. It leaves the events and objects of others alone, so several stacks can share a cluster. Name a project by its id, not its number. The list holds up to ${LIMITS.accounts.toLocaleString('en-US')}.`,
    exclude: 'kubenudge leaves alone whatever these lists name.',
    'exclude.principals':
      'Changes by these callers wake nothing. Each is a pattern for a role or user ARN, an Azure application id, or an address in Google Cloud.',
    'exclude.accounts': 'The events and objects of these accounts, subscriptions and projects are left alone.',
    'exclude.kinds': 'Objects of these kinds are never nudged. Each is a pattern for `Kind.group`.',
    'exclude.namespaces': 'Objects in these namespaces are never nudged. Each is a pattern.',
  },
  Matching: {
    providerConfigs:
      'This gives the account of each Crossplane ProviderConfig that names no role. A key is `[CLUSTER:][NAMESPACE/]NAME`, where only the namespace may be `*`.',
    events:
      'These rules say where an event names the resources that changed. They add to the built-in ones. Try them with `kubenudge match` before you deploy.',
    'events[].source': 'The rule applies to events from this EventBridge source, such as `aws.ec2`.',
    'events[].name':
      'The rule applies to these exact detail-types, or to the CloudTrail calls that fit these patterns. One word under an `aws.` source is taken as a call.',
    'events[].ids': 'This JMESPath expression leads from the EventBridge event to ARNs, ARM ids, keys or bare names.',
    'events[].service': "Bare names belong to this AWS service. Without it, they belong to the source's.",
    'events[].only': 'If true, these ids replace those that kubenudge finds in the call by itself.',
    'events[].urgent': "If true, the nudge does not wait for the gap after the target's last nudge.",
    kinds:
      'These rules say where an object names its resource. They add to the built-in ones, and discovery lists every kind that they name.',
    'kinds[].kind':
      'The rule applies to the kinds that fit these patterns. If it has no other key, their objects are routed by the `kubenudge.io/watch` annotation.',
    'kinds[].ids': 'These templates, such as `"{status.arn}"`, give ARNs, ARM ids, keys or bare names.',
    'kinds[].service': "Bare names belong to this AWS service. Without it, they belong to the API group's.",
    'kinds[].only': 'If true, these ids replace those that kubenudge finds in the object by itself.',
    'kinds[].reviewed':
      'If true, you vouch that events report every change to these kinds. A kind that nobody has reviewed can then be covered.',
  },
  'Controllers and assertions': {
    controllers: 'These profiles say how to wake further controllers. They take precedence over the built-in ones.',
    'controllers[].name': 'Reports call the controller by this name.',
    'controllers[].groups': 'The controller serves the API groups that fit these patterns.',
    'controllers[].annotation': 'A change to this annotation wakes the controller.',
    'controllers[].confirmation': 'One of the three keys under this says how the controller shows that it woke.',
    'controllers[].confirmation.echo': "The controller copies the annotation's value to this field.",
    'controllers[].confirmation.timestamp': 'The controller writes the time to this field.',
    'controllers[].confirmation.condition': 'The controller stamps the condition of this type with the time.',
    assertions:
      'These say when an object has settled, for kinds whose operations outlast their event. They take precedence over the built-in ones.',
    'assertions[].kind': 'The assertion applies to the kinds that fit this pattern.',
    'assertions[].assert': 'Give either `field` with `in`, or `condition`.',
    'assertions[].assert.field': 'The object has settled when this field holds one of the values under `in`.',
    'assertions[].assert.in': 'These values mean that the object has settled.',
    'assertions[].assert.condition': 'The object has settled when the condition of this type is `True`.',
  },
  Budgets: {
    budgets:
      'Budgets limit how fast nudges go. A nudge that is over a budget waits, and is never dropped. A changed budget applies to the waiting nudges within a minute of the deploy.',
    'budgets.enabled': 'If false, no budget applies.',
    'budgets.cluster': 'This limits the nudges to one cluster.',
    'budgets.owner':
      "This limits the nudges to the children of one composite. A larger budget can open Crossplane's circuit breaker.",
    'budgets.service': 'This limits the nudges for one service in one account.',
    'budgets.services': `These replace \`budgets.service\` for the services that they name. All of Azure is \`azure\`, and a service of Google's is written as \`google-compute\`. Unless you name them, these services have built-in budgets: ${builtInBudgets}.`,
    [`${BUDGET}.nudges`]: 'The budget allows this many nudges in each window.',
    [`${BUDGET}.per`]: 'A window lasts this long, and at least a second.',
  },
  Timing: {
    timing: 'These say when a target is nudged, and how long kubenudge waits for an answer.',
    'timing.clockMargin':
      "No two clocks may differ by more than this, including the workers' clocks. Too small a margin can lose a change.",
    'timing.firstGap':
      'After a quiet target is nudged, its next nudge waits this long. It may not exceed `timing.longestGap`.',
    'timing.longestGap':
      'The gap doubles up to this length. A target that is quiet for this long starts again at the first gap.',
    'timing.followUp': "Where a service's reads lag its writes, a second nudge follows after this long.",
    'timing.firstCheck': 'An assertion is first checked this long after the nudge.',
    'timing.checkFor': 'Checks go on for this long while an assertion stays false.',
    'timing.holdFor': 'A nudge is held for this long at most.',
    'timing.confirmWithin':
      'A controller has this long to show that it woke, and a check waits as long for a sign of that. For a manual nudge, ACK has a minute at most.',
    'timing.retryFor': 'A failing nudge is retried for this long, and then goes to the dead-letter queue.',
    'timing.explainsFor':
      'An event, a nudge or an edit explains the corrections that follow within this time. A correction is judged this long after it was made.',
    'timing.silentAfter':
      'A feed is in a gap once it has gone this long without its heartbeat or one of its canaries. They come every five minutes, so keep this well above that.',
    'timing.historyEvery': "Each feed's history is read this often for lost events. `0s` turns that off.",
    'timing.historyLag':
      'A call is expected to show in history within this time. One that shows later is not recovered.',
  },
  Polls: {
    polls:
      'These govern long polls. `interval`, `kinds` and `after` apply to the clusters that are registered with `--manage-polls`.',
    'polls.interval':
      'A covered object gets this poll interval, which may be from 1h to 24h. Each gets up to a tenth less, so that polls do not line up. Changing it wakes every object that has a long poll, within the budgets.',
    'polls.kinds': 'Only the kinds that fit these patterns get a long poll.',
    'polls.after': 'An object gets a long poll once it has been Ready, and its feeds live, for this long.',
    'polls.standInEvery':
      'While events may not reach an object that has a long poll, kubenudge nudges it this often. Above 30m, a change may wait for more than an hour.',
    'polls.withdrawAfter': 'Once a feed has been out for this long, its objects lose their long polls.',
    'polls.providerIntervals':
      "This states each provider's own poll interval, in place of what the cluster shows. A key is a pattern for the provider's name, and the longest key that fits wins. It changes no poll. The stack uses it to tell whether a provider polls slowly, and `status` and `coverage` use it to compute reads.",
  },
  'The stack': {
    subscriptions: 'These say who may forward events to the stack, and which services it hears.',
    'subscriptions.organization':
      'The accounts of this AWS organisation may forward events. Without it, those in `accounts` may.',
    'subscriptions.services': 'The stack hears every service, unless you give one of these two lists.',
    'subscriptions.services.include': 'The stack hears only these services.',
    'subscriptions.services.exclude': 'The stack hears every service but these.',
    workers: `These clusters take no inbound calls, and run \`kubenudge worker\`. Each gets two queues and an IAM policy. The list holds up to ${MAXIMUM.workers}.`,
    notifications:
      "If this is true or has a `topicArn`, the stack puts events about changes, feeds and cover on its bus. They hold people's names.",
    'notifications.topicArn': "A sentence for each notification also goes to this SNS topic, in the stack's region.",
    azure: 'This adds the function that takes events from Azure Event Grid.',
    'azure.secretId': 'Event Grid has to present the secret that has this name or ARN.',
    google: "This adds the function that takes Google Cloud's audit logs from Pub/Sub.",
    'google.serviceAccount': 'Pub/Sub has to push as the service account that has this e-mail address.',
    stack: 'These shape the resources that a deploy creates.',
    'stack.vpc': 'The functions that call clusters run in this VPC. Without it, they run in none.',
    'stack.vpc.subnetIds': 'The functions run in these subnets.',
    'stack.vpc.securityGroupIds': 'The functions get these security groups.',
    'stack.kmsKeyArn': "This customer-managed key encrypts the queues, the table and the logs, in place of AWS's keys.",
    'stack.permissionsBoundaryArn': 'Every role that the stack creates gets this permissions boundary.',
    'stack.alarmTopicArn': 'This SNS topic hears when an alarm fires or clears.',
    'stack.logRetentionDays': 'Logs are kept for this many days. It has to be a period that CloudWatch Logs accepts.',
    'stack.tags': 'The stack and all in it get these tags.',
    'stack.clusterRoleArns':
      'The stack may assume these roles to reach a cluster. Without any, it may assume those named `kubenudge-cluster-*`.',
    'stack.clusterSecretIds':
      "The stack may read clusters' credentials from these secrets. Without any, it may read those named `kubenudge/STAGE/*`.",
  },
};

export const DESCRIPTIONS: ReadonlyMap<string, string> = new Map(Object.values(TOPICS).flatMap(Object.entries));
