import { pascalCase, policy, REGION, type Resources, sub, type TemplatePart } from '../cloudformation.ts';
import { type Deployment, functionsOf } from '../deployment.ts';
import { readerPolicyName, roleName, workerPolicyName } from '../names.ts';
import { clusterId } from './queues.ts';
import { functionStatements, readingRight, workerStatements } from './statements.ts';

const TRUST_LAMBDA = policy([
  { Effect: 'Allow', Principal: { Service: 'lambda.amazonaws.com' }, Action: ['sts:AssumeRole'] },
]);

/** A role for each function. Workers and those who only read get a policy, since their roles belong to others. */
export function roles(deployment: Deployment): TemplatePart {
  const { stage, config } = deployment;
  const Resources: Resources = {};
  for (const name of functionsOf(config)) {
    Resources[`${pascalCase(name)}Role`] = {
      Type: 'AWS::IAM::Role',
      Properties: {
        RoleName: sub(roleName(stage, REGION, name)),
        AssumeRolePolicyDocument: TRUST_LAMBDA,
        PermissionsBoundary: config.stack.permissionsBoundaryArn,
        Policies: [{ PolicyName: name, PolicyDocument: policy(functionStatements(deployment, name)) }],
      },
    };
  }
  Resources.ReadOnlyPolicy = {
    Type: 'AWS::IAM::ManagedPolicy',
    Properties: {
      ManagedPolicyName: sub(readerPolicyName(stage, REGION)),
      PolicyDocument: policy(readingRight(deployment)),
    },
  };
  for (const cluster of config.workers) {
    Resources[`WorkerPolicy${clusterId(cluster)}`] = {
      Type: 'AWS::IAM::ManagedPolicy',
      Properties: {
        ManagedPolicyName: sub(workerPolicyName(stage, REGION, cluster)),
        PolicyDocument: policy(workerStatements(deployment, cluster)),
      },
    };
  }
  return { Resources };
}
