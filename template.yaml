AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Tula scores speech recognition, OCR, translation and transliteration models.

# `make deploy BERTSCORE=off` removes the lines from each "bertscore:begin" to its
# "bertscore:end". A Condition cannot do this, because sam build would still build
# the image, and so would still need Docker.

Parameters:
  BucketName:
    Type: String
    Description: The name of the bucket to create. It must be unused in all of S3.
    AllowedPattern: "[a-z0-9][a-z0-9-]{1,61}[a-z0-9]"
    ConstraintDescription: must be 3 to 63 lower-case letters, digits and hyphens
  Architecture:
    Type: String
    Description: The processor of the zip functions. It must be the ARCH that they were built for.
    Default: arm64
    AllowedValues: [arm64, x86_64]
  MemorySize:
    Type: Number
    Description: Each zip function's memory in MB, which also sets its share of CPU and its limits on input.
    Default: 3008
    MinValue: 256
    MaxValue: 10240
  Timeout:
    Type: Number
    Description: The seconds that one predictions file may take.
    Default: 900
    MinValue: 30
    MaxValue: 900
  RecheckConcurrency:
    Type: Number
    Description: How many systems of one task are scored at once after references change.
    Default: 4
    MinValue: 2
    MaxValue: 1000
  ApiRateLimit:
    Type: Number
    Description: The requests a second that each route of the API allows.
    Default: 20
    MinValue: 1
  ApiBurstLimit:
    Type: Number
    Description: The requests that each route of the API allows in a burst.
    Default: 100
    MinValue: 1
  Portal:
    Type: String
    Description: With on, teams use tokens and a browser at PortalUrl, which is open to the internet.
    Default: "off"
    AllowedValues: ["on", "off"]
  PortalRateLimit:
    Type: Number
    Description: The requests a second that the portal allows, from everyone together.
    Default: 10
    MinValue: 1
  PortalBurstLimit:
    Type: Number
    Description: The requests that the portal allows in a burst.
    Default: 50
    MinValue: 1
  LogRetentionDays:
    Type: Number
    Description: How many days logs are kept.
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 180, 365, 731, 1827, 3653]
  AlarmTopic:
    Type: String
    Description: The ARN of an SNS topic for the alarms to notify. May be empty.
    Default: ""
  # bertscore:begin
  BertScoreModels:
    Type: String
    Description: The models in the image, each as NAME or NAME:layer=N. Add Unbabel/wmt22-comet-da for COMET. The build must get the same value.
    Default: google-bert/bert-base-multilingual-cased,FacebookAI/xlm-roberta-base,FacebookAI/roberta-large
    AllowedPattern: "[A-Za-z0-9._/:=-]+(,[A-Za-z0-9._/:=-]+)*"
  BertScoreArchitecture:
    Type: String
    Description: The processor of the image function. The build must get the same value.
    Default: x86_64
    AllowedValues: [x86_64, arm64]
  BertScoreImageUser:
    Type: String
    Description: The user that the image runs as outside Lambda. Only sam local invoke needs root.
    Default: "65534:65534"
    AllowedValues: ["65534:65534", root]
  BertScoreMemorySize:
    Type: Number
    Description: The image function's memory in MB. COMET needs at least 3008.
    Default: 3008
    MinValue: 2048
    MaxValue: 10240
  BertScoreConcurrency:
    Type: Number
    Description: How many shards are computed at once.
    Default: 4
    MinValue: 2
    MaxValue: 1000
  # bertscore:end

Conditions:
  HasAlarmTopic: !Not [!Equals [!Ref AlarmTopic, ""]]
  HasPortal: !Equals [!Ref Portal, "on"]

Globals:
  Function:
    MemorySize: !Ref MemorySize
    Timeout: !Ref Timeout
    LoggingConfig:
      LogFormat: JSON
      LogGroup: !Ref FunctionLogs
    Environment:
      Variables:
        # Policies and variables name the bucket by its parameter. A reference to the
        # resource would be a circular dependency, because the bucket's notifications
        # refer to the functions.
        TULA_BUCKET: !Ref BucketName
        # sam local invoke can set only the variables that are declared.
        AWS_ENDPOINT_URL_S3: ""
        AWS_ENDPOINT_URL_SQS: ""

Resources:
  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    # S3 sends a test event to the queue when the notification is made.
    DependsOn: OutputsQueuePolicy
    Properties:
      BucketName: !Ref BucketName
      VersioningConfiguration:
        Status: Enabled
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault:
              SSEAlgorithm: AES256
      OwnershipControls:
        Rules:
          - ObjectOwnership: BucketOwnerEnforced
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      NotificationConfiguration:
        EventBridgeConfiguration:
          EventBridgeEnabled: true
        QueueConfigurations:
          - Event: "s3:ObjectCreated:*"
            Queue: !GetAtt OutputsQueue.Arn
            Filter:
              S3Key:
                Rules: [{Name: prefix, Value: outputs/}]
          - Event: "s3:ObjectRemoved:*"
            Queue: !GetAtt OutputsQueue.Arn
            Filter:
              S3Key:
                Rules: [{Name: prefix, Value: outputs/}]
      # S3 can refuse two rules whose prefixes overlap and whose actions are of one kind.
      # Removing delete markers is of the same kind as expiry.
      LifecycleConfiguration:
        Rules:
          - Id: abandoned-uploads
            Status: Enabled
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 7}
          - Id: work
            Status: Enabled
            Prefix: work/
            ExpirationInDays: 14
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          - Id: old-rows
            Status: Enabled
            Prefix: rows/
            NoncurrentVersionExpiration: {NoncurrentDays: 7}
            ExpiredObjectDeleteMarker: true
          - Id: old-reports
            Status: Enabled
            Prefix: reports/
            NoncurrentVersionExpiration: {NoncurrentDays: 7}
            ExpiredObjectDeleteMarker: true
          - Id: old-leaderboards
            Status: Enabled
            Prefix: leaderboards/
            NoncurrentVersionExpiration: {NoncurrentDays: 7}
            ExpiredObjectDeleteMarker: true
          - Id: old-standings
            Status: Enabled
            Prefix: standings/
            NoncurrentVersionExpiration: {NoncurrentDays: 7}
            ExpiredObjectDeleteMarker: true

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/*
            Condition:
              Bool: {"aws:SecureTransport": "false"}

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  # Each task has a function, and a queue of predictions to score again.
  #
  # The event source mappings are written out, because SAM's SQS event would let
  # the function read every queue in the account.
  #
  # A visibility timeout is a little longer than the longest run. After a transient
  # error, the function shortens it for that message.
  #
  # SQS counts a receive even when Lambda is throttled and the function never runs,
  # so maxReceiveCount is high: 100 receives of 16 minutes are over a day. A function
  # counts its real runs under work/tries/, and gives up long before that.
  AsrFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      Environment:
        Variables:
          TULA_ASR_QUEUE: !Ref AsrQueue
          TULA_LEADERBOARD_QUEUE: !Ref LeaderboardQueue
          TULA_FAILURE_QUEUE: !Ref FailureQueue
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}
      Events:
        Predictions:
          Type: S3
          Properties:
            Bucket: !Ref Bucket
            Events: ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"]
            Filter:
              S3Key:
                Rules: [{Name: prefix, Value: predictions/asr/}]
      Policies:
        - Statement:
            # No condition on the prefix: with one, S3 would answer 403 for a missing key.
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
            - Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/references/asr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/asr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/outputs/asr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rules/asr/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/scores/asr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/results/asr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rows/asr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/reports/asr/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject"]
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/slots/asr/*
            # Deleting a submitter's ask answers it.
            - Effect: Allow
              Action: s3:DeleteObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/asr/*/.ask-*
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/tries/*
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: [!GetAtt LeaderboardQueue.Arn, !GetAtt FailureQueue.Arn]
            - Effect: Allow
              Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:ChangeMessageVisibility"]
              Resource: !GetAtt AsrQueue.Arn

  AsrQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 960
      MessageRetentionPeriod: 1209600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt FailureQueue.Arn, maxReceiveCount: 100}

  AsrQueueSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt AsrQueue.Arn
      FunctionName: !Ref AsrFunction
      BatchSize: 1
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref RecheckConcurrency}

  OcrFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      Environment:
        Variables:
          TULA_OCR_QUEUE: !Ref OcrQueue
          TULA_LEADERBOARD_QUEUE: !Ref LeaderboardQueue
          TULA_FAILURE_QUEUE: !Ref FailureQueue
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}
      Events:
        Predictions:
          Type: S3
          Properties:
            Bucket: !Ref Bucket
            Events: ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"]
            Filter:
              S3Key:
                Rules: [{Name: prefix, Value: predictions/ocr/}]
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
            - Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/references/ocr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/ocr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/outputs/ocr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rules/ocr/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/scores/ocr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/results/ocr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rows/ocr/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/reports/ocr/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject"]
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/slots/ocr/*
            - Effect: Allow
              Action: s3:DeleteObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/ocr/*/.ask-*
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/tries/*
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: [!GetAtt LeaderboardQueue.Arn, !GetAtt FailureQueue.Arn]
            - Effect: Allow
              Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:ChangeMessageVisibility"]
              Resource: !GetAtt OcrQueue.Arn

  OcrQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 960
      MessageRetentionPeriod: 1209600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt FailureQueue.Arn, maxReceiveCount: 100}

  OcrQueueSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt OcrQueue.Arn
      FunctionName: !Ref OcrFunction
      BatchSize: 1
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref RecheckConcurrency}

  TranslationFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      Environment:
        Variables:
          TULA_TRANSLATION_QUEUE: !Ref TranslationQueue
          TULA_LEADERBOARD_QUEUE: !Ref LeaderboardQueue
          TULA_FAILURE_QUEUE: !Ref FailureQueue
          # bertscore:begin
          TULA_SHARD_QUEUE: !Ref ShardQueue
          TULA_BERTSCORE_MODELS: !Ref BertScoreModels
          # bertscore:end
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}
      Events:
        Predictions:
          Type: S3
          Properties:
            Bucket: !Ref Bucket
            Events: ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"]
            Filter:
              S3Key:
                Rules: [{Name: prefix, Value: predictions/translation/}]
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
            - Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/references/translation/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/translation/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/outputs/translation/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rules/translation/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/scores/translation/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/results/translation/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rows/translation/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/reports/translation/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject"]
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/slots/translation/*
            - Effect: Allow
              Action: s3:DeleteObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/translation/*/.ask-*
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/tries/*
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: [!GetAtt LeaderboardQueue.Arn, !GetAtt FailureQueue.Arn]
            - Effect: Allow
              Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:ChangeMessageVisibility"]
              Resource: !GetAtt TranslationQueue.Arn
            # bertscore:begin
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/*/snapshot.json
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/*/parts/*
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: !GetAtt ShardQueue.Arn
            # bertscore:end

  TranslationQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 960
      MessageRetentionPeriod: 1209600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt FailureQueue.Arn, maxReceiveCount: 100}

  TranslationQueueSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt TranslationQueue.Arn
      FunctionName: !Ref TranslationFunction
      BatchSize: 1
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref RecheckConcurrency}

  TransliterationFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      Environment:
        Variables:
          TULA_TRANSLITERATION_QUEUE: !Ref TransliterationQueue
          TULA_LEADERBOARD_QUEUE: !Ref LeaderboardQueue
          TULA_FAILURE_QUEUE: !Ref FailureQueue
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}
      Events:
        Predictions:
          Type: S3
          Properties:
            Bucket: !Ref Bucket
            Events: ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"]
            Filter:
              S3Key:
                Rules: [{Name: prefix, Value: predictions/transliteration/}]
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
            - Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/references/transliteration/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/transliteration/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/outputs/transliteration/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rules/transliteration/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/scores/transliteration/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/results/transliteration/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rows/transliteration/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/reports/transliteration/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject"]
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/slots/transliteration/*
            - Effect: Allow
              Action: s3:DeleteObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/transliteration/*/.ask-*
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/tries/*
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: [!GetAtt LeaderboardQueue.Arn, !GetAtt FailureQueue.Arn]
            - Effect: Allow
              Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:ChangeMessageVisibility"]
              Resource: !GetAtt TransliterationQueue.Arn

  TransliterationQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 960
      MessageRetentionPeriod: 1209600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt FailureQueue.Arn, maxReceiveCount: 100}

  TransliterationQueueSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt TransliterationQueue.Arn
      FunctionName: !Ref TransliterationFunction
      BatchSize: 1
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref RecheckConcurrency}

  # bertscore:begin
  BertScoreFunction:
    Type: AWS::Serverless::Function
    Metadata:
      Dockerfile: functions/bertscore/Dockerfile
      DockerContext: .
      DockerBuildArgs:
        MODELS: !Ref BertScoreModels
        RUN_AS: !Ref BertScoreImageUser
    Properties:
      PackageType: Image
      Architectures: [!Ref BertScoreArchitecture]
      MemorySize: !Ref BertScoreMemorySize
      Timeout: 900
      Environment:
        Variables:
          TULA_SHARD_QUEUE: !Ref ShardQueue
          TULA_TRANSLATION_QUEUE: !Ref TranslationQueue
          TULA_LEADERBOARD_QUEUE: !Ref LeaderboardQueue
          TULA_FAILURE_QUEUE: !Ref FailureQueue
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
            - Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/translation/*
                # benchmark.json, in any mix of cases. IAM cannot ignore case.
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/references/translation/*/b????????.????
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/references/translation/*/B????????.????
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/slots/translation/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rules/translation/*
            - Effect: Allow
              Action: ["s3:PutObject", "s3:DeleteObject"]
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/*/parts/*
            - Effect: Allow
              Action: s3:PutObject
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/vectors/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/segments/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject"]
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/scores/translation/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/results/translation/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rows/translation/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/reports/translation/*
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/tries/*
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: [!GetAtt TranslationQueue.Arn, !GetAtt LeaderboardQueue.Arn, !GetAtt FailureQueue.Arn]
            - Effect: Allow
              Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:ChangeMessageVisibility"]
              Resource: !GetAtt ShardQueue.Arn

  ShardQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 960
      MessageRetentionPeriod: 1209600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt FailureQueue.Arn, maxReceiveCount: 100}

  ShardQueueSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt ShardQueue.Arn
      FunctionName: !Ref BertScoreFunction
      BatchSize: 1
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref BertScoreConcurrency}
  # bertscore:end

  KeeperFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      Timeout: 900
      Environment:
        Variables:
          TULA_ASR_QUEUE: !Ref AsrQueue
          TULA_OCR_QUEUE: !Ref OcrQueue
          TULA_TRANSLATION_QUEUE: !Ref TranslationQueue
          TULA_TRANSLITERATION_QUEUE: !Ref TransliterationQueue
          TULA_OUTPUTS_QUEUE: !Ref OutputsQueue
          TULA_LEADERBOARD_QUEUE: !Ref LeaderboardQueue
          TULA_FAILURE_QUEUE: !Ref FailureQueue
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}
      Events:
        References:
          Type: S3
          Properties:
            Bucket: !Ref Bucket
            Events: ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"]
            Filter:
              S3Key:
                Rules: [{Name: prefix, Value: references/}]
        # S3 refuses a notification for all of predictions/, because it would overlap
        # the tasks' notifications. So these events come through EventBridge. The
        # prefix has no slash, so that it matches whether or not the key is URL-encoded.
        MisplacedPredictions:
          Type: EventBridgeRule
          Properties:
            Pattern:
              source: [aws.s3]
              detail-type: [Object Created, Object Deleted]
              detail:
                bucket: {name: [!Ref BucketName]}
                object: {key: [{prefix: predictions}]}
        # Once every function is updated, what an earlier version stored is written again.
        Upgrade:
          Type: EventBridgeRule
          Properties:
            Pattern:
              source: [aws.cloudformation]
              detail-type: [CloudFormation Stack Status Change]
              detail:
                stack-id: [!Ref AWS::StackId]
                status-details: {status: [UPDATE_COMPLETE]}
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
            - Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/outputs/*
                # benchmark.json, in any mix of cases. IAM cannot ignore case.
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/references/*/b????????.????
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/references/*/B????????.????
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject"]
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/slots/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/scores/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/results/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/reports/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rules/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/standings/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/leaderboards/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/rankings/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:DeleteObject"]
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rows/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/*/.ask-*
            - Effect: Allow
              Action: sqs:SendMessage
              Resource:
                - !GetAtt AsrQueue.Arn
                - !GetAtt OcrQueue.Arn
                - !GetAtt TranslationQueue.Arn
                - !GetAtt TransliterationQueue.Arn
                - !GetAtt LeaderboardQueue.Arn
                - !GetAtt FailureQueue.Arn
            - Effect: Allow
              Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:ChangeMessageVisibility"]
              Resource:
                - !GetAtt OutputsQueue.Arn
                - !GetAtt LeaderboardQueue.Arn
                - !GetAtt FailureQueue.Arn

  # The events of systems that are folders. They come in thousands, so the keeper takes
  # them in batches. The delay lets it see whether more files have followed.
  OutputsQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      DelaySeconds: 10
      VisibilityTimeout: 960
      MessageRetentionPeriod: 1209600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 25}

  OutputsQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref OutputsQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: s3.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt OutputsQueue.Arn
            Condition:
              ArnEquals: {"aws:SourceArn": !Sub "arn:${AWS::Partition}:s3:::${BucketName}"}
              StringEquals: {"aws:SourceAccount": !Ref AWS::AccountId}

  OutputsQueueSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt OutputsQueue.Arn
      FunctionName: !Ref KeeperFunction
      BatchSize: 1000
      MaximumBatchingWindowInSeconds: 5
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: 2}

  LeaderboardQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 960
      MessageRetentionPeriod: 1209600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 25}

  LeaderboardQueueSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt LeaderboardQueue.Arn
      FunctionName: !Ref KeeperFunction
      BatchSize: 100
      MaximumBatchingWindowInSeconds: 5
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: 2}

  # Work that has used up its retries. The keeper writes a failed result for it.
  # A message keeps its receive count when it moves here, so the limit is that of
  # the queues that feed this one, plus 25 for the keeper.
  FailureQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 960
      MessageRetentionPeriod: 1209600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 125}

  FailureQueueSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt FailureQueue.Arn
      FunctionName: !Ref KeeperFunction
      BatchSize: 1
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: 2}

  # Work that the keeper could not do. It stays here until a maintainer redrives it.
  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  DeadLetterAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A result or a leaderboard may be missing or stale. Read the log, then redrive the dead letters.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetterQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopic], !Ref AWS::NoValue]

  FailureAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A function used up its retries, or the functions kept starting each other. The result or the log says why.
      Namespace: AWS/SQS
      MetricName: NumberOfMessagesReceived
      Dimensions: [{Name: QueueName, Value: !GetAtt FailureQueue.QueueName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopic], !Ref AWS::NoValue]

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      Auth:
        EnableIamAuthorizer: true
        DefaultAuthorizer: AWS_IAM
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref ApiRateLimit
        ThrottlingBurstLimit: !Ref ApiBurstLimit
      AccessLogSettings:
        DestinationArn: !GetAtt ApiLogs.Arn
        # The log has the route and not the path, because a path holds users' file names.
        Format: >-
          {"requestId":"$context.requestId","time":"$context.requestTime","route":"$context.routeKey",
          "status":"$context.status","ms":"$context.responseLatency","caller":"$context.identity.userArn",
          "ip":"$context.identity.sourceIp"}

  ApiLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  ApiFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      Timeout: 29
      Events:
        Score:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/v1/score"}
        Ulca:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/v1/ulca"}
        Metrics:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/metrics"}
        Benchmarks:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/benchmarks"}
        OpenApi:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/openapi.json"}
        ScoreStored:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/v1/benchmarks/{task}/{benchmark}/score"}
        PutReferences:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: PUT, Path: "/v1/benchmarks/{task}/{benchmark}/references/{file}"}
        PutPredictions:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: PUT, Path: "/v1/benchmarks/{task}/{benchmark}/predictions/{file}"}
        UploadReferences:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/v1/benchmarks/{task}/{benchmark}/references/{file}/upload"}
        UploadPredictions:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/v1/benchmarks/{task}/{benchmark}/predictions/{file}/upload"}
        Result:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/benchmarks/{task}/{benchmark}/results/{file}"}
        Report:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/benchmarks/{task}/{benchmark}/reports/{file}"}
        Leaderboard:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/benchmarks/{task}/{benchmark}/leaderboard"}
        Compare:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/benchmarks/{task}/{benchmark}/compare"}
        Diff:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/benchmarks/{task}/{benchmark}/compare/diff"}
        Standings:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/benchmarks/{task}/{benchmark}/scores"}
        Scores:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/benchmarks/{task}/{benchmark}/scores/{file}"}
        DeleteBenchmark:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: DELETE, Path: "/v1/benchmarks/{task}/{benchmark}"}
        DeleteReferences:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: DELETE, Path: "/v1/benchmarks/{task}/{benchmark}/references/{file}"}
        DeletePredictions:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: DELETE, Path: "/v1/benchmarks/{task}/{benchmark}/predictions/{file}"}
        # API Gateway refuses two names for the variable at one place in a path. So in
        # these routes {file} stands for the part or the team, and {name} for the file.
        PutPartReferences:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: PUT, Path: "/v1/benchmarks/{task}/{benchmark}/references/{file}/{name}"}
        UploadPartReferences:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/v1/benchmarks/{task}/{benchmark}/references/{file}/{name}/upload"}
        ResultOfTeam:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/benchmarks/{task}/{benchmark}/results/{file}/{name}"}
        ReportOfTeam:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/benchmarks/{task}/{benchmark}/reports/{file}/{name}"}
        ScoresOfTeam:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/benchmarks/{task}/{benchmark}/scores/{file}/{name}"}
        DeletePartReferences:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: DELETE, Path: "/v1/benchmarks/{task}/{benchmark}/references/{file}/{name}"}
        DeletePredictionsOfTeam:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: DELETE, Path: "/v1/benchmarks/{task}/{benchmark}/predictions/{file}/{name}"}
        # The routes that TeamPolicy allows.
        TeamRules:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/teams/{team}/benchmarks/{task}/{benchmark}/rules"}
        TeamPrimary:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: PUT, Path: "/v1/teams/{team}/benchmarks/{task}/{benchmark}/primary"}
        TeamPutPredictions:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: PUT, Path: "/v1/teams/{team}/benchmarks/{task}/{benchmark}/predictions/{file}"}
        TeamUploadPredictions:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/v1/teams/{team}/benchmarks/{task}/{benchmark}/predictions/{file}/upload"}
        TeamPredictions:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/teams/{team}/benchmarks/{task}/{benchmark}/predictions"}
        TeamResult:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/teams/{team}/benchmarks/{task}/{benchmark}/results/{file}"}
        TeamLeaderboard:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/teams/{team}/benchmarks/{task}/{benchmark}/leaderboard"}
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/references/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/*
            - Effect: Allow
              Action: ["s3:GetObject", "s3:DeleteObject"]
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/outputs/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rules/*
            - Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/scores/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/results/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rows/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/reports/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/standings/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/leaderboards/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/slots/*

  # The portal faces the internet, and checks the teams' tokens itself.
  PortalApi:
    Type: AWS::Serverless::HttpApi
    Condition: HasPortal
    Properties:
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref PortalRateLimit
        ThrottlingBurstLimit: !Ref PortalBurstLimit
      AccessLogSettings:
        DestinationArn: !GetAtt ApiLogs.Arn
        Format: >-
          {"requestId":"$context.requestId","time":"$context.requestTime","route":"portal","method":"$context.httpMethod",
          "status":"$context.status","ms":"$context.responseLatency","ip":"$context.identity.sourceIp"}

  # Its role has little more than all the teams have together. So a bug in it cannot leak
  # references, the names of their files, reports, rows or a blind benchmark's scores.
  PortalFunction:
    Type: AWS::Serverless::Function
    Condition: HasPortal
    Metadata:
      BuildMethod: makefile
    Properties:
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      Timeout: 29
      Events:
        Everything:
          Type: HttpApi
          Properties: {ApiId: !Ref PortalApi}
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
              Condition:
                StringLike:
                  s3:prefix: [predictions/*, rules/*, work/uploads/*]
            - Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/teams/tokens.json
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rules/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/leaderboards/*
                - !Sub arn:${AWS::Partition}:s3:::${BucketName}/results/*/*/*/*
            # With If-None-Match, S3 refuses to replace a file.
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/*/*/*/*
              Condition:
                "Null": {"s3:if-none-match": "false"}
            # A browser sends a large file in pieces, which wait here.
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
              Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/uploads/*

  SubmitterPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Upload predictions to Tula, and read results and leaderboards.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: execute-api:Invoke
            Resource:
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/POST/v1/score
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/POST/v1/ulca
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/GET/v1/metrics
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/GET/v1/benchmarks
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/GET/v1/openapi.json
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/PUT/v1/benchmarks/*/*/predictions/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/POST/v1/benchmarks/*/*/predictions/*/upload
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/GET/v1/benchmarks/*/*/results/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/GET/v1/benchmarks/*/*/leaderboard
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/GET/v1/benchmarks/*/*/compare
          # A * also matches slashes. So the path of a report named "leaderboard" matches
          # a line above, and the maintainers' routes must be denied by name.
          - Effect: Deny
            Action: execute-api:Invoke
            Resource:
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/PUT/v1/benchmarks/*/*/references/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/POST/v1/benchmarks/*/*/references/*/upload
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/GET/v1/benchmarks/*/*/reports/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/GET/v1/benchmarks/*/*/scores/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/GET/v1/benchmarks/*/*/compare/diff
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/POST/v1/benchmarks/*/*/score
          - Effect: Allow
            Action: ["s3:PutObject", "s3:AbortMultipartUpload"]
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/outputs/*
          - Effect: Allow
            Action: s3:GetObject
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/results/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/leaderboards/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rules/*
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
            Condition:
              StringLike:
                s3:prefix: [predictions/*, outputs/*, results/*, leaderboards/*, rules/*]
          - Effect: Deny
            Action: s3:*
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/references/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/scores/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/standings/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/reports/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rows/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/slots/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/teams/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/work/*

  # One policy serves every team. IAM replaces ${aws:PrincipalTag/tula-team} with the
  # caller's tag. Inside !Sub it is written with a "!", so that CloudFormation leaves it.
  TeamPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Add predictions to Tula for the team in the tula-team tag, and read its results and the leaderboards.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # No * comes before the team, so these cannot match another team's routes.
          - Effect: Allow
            Action: execute-api:Invoke
            Resource:
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/GET/v1/teams/${!aws:PrincipalTag/tula-team}/benchmarks/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/PUT/v1/teams/${!aws:PrincipalTag/tula-team}/benchmarks/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/POST/v1/teams/${!aws:PrincipalTag/tula-team}/benchmarks/*
          # With If-None-Match, S3 refuses to replace a file.
          - Effect: Allow
            Action: s3:PutObject
            Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/predictions/*/*/${!aws:PrincipalTag/tula-team}/*
            Condition:
              "Null": {"s3:if-none-match": "false"}
          - Effect: Allow
            Action: s3:GetObject
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/results/*/*/${!aws:PrincipalTag/tula-team}/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/leaderboards/*
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/rules/*
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
            Condition:
              StringLike:
                s3:prefix:
                  - predictions/*/*/${aws:PrincipalTag/tula-team}/*
                  - results/*/*/${aws:PrincipalTag/tula-team}/*
                  - leaderboards/*
                  - rules/*
          # A * also matches slashes, so predictions/asr/b/other/TEAM/f matches a line
          # above. Without deeper keys, the team's name can only be the fourth step.
          - Effect: Deny
            Action: s3:*
            Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/*/*/*/*/*/*
          - Effect: Deny
            Action: s3:ListBucket
            Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
            Condition:
              StringLike: {"s3:prefix": "*/*/*/*/*/*"}
          # A multipart upload has the time of its start, so it could be finished after
          # the deadline and still count. These are the calls that start and fill one.
          - Effect: Deny
            Action: s3:PutObject
            Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/*
            Condition:
              Bool: {"s3:ObjectCreationOperation": "false"}
          # A caller whose tag is missing or empty can do nothing.
          - Effect: Deny
            Action: ["s3:*", "execute-api:Invoke"]
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
            Condition:
              StringNotLike: {"aws:PrincipalTag/tula-team": "?*"}
          # Nor can one whose tag is not a folder's name. With a slash, it could reach
          # into another team's routes.
          - Effect: Deny
            Action: ["s3:*", "execute-api:Invoke"]
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}
              - !Sub arn:${AWS::Partition}:s3:::${BucketName}/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
            Condition:
              StringLike: {"aws:PrincipalTag/tula-team": ["*/*", ".*"]}

  MaintainerPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Use every route of Tula, and read and write all its files.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: execute-api:Invoke
            Resource: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/$default/*
          - Effect: Allow
            Action: ["s3:ListBucket", "s3:ListBucketVersions"]
            Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}
          - Effect: Allow
            Action: ["s3:GetObject", "s3:GetObjectVersion", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"]
            Resource: !Sub arn:${AWS::Partition}:s3:::${BucketName}/*
          # A redrive reads the dead letters, and sends each back to the queue that it came from.
          - Effect: Allow
            Action:
              - sqs:StartMessageMoveTask
              - sqs:ListMessageMoveTasks
              - sqs:CancelMessageMoveTask
              - sqs:ReceiveMessage
              - sqs:DeleteMessage
              - sqs:GetQueueAttributes
            Resource: !GetAtt DeadLetterQueue.Arn
          - Effect: Allow
            Action: sqs:SendMessage
            Resource: [!GetAtt OutputsQueue.Arn, !GetAtt LeaderboardQueue.Arn, !GetAtt FailureQueue.Arn]

Outputs:
  BucketName:
    Value: !Ref Bucket
  ApiUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  PortalUrl:
    Condition: HasPortal
    Value: !Sub https://${PortalApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  SubmitterPolicy:
    Description: Attach this to those who upload predictions and may trust each other.
    Value: !Ref SubmitterPolicy
  TeamPolicy:
    Description: Attach this to a role or user that has the tag tula-team, and attach no other policy of this stack.
    Value: !Ref TeamPolicy
  MaintainerPolicy:
    Description: Attach this to those who run benchmarks, and attach no other policy of this stack.
    Value: !Ref MaintainerPolicy
  FunctionLogs:
    Value: !Ref FunctionLogs
  DeadLetterQueue:
    Value: !Ref DeadLetterQueue
  DeadLetterQueueArn:
    Description: Give this to `aws sqs start-message-move-task --source-arn` to redrive the dead letters.
    Value: !GetAtt DeadLetterQueue.Arn
