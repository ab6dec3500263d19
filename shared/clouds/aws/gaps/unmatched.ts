/** Changes that the cloud does report, but in a way that does not lead to the object. */
import { type KnownGaps, of } from '../../gap.ts';
import { ack, community, upjet } from '../kinds.ts';

export const UNMATCHED: KnownGaps = {
  'result-of-a-call': {
    misses: 'most',
    reason: 'it holds the result of one call, and no event concerns it afterwards',
    objects: [of(upjet('kms', 'Ciphertext')), of(upjet('lambda', 'Invocation'))],
  },
  'unheld-association': {
    misses: 'some',
    reason: 'a call that ends one of its associations names only the association, whose id it does not hold',
    objects: [of(upjet('ec2', 'NetworkACL', 'DefaultNetworkACL')), of(ack('ec2', 'Subnet'))],
  },
  'unmatched-calls': {
    misses: 'some',
    reason: 'some of its calls, as its API model gives them, do not wake it',
    objects: [
      of(upjet('chime', 'VoiceConnectorGroup')),
      of(upjet('cloudwatchlogs', 'Stream')),
      of(upjet('codepipeline', 'CustomActionType')),
      of(upjet('efs', 'ReplicationConfiguration')),
      of(upjet('iam', 'VirtualMfaDevice')),
      of(upjet('opensearchserverless', 'SecurityConfig')),
      of(upjet('rds', 'DBInstanceAutomatedBackupsReplication')),
      of(upjet('s3control', 'AccessPointPolicy')),
      of(upjet('servicediscovery', '*Namespace')),
      of(upjet('ses', 'ReceiptFilter')),
      of(community('apigateway', 'APIKey')),
      of(community('ec2', 'LaunchTemplateVersion')),
      of(community('servicediscovery', '*Namespace')),
      of(ack('acmpca', 'Certificate', 'CertificateAuthorityActivation')),
      of(ack('apigateway', 'APIKey')),
      of(ack('bedrock', 'InferenceProfile')),
      of(ack('bedrockagentcorecontrol', 'AgentRuntimeEndpoint')),
      of(ack('lambdamicrovms', 'MicrovmImage')),
      of(ack('secretsmanager', 'Secret')),
    ],
  },
  'cloud-control': {
    misses: 'most',
    reason: "only Cloud Control's calls wake it, not those of the resource's own service",
    objects: [of(upjet('cloudcontrol', 'Resource'))],
  },
  'no-api-model': {
    misses: 'some',
    reason: 'its service has no API model to check the rules against',
    objects: ['elastictranscoder', 'evidently', 'qldb'].map((group) => of(upjet(group, '*'))),
  },
};
