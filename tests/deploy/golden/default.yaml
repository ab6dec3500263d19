AWSTemplateFormatVersion: 2010-09-09
Description: The AWS CloudFormation template for this Serverless application
Resources:
  ServerlessDeploymentBucket:
    Type: AWS::S3::Bucket
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault:
              SSEAlgorithm: AES256
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
  ServerlessDeploymentBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket:
        Ref: ServerlessDeploymentBucket
      PolicyDocument:
        Statement:
          - Action: s3:*
            Effect: Deny
            Principal: "*"
            Resource:
              - Fn::Join:
                  - ""
                  - - "arn:"
                    - Ref: AWS::Partition
                    - ":s3:::"
                    - Ref: ServerlessDeploymentBucket
                    - /*
              - Fn::Join:
                  - ""
                  - - "arn:"
                    - Ref: AWS::Partition
                    - ":s3:::"
                    - Ref: ServerlessDeploymentBucket
            Condition:
              Bool:
                aws:SecureTransport: false
  RouteLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-prod-route
      RetentionInDays: 30
  NudgeLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-prod-nudge
      RetentionInDays: 30
  DiscoverLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-prod-discover
      RetentionInDays: 30
  AdminLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-prod-admin
      RetentionInDays: 30
  ReaderLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-prod-reader
      RetentionInDays: 30
  RouteLambdaFunction:
    Type: AWS::Lambda::Function
    Properties:
      Code:
        S3Bucket:
          Ref: ServerlessDeploymentBucket
        S3Key: serverless/kubenudge/prod/TIME/route.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-prod-route
      MemorySize: 512
      Timeout: 30
      Architectures:
        - arm64
      Description: Finds the objects that an event concerns, and queues their nudges
      RecursiveLoop: Allow
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-prod
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-prod-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-prod-discover
      Role:
        Fn::Sub: ${RouteRole.Arn}
    DependsOn:
      - RouteLogGroup
      - NudgeLambdaFunction
  NudgeLambdaFunction:
    Type: AWS::Lambda::Function
    Properties:
      Code:
        S3Bucket:
          Ref: ServerlessDeploymentBucket
        S3Key: serverless/kubenudge/prod/TIME/nudge.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-prod-nudge
      MemorySize: 512
      Timeout: 60
      Architectures:
        - arm64
      Description: Patches one annotation to wake an object's controller, and drains backlogs
      RecursiveLoop: Allow
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-prod
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-prod-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-prod-discover
      Role:
        Fn::Sub: ${NudgeRole.Arn}
    DependsOn:
      - NudgeLogGroup
  DiscoverLambdaFunction:
    Type: AWS::Lambda::Function
    Properties:
      Code:
        S3Bucket:
          Ref: ServerlessDeploymentBucket
        S3Key: serverless/kubenudge/prod/TIME/discover.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-prod-discover
      MemorySize: 1024
      Timeout: 300
      Architectures:
        - arm64
      Description: Keeps the routing table equal to what the clusters hold
      RecursiveLoop: Allow
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-prod
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-prod-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-prod-discover
      Role:
        Fn::Sub: ${DiscoverRole.Arn}
    DependsOn:
      - DiscoverLogGroup
      - NudgeLambdaFunction
  DiscoverLambdaEvConf:
    Type: AWS::Lambda::EventInvokeConfig
    Properties:
      FunctionName:
        Ref: DiscoverLambdaFunction
      DestinationConfig: {}
      Qualifier: $LATEST
      MaximumEventAgeInSeconds: 300
      MaximumRetryAttempts: 0
  AdminLambdaFunction:
    Type: AWS::Lambda::Function
    Properties:
      Code:
        S3Bucket:
          Ref: ServerlessDeploymentBucket
        S3Key: serverless/kubenudge/prod/TIME/admin.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-prod-admin
      MemorySize: 512
      Timeout: 120
      Architectures:
        - arm64
      Description: Serves the kubenudge CLI
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-prod
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-prod-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-prod-discover
      Role:
        Fn::Sub: ${AdminRole.Arn}
    DependsOn:
      - AdminLogGroup
      - NudgeLambdaFunction
  ReaderLambdaFunction:
    Type: AWS::Lambda::Function
    Properties:
      Code:
        S3Bucket:
          Ref: ServerlessDeploymentBucket
        S3Key: serverless/kubenudge/prod/TIME/reader.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-prod-reader
      MemorySize: 512
      Timeout: 120
      Architectures:
        - arm64
      Description: Serves the commands of the kubenudge CLI that only read
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-prod
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-prod-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-prod-discover
      Role:
        Fn::Sub: ${ReaderRole.Arn}
    DependsOn:
      - ReaderLogGroup
  DiscoverEventsRuleSchedule1:
    Type: AWS::Events::Rule
    Properties:
      ScheduleExpression: rate(1 minute)
      State: ENABLED
      Name: kubenudge-prod-discover
      Targets:
        - Input: "{}"
          Arn:
            Fn::GetAtt:
              - DiscoverLambdaFunction
              - Arn
          Id: discoverSchedule
  DiscoverLambdaPermissionEventsRuleSchedule1:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName:
        Fn::GetAtt:
          - DiscoverLambdaFunction
          - Arn
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn:
        Fn::GetAtt:
          - DiscoverEventsRuleSchedule1
          - Arn
  RouteEventSourceMappingSQSEventsQueue:
    Type: AWS::Lambda::EventSourceMapping
    DependsOn: []
    Properties:
      BatchSize: 10
      EventSourceArn:
        Fn::GetAtt:
          - EventsQueue
          - Arn
      FunctionName:
        Fn::GetAtt:
          - RouteLambdaFunction
          - Arn
      Enabled: true
      FunctionResponseTypes:
        - ReportBatchItemFailures
      ScalingConfig:
        MaximumConcurrency: 20
  NudgeEventSourceMappingSQSNudgesQueue:
    Type: AWS::Lambda::EventSourceMapping
    DependsOn: []
    Properties:
      BatchSize: 10
      EventSourceArn:
        Fn::GetAtt:
          - NudgesQueue
          - Arn
      FunctionName:
        Fn::GetAtt:
          - NudgeLambdaFunction
          - Arn
      Enabled: true
      FunctionResponseTypes:
        - ReportBatchItemFailures
      ScalingConfig:
        MaximumConcurrency: 20
  NudgeEventSourceMappingSQSBulkQueue:
    Type: AWS::Lambda::EventSourceMapping
    DependsOn: []
    Properties:
      BatchSize: 10
      EventSourceArn:
        Fn::GetAtt:
          - BulkQueue
          - Arn
      FunctionName:
        Fn::GetAtt:
          - NudgeLambdaFunction
          - Arn
      Enabled: true
      FunctionResponseTypes:
        - ReportBatchItemFailures
      ScalingConfig:
        MaximumConcurrency: 100
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - AttributeName: pk
          AttributeType: S
        - AttributeName: sk
          AttributeType: S
      KeySchema:
        - AttributeName: pk
          KeyType: HASH
        - AttributeName: sk
          KeyType: RANGE
      TimeToLiveSpecification:
        AttributeName: ttl
        Enabled: true
      PointInTimeRecoverySpecification:
        PointInTimeRecoveryEnabled: true
      SSESpecification:
        SSEEnabled: false
  EventsQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-prod-events
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      VisibilityTimeout: 180
      RedrivePolicy:
        deadLetterTargetArn:
          Fn::GetAtt:
            - EventsDeadQueue
            - Arn
        maxReceiveCount: 10
  NudgesQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-prod-nudges
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      VisibilityTimeout: 360
      RedrivePolicy:
        deadLetterTargetArn:
          Fn::GetAtt:
            - NudgesDeadQueue
            - Arn
        maxReceiveCount: 10
  NudgesQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: NudgesQueue
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - NudgesQueue
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  BulkQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-prod-bulk
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      VisibilityTimeout: 360
      RedrivePolicy:
        deadLetterTargetArn:
          Fn::GetAtt:
            - NudgesDeadQueue
            - Arn
        maxReceiveCount: 10
  BulkQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: BulkQueue
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - BulkQueue
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  EventsDeadQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-prod-events-dead
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
  EventsDeadQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: EventsDeadQueue
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - EventsDeadQueue
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  NudgesDeadQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-prod-nudges-dead
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
  NudgesDeadQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: NudgesDeadQueue
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - NudgesDeadQueue
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  RulesDeadQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-prod-rules-dead
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      Tags:
        - Key: kubenudge-canary
          Value: "true"
        - Key: kubenudge-canary-calls-1
          Value: fac5190f056c/calls=3/notices=2
        - Key: kubenudge-canary-calls-2
          Value: fac5190f056c/calls=3/notices=2
        - Key: kubenudge-canary-calls-3
          Value: fac5190f056c/calls=3/notices=2
        - Key: kubenudge-canary-notices-1
          Value: fac5190f056c/calls=3/notices=2
        - Key: kubenudge-canary-notices-2
          Value: fac5190f056c/calls=3/notices=2
  Bus:
    Type: AWS::Events::EventBus
    Properties:
      Name: kubenudge-prod
  CanaryRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-prod-${AWS::Region}-canary
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: scheduler.amazonaws.com
            Action:
              - sts:AssumeRole
            Condition:
              ArnEquals:
                aws:SourceArn:
                  - Fn::Sub: arn:${AWS::Partition}:scheduler:${AWS::Region}:${AWS::AccountId}:schedule-group/default
      Policies:
        - PolicyName: canary
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: Tag
                Effect: Allow
                Action:
                  - sqs:TagQueue
                Resource:
                  - Fn::GetAtt:
                      - RulesDeadQueue
                      - Arn
  Calls1Canary:
    Type: AWS::Scheduler::Schedule
    DependsOn:
      - Calls1Rule
    Properties:
      Name: kubenudge-prod-canary-calls-1
      Description: Shows that API calls in this account and region reach kubenudge through one rule
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow:
        Mode: OFF
      Target:
        Arn:
          Fn::Sub: arn:${AWS::Partition}:scheduler:::aws-sdk:sqs:tagQueue
        RoleArn:
          Fn::GetAtt:
            - CanaryRole
            - Arn
        Input:
          Fn::Sub: '{"QueueUrl":"${RulesDeadQueue}","Tags":{"kubenudge-canary":"true","kubenudge-canary-calls-1":"fac5190f056c/calls=3/notices=2"}}'
        RetryPolicy:
          MaximumRetryAttempts: 2
          MaximumEventAgeInSeconds: 120
  Calls2Canary:
    Type: AWS::Scheduler::Schedule
    DependsOn:
      - Calls2Rule
    Properties:
      Name: kubenudge-prod-canary-calls-2
      Description: Shows that API calls in this account and region reach kubenudge through one rule
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow:
        Mode: OFF
      Target:
        Arn:
          Fn::Sub: arn:${AWS::Partition}:scheduler:::aws-sdk:sqs:tagQueue
        RoleArn:
          Fn::GetAtt:
            - CanaryRole
            - Arn
        Input:
          Fn::Sub: '{"QueueUrl":"${RulesDeadQueue}","Tags":{"kubenudge-canary":"true","kubenudge-canary-calls-2":"fac5190f056c/calls=3/notices=2"}}'
        RetryPolicy:
          MaximumRetryAttempts: 2
          MaximumEventAgeInSeconds: 120
  Calls3Canary:
    Type: AWS::Scheduler::Schedule
    DependsOn:
      - Calls3Rule
    Properties:
      Name: kubenudge-prod-canary-calls-3
      Description: Shows that API calls in this account and region reach kubenudge through one rule
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow:
        Mode: OFF
      Target:
        Arn:
          Fn::Sub: arn:${AWS::Partition}:scheduler:::aws-sdk:sqs:tagQueue
        RoleArn:
          Fn::GetAtt:
            - CanaryRole
            - Arn
        Input:
          Fn::Sub: '{"QueueUrl":"${RulesDeadQueue}","Tags":{"kubenudge-canary":"true","kubenudge-canary-calls-3":"fac5190f056c/calls=3/notices=2"}}'
        RetryPolicy:
          MaximumRetryAttempts: 2
          MaximumEventAgeInSeconds: 120
  Notices1Canary:
    Type: AWS::Scheduler::Schedule
    DependsOn:
      - Notices1Rule
    Properties:
      Name: kubenudge-prod-canary-notices-1
      Description: Shows that API calls in this account and region reach kubenudge through one rule
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow:
        Mode: OFF
      Target:
        Arn:
          Fn::Sub: arn:${AWS::Partition}:scheduler:::aws-sdk:sqs:tagQueue
        RoleArn:
          Fn::GetAtt:
            - CanaryRole
            - Arn
        Input:
          Fn::Sub: '{"QueueUrl":"${RulesDeadQueue}","Tags":{"kubenudge-canary":"true","kubenudge-canary-notices-1":"fac5190f056c/calls=3/notices=2"}}'
        RetryPolicy:
          MaximumRetryAttempts: 2
          MaximumEventAgeInSeconds: 120
  Notices2Canary:
    Type: AWS::Scheduler::Schedule
    DependsOn:
      - Notices2Rule
    Properties:
      Name: kubenudge-prod-canary-notices-2
      Description: Shows that API calls in this account and region reach kubenudge through one rule
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow:
        Mode: OFF
      Target:
        Arn:
          Fn::Sub: arn:${AWS::Partition}:scheduler:::aws-sdk:sqs:tagQueue
        RoleArn:
          Fn::GetAtt:
            - CanaryRole
            - Arn
        Input:
          Fn::Sub: '{"QueueUrl":"${RulesDeadQueue}","Tags":{"kubenudge-canary":"true","kubenudge-canary-notices-2":"fac5190f056c/calls=3/notices=2"}}'
        RetryPolicy:
          MaximumRetryAttempts: 2
          MaximumEventAgeInSeconds: 120
  EventsQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: EventsQueue
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: events.amazonaws.com
            Action:
              - sqs:SendMessage
            Resource:
              - Fn::GetAtt:
                  - EventsQueue
                  - Arn
            Condition:
              ArnEquals:
                aws:SourceArn:
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-2
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-3
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-notices-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-notices-2
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-heartbeat
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod/*
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - EventsQueue
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  RulesDeadQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: RulesDeadQueue
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: events.amazonaws.com
            Action:
              - sqs:SendMessage
            Resource:
              - Fn::GetAtt:
                  - RulesDeadQueue
                  - Arn
            Condition:
              ArnEquals:
                aws:SourceArn:
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-2
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-3
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-notices-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-notices-2
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-heartbeat
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod/*
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - RulesDeadQueue
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  Calls1Rule:
    Type: AWS::Events::Rule
    DependsOn:
      - EventsQueuePolicy
      - RulesDeadQueuePolicy
    Properties:
      Name: kubenudge-prod-calls-1
      Description: Successful write calls, as CloudTrail reports them
      State: ENABLED
      EventPattern: ...
      Targets:
        - Id: events
          Arn:
            Fn::GetAtt:
              - EventsQueue
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - RulesDeadQueue
                - Arn
  Calls2Rule:
    Type: AWS::Events::Rule
    DependsOn:
      - EventsQueuePolicy
      - RulesDeadQueuePolicy
    Properties:
      Name: kubenudge-prod-calls-2
      Description: Successful write calls, as CloudTrail reports them
      State: ENABLED
      EventPattern: ...
      Targets:
        - Id: events
          Arn:
            Fn::GetAtt:
              - EventsQueue
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - RulesDeadQueue
                - Arn
  Calls3Rule:
    Type: AWS::Events::Rule
    DependsOn:
      - EventsQueuePolicy
      - RulesDeadQueuePolicy
    Properties:
      Name: kubenudge-prod-calls-3
      Description: Successful write calls, as CloudTrail reports them
      State: ENABLED
      EventPattern: ...
      Targets:
        - Id: events
          Arn:
            Fn::GetAtt:
              - EventsQueue
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - RulesDeadQueue
                - Arn
  Notices1Rule:
    Type: AWS::Events::Rule
    DependsOn:
      - EventsQueuePolicy
      - RulesDeadQueuePolicy
    Properties:
      Name: kubenudge-prod-notices-1
      Description: Changes that services report themselves
      State: ENABLED
      EventPattern: ...
      Targets:
        - Id: events
          Arn:
            Fn::GetAtt:
              - EventsQueue
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - RulesDeadQueue
                - Arn
  Notices2Rule:
    Type: AWS::Events::Rule
    DependsOn:
      - EventsQueuePolicy
      - RulesDeadQueuePolicy
    Properties:
      Name: kubenudge-prod-notices-2
      Description: Changes that services report themselves
      State: ENABLED
      EventPattern: ...
      Targets:
        - Id: events
          Arn:
            Fn::GetAtt:
              - EventsQueue
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - RulesDeadQueue
                - Arn
  HeartbeatRule:
    Type: AWS::Events::Rule
    DependsOn:
      - EventsQueuePolicy
      - RulesDeadQueuePolicy
    Properties:
      Name: kubenudge-prod-heartbeat
      Description: Shows that this account and region can reach kubenudge
      State: ENABLED
      ScheduleExpression: rate(5 minutes)
      Targets:
        - Id: events
          Arn:
            Fn::GetAtt:
              - EventsQueue
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - RulesDeadQueue
                - Arn
  ForwardedRule:
    Type: AWS::Events::Rule
    DependsOn:
      - EventsQueuePolicy
      - RulesDeadQueuePolicy
    Properties:
      Name: kubenudge-prod-forwarded
      Description: What other accounts and regions forward
      State: ENABLED
      EventPattern: ...
      EventBusName:
        Fn::GetAtt:
          - Bus
          - Name
      Targets:
        - Id: events
          Arn:
            Fn::GetAtt:
              - EventsQueue
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - RulesDeadQueue
                - Arn
  OwnAccountBusPolicy:
    Type: AWS::Events::EventBusPolicy
    Properties:
      EventBusName:
        Fn::GetAtt:
          - Bus
          - Name
      StatementId: kubenudge-prod-own-account
      Statement:
        Effect: Allow
        Action: events:PutEvents
        Resource:
          Fn::GetAtt:
            - Bus
            - Arn
        Principal:
          AWS:
            - Fn::Sub: arn:${AWS::Partition}:iam::${AWS::AccountId}:root
  RouteRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-prod-${AWS::Region}-route
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      Policies:
        - PolicyName: route
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: Log
                Effect: Allow
                Action:
                  - logs:CreateLogStream
                  - logs:PutLogEvents
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-prod-route:*
              - Sid: Consume
                Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:GetQueueAttributes
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-events
              - Sid: Send
                Effect: Allow
                Action:
                  - sqs:SendMessage
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-bulk
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-events
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-events-dead
              - Sid: ReadTable
                Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource:
                  - Fn::GetAtt:
                      - Table
                      - Arn
              - Sid: WriteTable
                Effect: Allow
                Action:
                  - dynamodb:PutItem
                  - dynamodb:BatchWriteItem
                Resource:
                  - Fn::GetAtt:
                      - Table
                      - Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys:
                      - target#*
                      - backlog#*
                      - heartbeats
                      - signals
                      - sweep-requests
                      - journal#*
                      - outbox
                      - receipt#*
                      - strays
                      - unannounced#*
  NudgeRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-prod-${AWS::Region}-nudge
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      Policies:
        - PolicyName: nudge
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: Log
                Effect: Allow
                Action:
                  - logs:CreateLogStream
                  - logs:PutLogEvents
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-prod-nudge:*
              - Sid: Consume
                Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:GetQueueAttributes
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-bulk
              - Sid: Send
                Effect: Allow
                Action:
                  - sqs:SendMessage
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-bulk
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-nudges-dead
              - Sid: ReadTable
                Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource:
                  - Fn::GetAtt:
                      - Table
                      - Arn
              - Sid: WriteTable
                Effect: Allow
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                  - dynamodb:BatchWriteItem
                Resource:
                  - Fn::GetAtt:
                      - Table
                      - Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys:
                      - target#*
                      - backlog#*
                      - budget#*
                      - drains
                      - trouble#*
                      - answers#*
                      - meter#*
              - Sid: DescribeClusters
                Effect: Allow
                Action:
                  - eks:DescribeCluster
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:eks:*:${AWS::AccountId}:cluster/*
              - Sid: AssumeClusterRoles
                Effect: Allow
                Action:
                  - sts:AssumeRole
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:iam::*:role/kubenudge-cluster-*
              - Sid: ReadClusterSecrets
                Effect: Allow
                Action:
                  - secretsmanager:GetSecretValue
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:kubenudge/prod/*
              - Sid: LeaveVpc
                Effect: Allow
                Action:
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                Resource:
                  - "*"
              - Sid: NotFromCode
                Effect: Deny
                Action:
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                Resource:
                  - "*"
                Condition:
                  ArnEquals:
                    lambda:SourceFunctionArn:
                      Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-prod-nudge
  DiscoverRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-prod-${AWS::Region}-discover
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      Policies:
        - PolicyName: discover
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: Log
                Effect: Allow
                Action:
                  - logs:CreateLogStream
                  - logs:PutLogEvents
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-prod-discover:*
              - Sid: Send
                Effect: Allow
                Action:
                  - sqs:SendMessage
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-events
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-bulk
              - Sid: ReadTable
                Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource:
                  - Fn::GetAtt:
                      - Table
                      - Arn
              - Sid: WriteTable
                Effect: Allow
                Action:
                  - dynamodb:PutItem
                  - dynamodb:DeleteItem
                  - dynamodb:BatchWriteItem
                Resource:
                  - Fn::GetAtt:
                      - Table
                      - Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys:
                      - key#*
                      - kind#*/*
                      - seen#*/*
                      - sync#*
                      - target#*
                      - backlog#*
                      - backlogs
                      - parked#*
                      - hub
                      - history
                      - sweep-requests
                      - sweeps
                      - journal#*
                      - outbox
                      - tallies
                      - meter#*
                      - daily
                      - unannounced#*
              - Sid: Invoke
                Effect: Allow
                Action:
                  - lambda:InvokeFunction
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-prod-discover
              - Sid: DescribeClusters
                Effect: Allow
                Action:
                  - eks:DescribeCluster
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:eks:*:${AWS::AccountId}:cluster/*
              - Sid: AssumeClusterRoles
                Effect: Allow
                Action:
                  - sts:AssumeRole
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:iam::*:role/kubenudge-cluster-*
              - Sid: ReadClusterSecrets
                Effect: Allow
                Action:
                  - secretsmanager:GetSecretValue
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:kubenudge/prod/*
              - Sid: ReadHistory
                Effect: Allow
                Action:
                  - cloudtrail:LookupEvents
                Resource:
                  - "*"
              - Sid: AssumeHistoryRoles
                Effect: Allow
                Action:
                  - sts:AssumeRole
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:iam::*:role/kubenudge-prod-history-*
              - Sid: LeaveVpc
                Effect: Allow
                Action:
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                Resource:
                  - "*"
              - Sid: NotFromCode
                Effect: Deny
                Action:
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                Resource:
                  - "*"
                Condition:
                  ArnEquals:
                    lambda:SourceFunctionArn:
                      Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-prod-discover
  AdminRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-prod-${AWS::Region}-admin
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      Policies:
        - PolicyName: admin
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: Log
                Effect: Allow
                Action:
                  - logs:CreateLogStream
                  - logs:PutLogEvents
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-prod-admin:*
              - Sid: Send
                Effect: Allow
                Action:
                  - sqs:SendMessage
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-events
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-bulk
              - Sid: ReadTable
                Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource:
                  - Fn::GetAtt:
                      - Table
                      - Arn
              - Sid: WriteTable
                Effect: Allow
                Action:
                  - dynamodb:PutItem
                  - dynamodb:DeleteItem
                  - dynamodb:BatchWriteItem
                Resource:
                  - Fn::GetAtt:
                      - Table
                      - Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys:
                      - control
                      - key#*
                      - manual#*
                      - kind#*/*
                      - sync#*
                      - target#*
                      - backlog#*
                      - parked#*
                      - answers#*
                      - sweeps
              - Sid: Invoke
                Effect: Allow
                Action:
                  - lambda:InvokeFunction
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-prod-discover
                  - Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-prod-nudge
              - Sid: DescribeClusters
                Effect: Allow
                Action:
                  - eks:DescribeCluster
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:eks:*:${AWS::AccountId}:cluster/*
              - Sid: AssumeClusterRoles
                Effect: Allow
                Action:
                  - sts:AssumeRole
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:iam::*:role/kubenudge-cluster-*
              - Sid: ReadClusterSecrets
                Effect: Allow
                Action:
                  - secretsmanager:GetSecretValue
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:kubenudge/prod/*
              - Sid: MeasureQueues
                Effect: Allow
                Action:
                  - sqs:GetQueueAttributes
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-events
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-bulk
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-events-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-nudges-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-rules-dead
              - Sid: CheckConcurrency
                Effect: Allow
                Action:
                  - lambda:GetAccountSettings
                Resource:
                  - "*"
              - Sid: FindTrailsAndRules
                Effect: Allow
                Action:
                  - cloudtrail:DescribeTrails
                  - events:ListRules
                Resource:
                  - "*"
              - Sid: CheckTrails
                Effect: Allow
                Action:
                  - cloudtrail:GetTrailStatus
                  - cloudtrail:GetEventSelectors
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:cloudtrail:*:*:trail/*
              - Sid: CheckRules
                Effect: Allow
                Action:
                  - events:ListTargetsByRule
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-*
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod/*
              - Sid: Redrive
                Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:ChangeMessageVisibility
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-events-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-nudges-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-rules-dead
              - Sid: LeaveVpc
                Effect: Allow
                Action:
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                Resource:
                  - "*"
              - Sid: NotFromCode
                Effect: Deny
                Action:
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                Resource:
                  - "*"
                Condition:
                  ArnEquals:
                    lambda:SourceFunctionArn:
                      Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-prod-admin
  ReaderRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-prod-${AWS::Region}-reader
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      Policies:
        - PolicyName: reader
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: Log
                Effect: Allow
                Action:
                  - logs:CreateLogStream
                  - logs:PutLogEvents
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-prod-reader:*
              - Sid: ReadTable
                Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource:
                  - Fn::GetAtt:
                      - Table
                      - Arn
              - Sid: MeasureQueues
                Effect: Allow
                Action:
                  - sqs:GetQueueAttributes
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-events
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-bulk
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-events-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-nudges-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-prod-rules-dead
              - Sid: CheckConcurrency
                Effect: Allow
                Action:
                  - lambda:GetAccountSettings
                Resource:
                  - "*"
              - Sid: FindTrailsAndRules
                Effect: Allow
                Action:
                  - cloudtrail:DescribeTrails
                  - events:ListRules
                Resource:
                  - "*"
              - Sid: CheckTrails
                Effect: Allow
                Action:
                  - cloudtrail:GetTrailStatus
                  - cloudtrail:GetEventSelectors
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:cloudtrail:*:*:trail/*
              - Sid: CheckRules
                Effect: Allow
                Action:
                  - events:ListTargetsByRule
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-*
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod/*
  ReadOnlyPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      ManagedPolicyName:
        Fn::Sub: kubenudge-prod-${AWS::Region}-read-only
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Sid: Read
            Effect: Allow
            Action:
              - lambda:InvokeFunction
            Resource:
              - Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-prod-reader
  SilenceAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-silence
      AlarmDescription: Routes depend on a feed that has stopped, so their changes are not arriving. The value is how many. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#silence
      Namespace: kubenudge
      MetricName: feeds.silent-routes
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: breaching
  UnprovenFeedsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-unproven-feeds
      AlarmDescription: Routes depend on a feed whose trail or rules no canary has proven. The value is how many. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#unproven-feeds
      Namespace: kubenudge
      MetricName: feeds.unproven-routes
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 6
      EvaluationPeriods: 6
      TreatMissingData: notBreaching
  UnheardFeedsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-unheard-feeds
      AlarmDescription: Routes depend on an account and region that has never been heard. The value is how many. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#unheard-feeds
      Namespace: kubenudge
      MetricName: feeds.unheard-routes
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 6
      EvaluationPeriods: 6
      TreatMissingData: notBreaching
  PausedLongPollsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-paused-long-polls
      AlarmDescription: A pause covers objects that have a long poll, so their changes can wait for hours. Run `kubenudge status --stage prod --region eu-west-1`, and see docs/operating.md#paused-long-polls
      Namespace: kubenudge
      MetricName: polls.paused
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 3
      EvaluationPeriods: 3
      TreatMissingData: notBreaching
  MissingGuardAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-missing-guard
      AlarmDescription: A cluster's guard has not checked in within the hour, so the cluster gets no long polls. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#missing-guard
      Namespace: kubenudge
      MetricName: guard.missing
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 3
      EvaluationPeriods: 3
      TreatMissingData: notBreaching
  StuckSweepAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-stuck-sweep
      AlarmDescription: A sweep or a round of standing in keeps failing, so lost events are not being made up for. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#stuck-sweep
      Namespace: kubenudge
      MetricName: sweep.age
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1200
      DatapointsToAlarm: 1
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
  EventsStalledAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-events-stalled
      AlarmDescription: Events are waiting to be routed. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#stalled
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions:
        - Name: QueueName
          Value: kubenudge-prod-events
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 300
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
  NudgesStalledAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-nudges-stalled
      AlarmDescription: Nudges are not being taken from their queue. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#stalled
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions:
        - Name: QueueName
          Value: kubenudge-prod-nudges
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1500
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
  BulkStalledAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-bulk-stalled
      AlarmDescription: Nudges are not being taken from their queue. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#stalled
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions:
        - Name: QueueName
          Value: kubenudge-prod-bulk
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1500
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
  LongBacklogAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-long-backlog
      AlarmDescription: Nudges are waiting for a budget, and the last of them is over three hours away. Run `kubenudge status --stage prod --region eu-west-1`, and see docs/operating.md#long-backlog
      Namespace: kubenudge
      MetricName: backlog.remaining
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 10800
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
  OverdueNudgesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-overdue-nudges
      AlarmDescription: A nudge is more than ten minutes late. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#overdue-nudges
      Namespace: kubenudge
      MetricName: nudge.overdue
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 600
      DatapointsToAlarm: 1
      EvaluationPeriods: 4
      TreatMissingData: notBreaching
  StaleDiscoveryAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-stale-discovery
      AlarmDescription: A cluster has not completed a sync for 15 minutes, so its new objects have no routes. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#stale-discovery
      Namespace: kubenudge
      MetricName: discovery.age
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 900
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: breaching
  FailingKindsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-failing-kinds
      AlarmDescription: A kind cannot be listed, so its new objects have no routes. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#failing-kinds
      Namespace: kubenudge
      MetricName: discovery.failing-kinds
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 6
      EvaluationPeriods: 6
      TreatMissingData: notBreaching
  UnreachableClusterAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-unreachable-cluster
      AlarmDescription: Calls to a cluster keep failing. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#unreachable-cluster
      Namespace: kubenudge
      MetricName: cluster.unreachable
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 3
      EvaluationPeriods: 3
      TreatMissingData: notBreaching
  UnannouncedCorrectionsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-unannounced-corrections
      AlarmDescription: A controller found or corrected drift that no event announced, so a long poll would have hidden it. Run `kubenudge report --since 24h --stage prod --region eu-west-1`, and see docs/operating.md#unannounced-corrections
      Namespace: kubenudge
      MetricName: correction.unannounced
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 1
      EvaluationPeriods: 12
      TreatMissingData: notBreaching
  NeverConvergingAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-never-converging
      AlarmDescription: A controller keeps writing to one resource, as it does for a field that always differs. Run `kubenudge report --since 1h --stage prod --region eu-west-1`, and see docs/operating.md#never-converging
      Namespace: kubenudge
      MetricName: target.never-converges
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 1
      EvaluationPeriods: 12
      TreatMissingData: notBreaching
  TallyingLagsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-tallying-lags
      AlarmDescription: The journal is not being tallied, so corrections that no event announced go unnoticed. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#tallying-lags
      Namespace: kubenudge
      MetricName: journal.lag
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1800
      DatapointsToAlarm: 3
      EvaluationPeriods: 3
      TreatMissingData: breaching
  LoopingTargetsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-looping-targets
      AlarmDescription: A resource keeps changing, and is being nudged at the longest gap. Run `kubenudge changes --since 1h --stage prod --region eu-west-1`, and see docs/operating.md#looping-targets
      Namespace: kubenudge
      MetricName: target.looping
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 4
      EvaluationPeriods: 12
      TreatMissingData: notBreaching
  FailingMessagesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-failing-messages
      AlarmDescription: A function keeps leaving messages to be delivered again. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#failing-functions
      Namespace: kubenudge
      MetricName: message.failed
      Dimensions:
        - Name: service
          Value: kubenudge-prod
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 2
      EvaluationPeriods: 3
      TreatMissingData: notBreaching
  FunctionErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-function-errors
      AlarmDescription: A function keeps crashing or timing out. The dashboard shows which. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#failing-functions
      Metrics:
        - Id: m0
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Errors
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-prod-route
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: m1
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Errors
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-prod-nudge
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: m2
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Errors
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-prod-discover
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: highest
          Expression: MAX(METRICS())
          ReturnData: true
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 2
      EvaluationPeriods: 3
      TreatMissingData: notBreaching
  FunctionThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-function-throttles
      AlarmDescription: Lambda keeps throttling a function. The dashboard shows which. Run `kubenudge doctor --stage prod --region eu-west-1`, and see docs/operating.md#failing-functions
      Metrics:
        - Id: m0
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Throttles
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-prod-route
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: m1
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Throttles
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-prod-nudge
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: m2
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Throttles
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-prod-discover
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: highest
          Expression: MAX(METRICS())
          ReturnData: true
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 2
      EvaluationPeriods: 3
      TreatMissingData: notBreaching
  EventsDeadAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-events-dead
      AlarmDescription: The queue events-dead holds work that was given up on. Run `kubenudge redrive --dry-run --stage prod --region eu-west-1`, and see docs/operating.md#dead-letters
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - Name: QueueName
          Value: kubenudge-prod-events-dead
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
  NudgesDeadAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-nudges-dead
      AlarmDescription: The queue nudges-dead holds work that was given up on. Run `kubenudge redrive --dry-run --stage prod --region eu-west-1`, and see docs/operating.md#dead-letters
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - Name: QueueName
          Value: kubenudge-prod-nudges-dead
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
  RulesDeadAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-prod-rules-dead
      AlarmDescription: The queue rules-dead holds work that was given up on. Run `kubenudge redrive --dry-run --stage prod --region eu-west-1`, and see docs/operating.md#dead-letters
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - Name: QueueName
          Value: kubenudge-prod-rules-dead
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName:
        Fn::Sub: kubenudge-prod-${AWS::Region}
      DashboardBody: ...
Outputs:
  ServerlessDeploymentBucketName:
    Value:
      Ref: ServerlessDeploymentBucket
    Export:
      Name: sls-kubenudge-prod-ServerlessDeploymentBucketName
  TableName:
    Description: The routing table, which stays when the stack is deleted
    Value:
      Ref: Table
  BusArn:
    Description: Where other accounts and regions forward their events
    Value:
      Fn::GetAtt:
        - Bus
        - Arn
Metadata:
  kubenudge:
    format: 1
    version: 0.3.0
    settingsFile: false
    settings: "{}"
