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
      LogGroupName: /aws/lambda/kubenudge-platform-engine-8e1f9c-route
      RetentionInDays: 90
      KmsKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
  NudgeLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-platform-engine-8e1f9c-nudge
      RetentionInDays: 90
      KmsKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
  DiscoverLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-platform-engine-8e1f9c-discover
      RetentionInDays: 90
      KmsKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
  AdminLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-platform-engine-8e1f9c-admin
      RetentionInDays: 90
      KmsKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
  ReaderLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-platform-engine-8e1f9c-reader
      RetentionInDays: 90
      KmsKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
  ReportLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-platform-engine-8e1f9c-report
      RetentionInDays: 90
      KmsKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
  AzureLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-platform-engine-8e1f9c-azure
      RetentionInDays: 90
      KmsKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
  GoogleLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/lambda/kubenudge-platform-engine-8e1f9c-google
      RetentionInDays: 90
      KmsKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
  RouteLambdaFunction:
    Type: AWS::Lambda::Function
    Properties:
      Code:
        S3Bucket:
          Ref: ServerlessDeploymentBucket
        S3Key: serverless/kubenudge/platform-engineering-production-europe-west-blue-second-attempt/TIME/route.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-platform-engine-8e1f9c-route
      MemorySize: 512
      Timeout: 30
      Architectures:
        - arm64
      Description: Finds the objects that an event concerns, and queues their nudges
      RecursiveLoop: Allow
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-platform-engine-8e1f9c-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-platform-engine-8e1f9c-discover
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
        S3Key: serverless/kubenudge/platform-engineering-production-europe-west-blue-second-attempt/TIME/nudge.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-platform-engine-8e1f9c-nudge
      MemorySize: 512
      Timeout: 60
      Architectures:
        - arm64
      Description: Patches one annotation to wake an object's controller, and drains backlogs
      RecursiveLoop: Allow
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-platform-engine-8e1f9c-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-platform-engine-8e1f9c-discover
      Role:
        Fn::Sub: ${NudgeRole.Arn}
      VpcConfig:
        SecurityGroupIds:
          - sg-0123456789abcdef0
        SubnetIds:
          - subnet-0123456789abcdef0
    DependsOn:
      - NudgeLogGroup
  DiscoverLambdaFunction:
    Type: AWS::Lambda::Function
    Properties:
      Code:
        S3Bucket:
          Ref: ServerlessDeploymentBucket
        S3Key: serverless/kubenudge/platform-engineering-production-europe-west-blue-second-attempt/TIME/discover.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-platform-engine-8e1f9c-discover
      MemorySize: 1024
      Timeout: 300
      Architectures:
        - arm64
      Description: Keeps the routing table equal to what the clusters hold
      RecursiveLoop: Allow
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-platform-engine-8e1f9c-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-platform-engine-8e1f9c-discover
      Role:
        Fn::Sub: ${DiscoverRole.Arn}
      VpcConfig:
        SecurityGroupIds:
          - sg-0123456789abcdef0
        SubnetIds:
          - subnet-0123456789abcdef0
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
        S3Key: serverless/kubenudge/platform-engineering-production-europe-west-blue-second-attempt/TIME/admin.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-platform-engine-8e1f9c-admin
      MemorySize: 512
      Timeout: 120
      Architectures:
        - arm64
      Description: Serves the kubenudge CLI
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-platform-engine-8e1f9c-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-platform-engine-8e1f9c-discover
      Role:
        Fn::Sub: ${AdminRole.Arn}
      VpcConfig:
        SecurityGroupIds:
          - sg-0123456789abcdef0
        SubnetIds:
          - subnet-0123456789abcdef0
    DependsOn:
      - AdminLogGroup
      - NudgeLambdaFunction
  ReaderLambdaFunction:
    Type: AWS::Lambda::Function
    Properties:
      Code:
        S3Bucket:
          Ref: ServerlessDeploymentBucket
        S3Key: serverless/kubenudge/platform-engineering-production-europe-west-blue-second-attempt/TIME/reader.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-platform-engine-8e1f9c-reader
      MemorySize: 512
      Timeout: 120
      Architectures:
        - arm64
      Description: Serves the commands of the kubenudge CLI that only read
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-platform-engine-8e1f9c-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-platform-engine-8e1f9c-discover
      Role:
        Fn::Sub: ${ReaderRole.Arn}
    DependsOn:
      - ReaderLogGroup
  ReportLambdaFunction:
    Type: AWS::Lambda::Function
    Properties:
      Code:
        S3Bucket:
          Ref: ServerlessDeploymentBucket
        S3Key: serverless/kubenudge/platform-engineering-production-europe-west-blue-second-attempt/TIME/report.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-platform-engine-8e1f9c-report
      MemorySize: 1024
      Timeout: 60
      Architectures:
        - arm64
      Description: Applies what the workers report from their clusters
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-platform-engine-8e1f9c-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-platform-engine-8e1f9c-discover
      Role:
        Fn::Sub: ${ReportRole.Arn}
    DependsOn:
      - ReportLogGroup
      - NudgeLambdaFunction
  AzureLambdaFunction:
    Type: AWS::Lambda::Function
    Properties:
      Code:
        S3Bucket:
          Ref: ServerlessDeploymentBucket
        S3Key: serverless/kubenudge/platform-engineering-production-europe-west-blue-second-attempt/TIME/azure.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-platform-engine-8e1f9c-azure
      MemorySize: 512
      Timeout: 25
      Architectures:
        - arm64
      Description: Puts Azure Event Grid's events on the events queue
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-platform-engine-8e1f9c-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-platform-engine-8e1f9c-discover
      Role:
        Fn::Sub: ${AzureRole.Arn}
    DependsOn:
      - AzureLogGroup
  AzureLambdaFunctionUrl:
    Type: AWS::Lambda::Url
    Properties:
      AuthType: NONE
      TargetFunctionArn:
        Fn::GetAtt:
          - AzureLambdaFunction
          - Arn
  AzureLambdaPermissionFnUrl:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName:
        Fn::GetAtt:
          - AzureLambdaFunction
          - Arn
      Action: lambda:InvokeFunctionUrl
      Principal: "*"
      FunctionUrlAuthType: NONE
  AzureLambdaPermissionFn:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName:
        Fn::GetAtt:
          - AzureLambdaFunction
          - Arn
      Action: lambda:InvokeFunction
      Principal: "*"
      InvokedViaFunctionUrl: true
  GoogleLambdaFunction:
    Type: AWS::Lambda::Function
    Properties:
      Code:
        S3Bucket:
          Ref: ServerlessDeploymentBucket
        S3Key: serverless/kubenudge/platform-engineering-production-europe-west-blue-second-attempt/TIME/google.zip
      Handler: index.handler
      Runtime: nodejs24.x
      FunctionName: kubenudge-platform-engine-8e1f9c-google
      MemorySize: 512
      Timeout: 25
      Architectures:
        - arm64
      Description: Puts the entries of Google Cloud's audit logs on the events queue
      Environment:
        Variables:
          KUBENUDGE_STACK: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
          KUBENUDGE_TABLE:
            Ref: Table
          KUBENUDGE_QUEUE_PREFIX:
            Fn::Sub: https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/kubenudge-platform-engine-8e1f9c-
          KUBENUDGE_DISCOVER_FUNCTION: kubenudge-platform-engine-8e1f9c-discover
      Role:
        Fn::Sub: ${GoogleRole.Arn}
    DependsOn:
      - GoogleLogGroup
  GoogleLambdaFunctionUrl:
    Type: AWS::Lambda::Url
    Properties:
      AuthType: NONE
      TargetFunctionArn:
        Fn::GetAtt:
          - GoogleLambdaFunction
          - Arn
  GoogleLambdaPermissionFnUrl:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName:
        Fn::GetAtt:
          - GoogleLambdaFunction
          - Arn
      Action: lambda:InvokeFunctionUrl
      Principal: "*"
      FunctionUrlAuthType: NONE
  GoogleLambdaPermissionFn:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName:
        Fn::GetAtt:
          - GoogleLambdaFunction
          - Arn
      Action: lambda:InvokeFunction
      Principal: "*"
      InvokedViaFunctionUrl: true
  DiscoverEventsRuleSchedule1:
    Type: AWS::Events::Rule
    Properties:
      ScheduleExpression: rate(1 minute)
      State: ENABLED
      Name: kubenudge-platform-engine-8e1f9c-discover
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
  ReportEventSourceMappingSQSReportsQueueaks:
    Type: AWS::Lambda::EventSourceMapping
    DependsOn: []
    Properties:
      BatchSize: 10
      EventSourceArn:
        Fn::GetAtt:
          - ReportsQueueaks
          - Arn
      FunctionName:
        Fn::GetAtt:
          - ReportLambdaFunction
          - Arn
      Enabled: true
      FunctionResponseTypes:
        - ReportBatchItemFailures
      ScalingConfig:
        MaximumConcurrency: 5
  ReportEventSourceMappingSQSReportsQueueprivateXpaymentsXclusterXeuXwestX1Xblue1:
    Type: AWS::Lambda::EventSourceMapping
    DependsOn: []
    Properties:
      BatchSize: 10
      EventSourceArn:
        Fn::GetAtt:
          - ReportsQueueprivateXpaymentsXclusterXeuXwestX1Xblue1
          - Arn
      FunctionName:
        Fn::GetAtt:
          - ReportLambdaFunction
          - Arn
      Enabled: true
      FunctionResponseTypes:
        - ReportBatchItemFailures
      ScalingConfig:
        MaximumConcurrency: 5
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
        SSEEnabled: true
        SSEType: KMS
        KMSMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
  EventsQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-platform-engine-8e1f9c-events
      MessageRetentionPeriod: 1209600
      KmsMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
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
      QueueName: kubenudge-platform-engine-8e1f9c-nudges
      MessageRetentionPeriod: 1209600
      KmsMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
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
      QueueName: kubenudge-platform-engine-8e1f9c-bulk
      MessageRetentionPeriod: 1209600
      KmsMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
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
      QueueName: kubenudge-platform-engine-8e1f9c-events-dead
      MessageRetentionPeriod: 1209600
      KmsMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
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
      QueueName: kubenudge-platform-engine-8e1f9c-nudges-dead
      MessageRetentionPeriod: 1209600
      KmsMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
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
      QueueName: kubenudge-platform-engine-8e1f9c-rules-dead
      MessageRetentionPeriod: 1209600
      KmsMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
      Tags:
        - Key: kubenudge-canary
          Value: "true"
        - Key: kubenudge-canary-calls-1
          Value: ac406ee111a0/calls=1/notices=1
        - Key: kubenudge-canary-notices-1
          Value: ac406ee111a0/calls=1/notices=1
  ReportsQueuedead:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-platform-engine-8e1f9c-r-dead.fifo
      MessageRetentionPeriod: 1209600
      KmsMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
      FifoQueue: true
      ContentBasedDeduplication: true
  ReportsQueuedeadPolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: ReportsQueuedead
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - ReportsQueuedead
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  InboxQueueaks:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-platform-engine-8e1f9c-w-aks
      MessageRetentionPeriod: 1209600
      KmsMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
      VisibilityTimeout: 360
      RedrivePolicy:
        deadLetterTargetArn:
          Fn::GetAtt:
            - NudgesDeadQueue
            - Arn
        maxReceiveCount: 10
  InboxQueueaksPolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: InboxQueueaks
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - InboxQueueaks
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  ReportsQueueaks:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-platform-engine-8e1f9c-r-aks.fifo
      MessageRetentionPeriod: 1209600
      KmsMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
      FifoQueue: true
      ContentBasedDeduplication: true
      VisibilityTimeout: 90
      RedrivePolicy:
        deadLetterTargetArn:
          Fn::GetAtt:
            - ReportsQueuedead
            - Arn
        maxReceiveCount: 10
  ReportsQueueaksPolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: ReportsQueueaks
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - ReportsQueueaks
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  InboxQueueprivateXpaymentsXclusterXeuXwestX1Xblue1:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-platform-engine-8e1f9c-w-private-payments-cluster-eu-west-1-blue1
      MessageRetentionPeriod: 1209600
      KmsMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
      VisibilityTimeout: 360
      RedrivePolicy:
        deadLetterTargetArn:
          Fn::GetAtt:
            - NudgesDeadQueue
            - Arn
        maxReceiveCount: 10
  InboxQueueprivateXpaymentsXclusterXeuXwestX1Xblue1Policy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: InboxQueueprivateXpaymentsXclusterXeuXwestX1Xblue1
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - InboxQueueprivateXpaymentsXclusterXeuXwestX1Xblue1
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  ReportsQueueprivateXpaymentsXclusterXeuXwestX1Xblue1:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-platform-engine-8e1f9c-r-private-payments-cluster-eu-west-1-blue1.fifo
      MessageRetentionPeriod: 1209600
      KmsMasterKeyId: arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
      FifoQueue: true
      ContentBasedDeduplication: true
      VisibilityTimeout: 90
      RedrivePolicy:
        deadLetterTargetArn:
          Fn::GetAtt:
            - ReportsQueuedead
            - Arn
        maxReceiveCount: 10
  ReportsQueueprivateXpaymentsXclusterXeuXwestX1Xblue1Policy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: ReportsQueueprivateXpaymentsXclusterXeuXwestX1Xblue1
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - ReportsQueueprivateXpaymentsXclusterXeuXwestX1Xblue1
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  Bus:
    Type: AWS::Events::EventBus
    Properties:
      Name: kubenudge-platform-engine-8e1f9c
  CanaryRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-canary
      PermissionsBoundary: arn:aws:iam::123456789012:policy/boundary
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
      Name: kubenudge-platform-engine-8e1f9c-canary-calls-1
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
          Fn::Sub: '{"QueueUrl":"${RulesDeadQueue}","Tags":{"kubenudge-canary":"true","kubenudge-canary-calls-1":"ac406ee111a0/calls=1/notices=1"}}'
        RetryPolicy:
          MaximumRetryAttempts: 2
          MaximumEventAgeInSeconds: 120
  Notices1Canary:
    Type: AWS::Scheduler::Schedule
    DependsOn:
      - Notices1Rule
    Properties:
      Name: kubenudge-platform-engine-8e1f9c-canary-notices-1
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
          Fn::Sub: '{"QueueUrl":"${RulesDeadQueue}","Tags":{"kubenudge-canary":"true","kubenudge-canary-notices-1":"ac406ee111a0/calls=1/notices=1"}}'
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
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c-calls-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c-notices-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c-heartbeat
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c/*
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
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c-calls-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c-notices-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c-heartbeat
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c/*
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
      Name: kubenudge-platform-engine-8e1f9c-calls-1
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
      Name: kubenudge-platform-engine-8e1f9c-notices-1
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
      Name: kubenudge-platform-engine-8e1f9c-heartbeat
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
      Name: kubenudge-platform-engine-8e1f9c-forwarded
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
  BusPolicy:
    Type: AWS::Events::EventBusPolicy
    Properties:
      EventBusName:
        Fn::GetAtt:
          - Bus
          - Name
      StatementId: kubenudge-platform-engine-8e1f9c-members
      Statement:
        Effect: Allow
        Action: events:PutEvents
        Resource:
          Fn::GetAtt:
            - Bus
            - Arn
        Principal: "*"
        Condition:
          StringEquals:
            aws:PrincipalOrgID: o-a1b2c3d4e5
  OwnAccountBusPolicy:
    Type: AWS::Events::EventBusPolicy
    Properties:
      EventBusName:
        Fn::GetAtt:
          - Bus
          - Name
      StatementId: kubenudge-platform-engine-8e1f9c-own-account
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
    DependsOn:
      - BusPolicy
  NotificationsRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-notify
      PermissionsBoundary: arn:aws:iam::123456789012:policy/boundary
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: events.amazonaws.com
            Action:
              - sts:AssumeRole
            Condition:
              ArnEquals:
                aws:SourceArn:
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c/kubenudge-platform-engine-8e1f9c-notifications
      Policies:
        - PolicyName: notify
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: Publish
                Effect: Allow
                Action:
                  - sns:Publish
                Resource:
                  - arn:aws:sns:eu-west-1:123456789012:drift
  NotificationsRule:
    Type: AWS::Events::Rule
    Properties:
      Name: kubenudge-platform-engine-8e1f9c-notifications
      Description: Sends kubenudge's notifications to a topic
      State: ENABLED
      EventBusName:
        Fn::GetAtt:
          - Bus
          - Name
      EventPattern: ...
      Targets:
        - Id: topic
          Arn: arn:aws:sns:eu-west-1:123456789012:drift
          RoleArn:
            Fn::GetAtt:
              - NotificationsRole
              - Arn
          InputPath: $.detail.summary
  RouteRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-route
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      PermissionsBoundary: arn:aws:iam::123456789012:policy/boundary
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
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-platform-engine-8e1f9c-route:*
              - Sid: UseKeyForLog
                Effect: Allow
                Action:
                  - kms:Encrypt
                  - kms:Decrypt
                  - kms:ReEncrypt*
                  - kms:GenerateDataKey*
                  - kms:DescribeKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: logs.${AWS::Region}.amazonaws.com
              - Sid: Consume
                Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:GetQueueAttributes
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events
              - Sid: Send
                Effect: Allow
                Action:
                  - sqs:SendMessage
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-bulk
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events-dead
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
              - Sid: UseKey
                Effect: Allow
                Action:
                  - kms:Decrypt
                  - kms:GenerateDataKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: sqs.${AWS::Region}.amazonaws.com
                      - Fn::Sub: dynamodb.${AWS::Region}.amazonaws.com
  NudgeRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-nudge
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      PermissionsBoundary: arn:aws:iam::123456789012:policy/boundary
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
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-platform-engine-8e1f9c-nudge:*
              - Sid: UseKeyForLog
                Effect: Allow
                Action:
                  - kms:Encrypt
                  - kms:Decrypt
                  - kms:ReEncrypt*
                  - kms:GenerateDataKey*
                  - kms:DescribeKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: logs.${AWS::Region}.amazonaws.com
              - Sid: Consume
                Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:GetQueueAttributes
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-bulk
              - Sid: Send
                Effect: Allow
                Action:
                  - sqs:SendMessage
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-bulk
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-nudges-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-w-*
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
                  - arn:aws:iam::011122223333:role/eks/nudger
              - Sid: ReadClusterSecrets
                Effect: Allow
                Action:
                  - secretsmanager:GetSecretValue
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:clusters/on-prem-??????
              - Sid: NotAzureSecret
                Effect: Deny
                Action:
                  - secretsmanager:GetSecretValue
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:kubenudge/azure-??????
              - Sid: JoinVpc
                Effect: Allow
                Action:
                  - ec2:CreateNetworkInterface
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                  - ec2:DescribeSubnets
                  - ec2:AssignPrivateIpAddresses
                  - ec2:UnassignPrivateIpAddresses
                Resource:
                  - "*"
              - Sid: NotFromCode
                Effect: Deny
                Action:
                  - ec2:CreateNetworkInterface
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                  - ec2:DescribeSubnets
                  - ec2:AssignPrivateIpAddresses
                  - ec2:UnassignPrivateIpAddresses
                Resource:
                  - "*"
                Condition:
                  ArnEquals:
                    lambda:SourceFunctionArn:
                      Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-platform-engine-8e1f9c-nudge
              - Sid: UseKey
                Effect: Allow
                Action:
                  - kms:Decrypt
                  - kms:GenerateDataKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: sqs.${AWS::Region}.amazonaws.com
                      - Fn::Sub: dynamodb.${AWS::Region}.amazonaws.com
                      - Fn::Sub: secretsmanager.${AWS::Region}.amazonaws.com
  DiscoverRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-discover
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      PermissionsBoundary: arn:aws:iam::123456789012:policy/boundary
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
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-platform-engine-8e1f9c-discover:*
              - Sid: UseKeyForLog
                Effect: Allow
                Action:
                  - kms:Encrypt
                  - kms:Decrypt
                  - kms:ReEncrypt*
                  - kms:GenerateDataKey*
                  - kms:DescribeKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: logs.${AWS::Region}.amazonaws.com
              - Sid: Send
                Effect: Allow
                Action:
                  - sqs:SendMessage
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-bulk
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-w-*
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
                  - Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-platform-engine-8e1f9c-discover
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
                  - arn:aws:iam::011122223333:role/eks/nudger
              - Sid: ReadClusterSecrets
                Effect: Allow
                Action:
                  - secretsmanager:GetSecretValue
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:clusters/on-prem-??????
              - Sid: NotAzureSecret
                Effect: Deny
                Action:
                  - secretsmanager:GetSecretValue
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:kubenudge/azure-??????
              - Sid: Notify
                Effect: Allow
                Action:
                  - events:PutEvents
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/kubenudge-platform-engine-8e1f9c
                Condition:
                  ForAllValues:StringEquals:
                    events:source:
                      - kubenudge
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
                  - Fn::Sub: arn:${AWS::Partition}:iam::*:role/kubenudge-platform-engine-8e1f9c-history-*
              - Sid: JoinVpc
                Effect: Allow
                Action:
                  - ec2:CreateNetworkInterface
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                  - ec2:DescribeSubnets
                  - ec2:AssignPrivateIpAddresses
                  - ec2:UnassignPrivateIpAddresses
                Resource:
                  - "*"
              - Sid: NotFromCode
                Effect: Deny
                Action:
                  - ec2:CreateNetworkInterface
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                  - ec2:DescribeSubnets
                  - ec2:AssignPrivateIpAddresses
                  - ec2:UnassignPrivateIpAddresses
                Resource:
                  - "*"
                Condition:
                  ArnEquals:
                    lambda:SourceFunctionArn:
                      Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-platform-engine-8e1f9c-discover
              - Sid: UseKey
                Effect: Allow
                Action:
                  - kms:Decrypt
                  - kms:GenerateDataKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: sqs.${AWS::Region}.amazonaws.com
                      - Fn::Sub: dynamodb.${AWS::Region}.amazonaws.com
                      - Fn::Sub: secretsmanager.${AWS::Region}.amazonaws.com
  AdminRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-admin
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      PermissionsBoundary: arn:aws:iam::123456789012:policy/boundary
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
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-platform-engine-8e1f9c-admin:*
              - Sid: UseKeyForLog
                Effect: Allow
                Action:
                  - kms:Encrypt
                  - kms:Decrypt
                  - kms:ReEncrypt*
                  - kms:GenerateDataKey*
                  - kms:DescribeKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: logs.${AWS::Region}.amazonaws.com
              - Sid: Send
                Effect: Allow
                Action:
                  - sqs:SendMessage
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-bulk
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-w-*
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-r-*.fifo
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
                  - Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-platform-engine-8e1f9c-discover
                  - Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-platform-engine-8e1f9c-nudge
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
                  - arn:aws:iam::011122223333:role/eks/nudger
              - Sid: ReadClusterSecrets
                Effect: Allow
                Action:
                  - secretsmanager:GetSecretValue
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:clusters/on-prem-??????
              - Sid: NotAzureSecret
                Effect: Deny
                Action:
                  - secretsmanager:GetSecretValue
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:kubenudge/azure-??????
              - Sid: MeasureQueues
                Effect: Allow
                Action:
                  - sqs:GetQueueAttributes
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-bulk
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-nudges-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-rules-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-r-dead.fifo
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-w-*
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-r-*.fifo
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
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c-*
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c/*
              - Sid: Redrive
                Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:ChangeMessageVisibility
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-nudges-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-rules-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-r-dead.fifo
              - Sid: JoinVpc
                Effect: Allow
                Action:
                  - ec2:CreateNetworkInterface
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                  - ec2:DescribeSubnets
                  - ec2:AssignPrivateIpAddresses
                  - ec2:UnassignPrivateIpAddresses
                Resource:
                  - "*"
              - Sid: NotFromCode
                Effect: Deny
                Action:
                  - ec2:CreateNetworkInterface
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                  - ec2:DescribeSubnets
                  - ec2:AssignPrivateIpAddresses
                  - ec2:UnassignPrivateIpAddresses
                Resource:
                  - "*"
                Condition:
                  ArnEquals:
                    lambda:SourceFunctionArn:
                      Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-platform-engine-8e1f9c-admin
              - Sid: UseKey
                Effect: Allow
                Action:
                  - kms:Decrypt
                  - kms:GenerateDataKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: sqs.${AWS::Region}.amazonaws.com
                      - Fn::Sub: dynamodb.${AWS::Region}.amazonaws.com
                      - Fn::Sub: secretsmanager.${AWS::Region}.amazonaws.com
  ReaderRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-reader
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      PermissionsBoundary: arn:aws:iam::123456789012:policy/boundary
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
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-platform-engine-8e1f9c-reader:*
              - Sid: UseKeyForLog
                Effect: Allow
                Action:
                  - kms:Encrypt
                  - kms:Decrypt
                  - kms:ReEncrypt*
                  - kms:GenerateDataKey*
                  - kms:DescribeKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: logs.${AWS::Region}.amazonaws.com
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
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-nudges
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-bulk
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-nudges-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-rules-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-r-dead.fifo
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-w-*
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-r-*.fifo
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
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c-*
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-platform-engine-8e1f9c/*
              - Sid: UseKeyToRead
                Effect: Allow
                Action:
                  - kms:Decrypt
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: dynamodb.${AWS::Region}.amazonaws.com
  ReportRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-report
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      PermissionsBoundary: arn:aws:iam::123456789012:policy/boundary
      Policies:
        - PolicyName: report
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: Log
                Effect: Allow
                Action:
                  - logs:CreateLogStream
                  - logs:PutLogEvents
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-platform-engine-8e1f9c-report:*
              - Sid: UseKeyForLog
                Effect: Allow
                Action:
                  - kms:Encrypt
                  - kms:Decrypt
                  - kms:ReEncrypt*
                  - kms:GenerateDataKey*
                  - kms:DescribeKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: logs.${AWS::Region}.amazonaws.com
              - Sid: Consume
                Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:GetQueueAttributes
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-r-*.fifo
              - Sid: Send
                Effect: Allow
                Action:
                  - sqs:SendMessage
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-bulk
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-nudges-dead
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-w-*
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
                      - answers#*
                      - journal#*
              - Sid: UseKey
                Effect: Allow
                Action:
                  - kms:Decrypt
                  - kms:GenerateDataKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: sqs.${AWS::Region}.amazonaws.com
                      - Fn::Sub: dynamodb.${AWS::Region}.amazonaws.com
  AzureRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-azure
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      PermissionsBoundary: arn:aws:iam::123456789012:policy/boundary
      Policies:
        - PolicyName: azure
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: Log
                Effect: Allow
                Action:
                  - logs:CreateLogStream
                  - logs:PutLogEvents
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-platform-engine-8e1f9c-azure:*
              - Sid: UseKeyForLog
                Effect: Allow
                Action:
                  - kms:Encrypt
                  - kms:Decrypt
                  - kms:ReEncrypt*
                  - kms:GenerateDataKey*
                  - kms:DescribeKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: logs.${AWS::Region}.amazonaws.com
              - Sid: Send
                Effect: Allow
                Action:
                  - sqs:SendMessage
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events
              - Sid: ReadAzureSecret
                Effect: Allow
                Action:
                  - secretsmanager:GetSecretValue
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:kubenudge/azure-??????
              - Sid: UseKey
                Effect: Allow
                Action:
                  - kms:Decrypt
                  - kms:GenerateDataKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: sqs.${AWS::Region}.amazonaws.com
                      - Fn::Sub: secretsmanager.${AWS::Region}.amazonaws.com
  GoogleRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-google
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action:
              - sts:AssumeRole
      PermissionsBoundary: arn:aws:iam::123456789012:policy/boundary
      Policies:
        - PolicyName: google
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: Log
                Effect: Allow
                Action:
                  - logs:CreateLogStream
                  - logs:PutLogEvents
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/kubenudge-platform-engine-8e1f9c-google:*
              - Sid: UseKeyForLog
                Effect: Allow
                Action:
                  - kms:Encrypt
                  - kms:Decrypt
                  - kms:ReEncrypt*
                  - kms:GenerateDataKey*
                  - kms:DescribeKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: logs.${AWS::Region}.amazonaws.com
              - Sid: Send
                Effect: Allow
                Action:
                  - sqs:SendMessage
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events
                  - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-events-dead
              - Sid: UseKey
                Effect: Allow
                Action:
                  - kms:Decrypt
                  - kms:GenerateDataKey
                Resource:
                  - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
                Condition:
                  StringEquals:
                    kms:ViaService:
                      - Fn::Sub: sqs.${AWS::Region}.amazonaws.com
  ReadOnlyPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      ManagedPolicyName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-read-only
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Sid: Read
            Effect: Allow
            Action:
              - lambda:InvokeFunction
            Resource:
              - Fn::Sub: arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:kubenudge-platform-engine-8e1f9c-reader
  WorkerPolicyaks:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      ManagedPolicyName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-worker-aks
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Sid: TakeNudges
            Effect: Allow
            Action:
              - sqs:ReceiveMessage
              - sqs:DeleteMessage
            Resource:
              - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-w-aks
          - Sid: Report
            Effect: Allow
            Action:
              - sqs:SendMessage
            Resource:
              - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-r-aks.fifo
          - Sid: UseKey
            Effect: Allow
            Action:
              - kms:Decrypt
              - kms:GenerateDataKey
            Resource:
              - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
            Condition:
              StringEquals:
                kms:ViaService:
                  - Fn::Sub: sqs.${AWS::Region}.amazonaws.com
  WorkerPolicyprivateXpaymentsXclusterXeuXwestX1Xblue1:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      ManagedPolicyName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}-worker-private-payments-cluster-eu-west-1-blue1
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Sid: TakeNudges
            Effect: Allow
            Action:
              - sqs:ReceiveMessage
              - sqs:DeleteMessage
            Resource:
              - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-w-private-payments-cluster-eu-west-1-blue1
          - Sid: Report
            Effect: Allow
            Action:
              - sqs:SendMessage
            Resource:
              - Fn::Sub: arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:kubenudge-platform-engine-8e1f9c-r-private-payments-cluster-eu-west-1-blue1.fifo
          - Sid: UseKey
            Effect: Allow
            Action:
              - kms:Decrypt
              - kms:GenerateDataKey
            Resource:
              - arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
            Condition:
              StringEquals:
                kms:ViaService:
                  - Fn::Sub: sqs.${AWS::Region}.amazonaws.com
  SilenceAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-silence
      AlarmDescription: Routes depend on a feed that has stopped, so their changes are not arriving. The value is how many. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#silence
      Namespace: kubenudge
      MetricName: feeds.silent-routes
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: breaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  UnprovenFeedsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-unproven-feeds
      AlarmDescription: Routes depend on a feed whose trail or rules no canary has proven. The value is how many. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#unproven-feeds
      Namespace: kubenudge
      MetricName: feeds.unproven-routes
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 6
      EvaluationPeriods: 6
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  UnheardFeedsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-unheard-feeds
      AlarmDescription: Routes depend on an account and region that has never been heard. The value is how many. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#unheard-feeds
      Namespace: kubenudge
      MetricName: feeds.unheard-routes
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 6
      EvaluationPeriods: 6
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  PausedLongPollsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-paused-long-polls
      AlarmDescription: A pause covers objects that have a long poll, so their changes can wait for hours. Run `kubenudge status --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#paused-long-polls
      Namespace: kubenudge
      MetricName: polls.paused
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 3
      EvaluationPeriods: 3
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  MissingGuardAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-missing-guard
      AlarmDescription: A cluster's guard has not checked in within the hour, so the cluster gets no long polls. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#missing-guard
      Namespace: kubenudge
      MetricName: guard.missing
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 3
      EvaluationPeriods: 3
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  StuckSweepAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-stuck-sweep
      AlarmDescription: A sweep or a round of standing in keeps failing, so lost events are not being made up for. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#stuck-sweep
      Namespace: kubenudge
      MetricName: sweep.age
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1200
      DatapointsToAlarm: 1
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  EventsStalledAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-events-stalled
      AlarmDescription: Events are waiting to be routed. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#stalled
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions:
        - Name: QueueName
          Value: kubenudge-platform-engine-8e1f9c-events
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 300
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  NudgesStalledAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-nudges-stalled
      AlarmDescription: Nudges are not being taken from their queue. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#stalled
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions:
        - Name: QueueName
          Value: kubenudge-platform-engine-8e1f9c-nudges
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1500
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  BulkStalledAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-bulk-stalled
      AlarmDescription: Nudges are not being taken from their queue. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#stalled
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions:
        - Name: QueueName
          Value: kubenudge-platform-engine-8e1f9c-bulk
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1500
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  LongBacklogAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-long-backlog
      AlarmDescription: Nudges are waiting for a budget, and the last of them is over three hours away. Run `kubenudge status --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#long-backlog
      Namespace: kubenudge
      MetricName: backlog.remaining
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 10800
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  OverdueNudgesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-overdue-nudges
      AlarmDescription: A nudge is more than ten minutes late. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#overdue-nudges
      Namespace: kubenudge
      MetricName: nudge.overdue
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 600
      DatapointsToAlarm: 1
      EvaluationPeriods: 4
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  StaleDiscoveryAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-stale-discovery
      AlarmDescription: A cluster has not completed a sync for 15 minutes, so its new objects have no routes. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#stale-discovery
      Namespace: kubenudge
      MetricName: discovery.age
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 900
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: breaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  FailingKindsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-failing-kinds
      AlarmDescription: A kind cannot be listed, so its new objects have no routes. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#failing-kinds
      Namespace: kubenudge
      MetricName: discovery.failing-kinds
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 6
      EvaluationPeriods: 6
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  UnreachableClusterAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-unreachable-cluster
      AlarmDescription: Calls to a cluster keep failing. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#unreachable-cluster
      Namespace: kubenudge
      MetricName: cluster.unreachable
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 3
      EvaluationPeriods: 3
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  UnannouncedCorrectionsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-unannounced-corrections
      AlarmDescription: A controller found or corrected drift that no event announced, so a long poll would have hidden it. Run `kubenudge report --since 24h --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#unannounced-corrections
      Namespace: kubenudge
      MetricName: correction.unannounced
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 1
      EvaluationPeriods: 12
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  NeverConvergingAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-never-converging
      AlarmDescription: A controller keeps writing to one resource, as it does for a field that always differs. Run `kubenudge report --since 1h --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#never-converging
      Namespace: kubenudge
      MetricName: target.never-converges
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 1
      EvaluationPeriods: 12
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  TallyingLagsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-tallying-lags
      AlarmDescription: The journal is not being tallied, so corrections that no event announced go unnoticed. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#tallying-lags
      Namespace: kubenudge
      MetricName: journal.lag
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1800
      DatapointsToAlarm: 3
      EvaluationPeriods: 3
      TreatMissingData: breaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  LoopingTargetsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-looping-targets
      AlarmDescription: A resource keeps changing, and is being nudged at the longest gap. Run `kubenudge changes --since 1h --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#looping-targets
      Namespace: kubenudge
      MetricName: target.looping
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 4
      EvaluationPeriods: 12
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  FailingMessagesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-failing-messages
      AlarmDescription: A function keeps leaving messages to be delivered again. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#failing-functions
      Namespace: kubenudge
      MetricName: message.failed
      Dimensions:
        - Name: service
          Value: kubenudge-platform-engineering-production-europe-west-blue-second-attempt
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 2
      EvaluationPeriods: 3
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  FunctionErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-function-errors
      AlarmDescription: A function keeps crashing or timing out. The dashboard shows which. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#failing-functions
      Metrics:
        - Id: m0
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Errors
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-platform-engine-8e1f9c-route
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
                  Value: kubenudge-platform-engine-8e1f9c-nudge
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
                  Value: kubenudge-platform-engine-8e1f9c-discover
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: m3
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Errors
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-platform-engine-8e1f9c-report
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: m4
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Errors
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-platform-engine-8e1f9c-azure
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: m5
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Errors
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-platform-engine-8e1f9c-google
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
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  FunctionThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-function-throttles
      AlarmDescription: Lambda keeps throttling a function. The dashboard shows which. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#failing-functions
      Metrics:
        - Id: m0
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Throttles
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-platform-engine-8e1f9c-route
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
                  Value: kubenudge-platform-engine-8e1f9c-nudge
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
                  Value: kubenudge-platform-engine-8e1f9c-discover
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: m3
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Throttles
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-platform-engine-8e1f9c-report
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: m4
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Throttles
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-platform-engine-8e1f9c-azure
            Stat: Maximum
            Period: 300
          ReturnData: false
        - Id: m5
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Throttles
              Dimensions:
                - Name: FunctionName
                  Value: kubenudge-platform-engine-8e1f9c-google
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
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  InboxaksAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-w-aks-stalled
      AlarmDescription: The worker of aks is not taking its nudges. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#stalled
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions:
        - Name: QueueName
          Value: kubenudge-platform-engine-8e1f9c-w-aks
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 300
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  InboxprivateXpaymentsXclusterXeuXwestX1Xblue1Alarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-w-private-payments-cluster-eu-west-1-blue1-stalled
      AlarmDescription: The worker of private-payments-cluster-eu-west-1-blue1 is not taking its nudges. Run `kubenudge doctor --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#stalled
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions:
        - Name: QueueName
          Value: kubenudge-platform-engine-8e1f9c-w-private-payments-cluster-eu-west-1-blue1
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 300
      DatapointsToAlarm: 2
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  EventsDeadAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-events-dead
      AlarmDescription: The queue events-dead holds work that was given up on. Run `kubenudge redrive --dry-run --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#dead-letters
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - Name: QueueName
          Value: kubenudge-platform-engine-8e1f9c-events-dead
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  NudgesDeadAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-nudges-dead
      AlarmDescription: The queue nudges-dead holds work that was given up on. Run `kubenudge redrive --dry-run --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#dead-letters
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - Name: QueueName
          Value: kubenudge-platform-engine-8e1f9c-nudges-dead
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  RulesDeadAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-rules-dead
      AlarmDescription: The queue rules-dead holds work that was given up on. Run `kubenudge redrive --dry-run --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#dead-letters
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - Name: QueueName
          Value: kubenudge-platform-engine-8e1f9c-rules-dead
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  RDeadAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: kubenudge-platform-engine-8e1f9c-r-dead
      AlarmDescription: The queue r-dead.fifo holds work that was given up on. Run `kubenudge redrive --dry-run --stage platform-engineering-production-europe-west-blue-second-attempt --region eu-west-1`, and see docs/operating.md#dead-letters
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - Name: QueueName
          Value: kubenudge-platform-engine-8e1f9c-r-dead.fifo
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      DatapointsToAlarm: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
      OKActions:
        - arn:aws:sns:eu-west-1:123456789012:on-call
  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName:
        Fn::Sub: kubenudge-platform-engine-8e1f9c-${AWS::Region}
      DashboardBody: ...
Outputs:
  ServerlessDeploymentBucketName:
    Value:
      Ref: ServerlessDeploymentBucket
    Export:
      Name: sls-kubenudge-platform-engineering-production-europe-west-blue-second-attempt-ServerlessDeploymentBucketName
  AzureLambdaFunctionUrl:
    Description: Lambda Function URL
    Value:
      Fn::GetAtt:
        - AzureLambdaFunctionUrl
        - FunctionUrl
    Export:
      Name: sls-kubenudge-platform-engineering-production-europe-west-blue-second-attempt-AzureLambdaFunctionUrl
  GoogleLambdaFunctionUrl:
    Description: Lambda Function URL
    Value:
      Fn::GetAtt:
        - GoogleLambdaFunctionUrl
        - FunctionUrl
    Export:
      Name: sls-kubenudge-platform-engineering-production-europe-west-blue-second-attempt-GoogleLambdaFunctionUrl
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
    settingsFile: true
    settings: '{"accounts":["123456789012","011122223333","6f1c2a9e-0b7d-4c35-9a41-52d8e7b3c0aa","shop-prod"],"workers":["aks","private-payments-cluster-eu-west-1-blue1"],"azure":{"secretId":"kubenudge/azure"},"google":{"serviceAccount":"kubenudge-push@platform-logs.iam.gserviceaccount.com"},"notifications":{"topicArn":"arn:aws:sns:eu-west-1:123456789012:drift"},"subscriptions":{"organization":"o-a1b2c3d4e5","services":{"include":["ec2","route53"]}},"stack":{"vpc":{"subnetIds":["subnet-0123456789abcdef0"],"securityGroupIds":["sg-0123456789abcdef0"]},"kmsKeyArn":"arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab","permissionsBoundaryArn":"arn:aws:iam::123456789012:policy/boundary","alarmTopicArn":"arn:aws:sns:eu-west-1:123456789012:on-call","logRetentionDays":90,"tags":{"team":"platform","cost-centre":"4711"},"clusterRoleArns":["arn:aws:iam::011122223333:role/eks/nudger"],"clusterSecretIds":["clusters/on-prem"]}}'
