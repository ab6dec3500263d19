import { workerQueues } from '../shared/queues/queues.ts';
import { FUNCTION_TIMEOUTS, QUEUE_CONCURRENCY } from '../shared/runtime/stack.ts';
import { arnOf, pascalCase, sub, variable } from './cloudformation.ts';
import { type StackWebhook, webhooksOf } from './clouds/index.ts';
import type { Deployment } from './deployment.ts';
import { functionName, namePrefix, stackName } from './names.ts';
import { WITHOUT_LOOP_DETECTION } from './regions.ts';
import { refuseConflicts } from './stack/conflicts.ts';
import { hub } from './stack/hub.ts';
import { monitoring } from './stack/monitoring.ts';
import { queueId, queues } from './stack/queues.ts';
import { roles } from './stack/roles.ts';

const reportTrigger = (cluster: string) => ({
  sqs: {
    arn: arnOf(queueId(workerQueues(cluster).reports)),
    batchSize: 10,
    maximumConcurrency: QUEUE_CONCURRENCY.reports,
    functionResponseType: 'ReportBatchItemFailures',
  },
});

/** Its URL is public, because a cloud cannot sign a request for IAM. The function checks who is calling. */
const webhookFunction = (stage: string, { name, description }: StackWebhook, zipFolder: string) => ({
  description,
  name: functionName(stage, name),
  handler: 'index.handler',
  package: { artifact: `${zipFolder}/${name}.zip` },
  role: sub(variable(`${pascalCase(name)}Role.Arn`)),
  timeout: FUNCTION_TIMEOUTS[name],
  url: true,
});

/** Where Serverless finds the YAML files of this package, and the functions' zips. */
export interface Folders {
  readonly packageFolder: string;
  readonly zipFolder: string;
}

/** What serverless.yml and the YAML beside this file know as `self:custom`. */
function custom({ stage, region, config }: Deployment, { packageFolder, zipFolder }: Folders) {
  const { tags, logRetentionDays, vpc, kmsKeyArn } = config.stack;
  return {
    stage,
    region,
    stackName: stackName(stage),
    prefix: namePrefix(stage),
    packageFolder,
    zipFolder,
    timeouts: FUNCTION_TIMEOUTS,
    concurrency: QUEUE_CONCURRENCY,
    recursiveLoop: WITHOUT_LOOP_DETECTION.includes(region) ? undefined : 'Allow',
    tags,
    logRetentionDays,
    vpc,
    // DynamoDB always encrypts. Without `SSEEnabled` it uses a key that AWS owns.
    tableEncryption: kmsKeyArn
      ? { SSEEnabled: true, SSEType: 'KMS', KMSMasterKeyId: kmsKeyArn }
      : { SSEEnabled: false },
    optionalFunctions: {
      ...(config.workers.length > 0 && {
        report: variable(`file(${variable('self:custom.packageFolder')}/infra/optional-functions.yml):report`),
      }),
      ...Object.fromEntries(webhooksOf(config).map((each) => [each.name, webhookFunction(stage, each, zipFolder)])),
    },
    reportTriggers: config.workers.map(reportTrigger),
  };
}

/** All of a stack that follows from its stage and settings. */
export function generate(deployment: Deployment, folders: Folders = { packageFolder: '.', zipFolder: '.' }) {
  refuseConflicts(deployment);
  return {
    custom: custom(deployment, folders),
    queues: queues(deployment),
    rules: hub(deployment),
    roles: roles(deployment),
    monitoring: monitoring(deployment),
  };
}
