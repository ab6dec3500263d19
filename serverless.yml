# The stack. The kubenudge variables are the names and resources that follow from the stage and kubenudge.yaml
# (infra/generate.ts). The plugin supplies them and builds the zips; the copy in dist/stack has both beside it.
service: kubenudge
frameworkVersion: "4"
configValidationMode: error

plugins: [./cli/stack/plugin.cjs]

custom: ${kubenudge:custom}

provider:
  name: aws
  stage: prod
  region: ${env:AWS_REGION, 'us-east-1'}
  stackName: ${self:custom.stackName}
  stackTags: ${self:custom.tags}
  runtime: nodejs24.x
  architecture: arm64
  memorySize: 512
  versionFunctions: false
  logRetentionInDays: ${self:custom.logRetentionDays}
  deploymentBucket: { blockPublicAccess: true }
  environment:
    KUBENUDGE_STACK: ${self:custom.stackName}
    KUBENUDGE_TABLE: !Ref Table
    KUBENUDGE_QUEUE_PREFIX: !Sub https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/${self:custom.prefix}-
    KUBENUDGE_DISCOVER_FUNCTION: ${self:custom.prefix}-discover

package:
  individually: true

# The functions that send to `nudge` are updated after it, since an older `nudge` makes dead letters of a newer format.
functions:
  - route:
      description: Finds the objects that an event concerns, and queues their nudges
      name: ${self:custom.prefix}-route
      handler: index.handler
      package: { artifact: "${self:custom.zipFolder}/route.zip" }
      role: !Sub ${RouteRole.Arn}
      dependsOn: [NudgeLambdaFunction]
      timeout: ${self:custom.timeouts.route}
      recursiveLoop: ${self:custom.recursiveLoop, null} # What it has no time for goes back on its own queue.
      events:
        - sqs:
            arn: !GetAtt EventsQueue.Arn
            batchSize: 10 # More would need a batching window, and any window can add 20 s when traffic is light.
            maximumConcurrency: ${self:custom.concurrency.events}
            functionResponseType: ReportBatchItemFailures

    nudge:
      description: Patches one annotation to wake an object's controller, and drains backlogs
      name: ${self:custom.prefix}-nudge
      handler: index.handler
      package: { artifact: "${self:custom.zipFolder}/nudge.zip" }
      role: !Sub ${NudgeRole.Arn}
      timeout: ${self:custom.timeouts.nudge}
      vpc: ${self:custom.vpc, null}
      recursiveLoop: ${self:custom.recursiveLoop, null} # A drain hands nudges to this function, and calls its own successor.
      events:
        - sqs:
            arn: !GetAtt NudgesQueue.Arn
            batchSize: 10
            maximumConcurrency: ${self:custom.concurrency.nudges}
            functionResponseType: ReportBatchItemFailures
        - sqs:
            arn: !GetAtt BulkQueue.Arn
            batchSize: 10
            maximumConcurrency: ${self:custom.concurrency.bulk}
            functionResponseType: ReportBatchItemFailures

    discover:
      description: Keeps the routing table equal to what the clusters hold
      name: ${self:custom.prefix}-discover
      handler: index.handler
      package: { artifact: "${self:custom.zipFolder}/discover.zip" }
      role: !Sub ${DiscoverRole.Arn}
      dependsOn: [NudgeLambdaFunction]
      timeout: ${self:custom.timeouts.discover}
      memorySize: 1024
      vpc: ${self:custom.vpc, null}
      recursiveLoop: ${self:custom.recursiveLoop, null} # It invokes itself for each cluster, and to go on with a long sync.
      maximumRetryAttempts: 0 # The next minute's run is the retry.
      maximumEventAge: 300
      events:
        - schedule: { name: "${self:custom.prefix}-discover", rate: rate(1 minute), input: "{}" }

    admin:
      description: Serves the kubenudge CLI
      name: ${self:custom.prefix}-admin
      handler: index.handler
      package: { artifact: "${self:custom.zipFolder}/admin.zip" }
      role: !Sub ${AdminRole.Arn}
      dependsOn: [NudgeLambdaFunction]
      timeout: ${self:custom.timeouts.admin}
      vpc: ${self:custom.vpc, null}

    reader:
      description: Serves the commands of the kubenudge CLI that only read
      name: ${self:custom.prefix}-reader
      handler: index.handler
      package: { artifact: "${self:custom.zipFolder}/reader.zip" }
      role: !Sub ${ReaderRole.Arn}
      timeout: ${self:custom.timeouts.reader}

  - ${self:custom.optionalFunctions} # Those that the settings call for: infra/optional-functions.yml, and each cloud's webhook.

resources:
  - ${file(${self:custom.packageFolder}/infra/table.yml)}
  - ${kubenudge:queues}
  - ${kubenudge:rules}
  - ${kubenudge:roles}
  - ${kubenudge:monitoring}
  - ${kubenudge:record}
