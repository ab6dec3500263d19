import { NOTIFICATION_SOURCE } from '../../shared/model/notification.ts';
import { allow, allowService, arn, arnOf, policy, REGION, type Resources, ref, sub } from '../cloudformation.ts';
import { type Deployment, notificationTopicOf } from '../deployment.ts';
import { busName, namePrefix } from '../names.ts';

/** The rule that sends each notification's sentence to a topic. It has a role, since the topic's policy is its owner's. */
export function notificationResources({ stage, config }: Pick<Deployment, 'stage' | 'config'>): Resources {
  const topic = notificationTopicOf(config);
  if (topic === undefined) return {};
  const Name = `${namePrefix(stage)}-notifications`;
  const rule = arn('events', `rule/${busName(stage)}/${Name}`);
  return {
    NotificationsRole: {
      Type: 'AWS::IAM::Role',
      Properties: {
        RoleName: sub(`${namePrefix(stage)}-${REGION}-notify`),
        PermissionsBoundary: config.stack.permissionsBoundaryArn,
        AssumeRolePolicyDocument: policy([allowService('events', ['sts:AssumeRole'], undefined, [rule])]),
        Policies: [{ PolicyName: 'notify', PolicyDocument: policy([allow('Publish', ['sns:Publish'], [topic])]) }],
      },
    },
    NotificationsRule: {
      Type: 'AWS::Events::Rule',
      Properties: {
        Name,
        Description: "Sends kubenudge's notifications to a topic",
        State: 'ENABLED',
        EventBusName: { 'Fn::GetAtt': ['Bus', 'Name'] },
        // Member accounts may put events on this bus too, with any source.
        EventPattern: { source: [NOTIFICATION_SOURCE], account: [ref('AWS::AccountId')] },
        Targets: [{ Id: 'topic', Arn: topic, RoleArn: arnOf('NotificationsRole'), InputPath: '$.detail.summary' }],
      },
    },
  };
}
