/** The links that end when the resource at their other end goes, which is often a resource of another service. */
import type { Reach, SideEffect } from './effect.ts';

const WEB_ACL: Reach = { service: 'wafv2', kinds: /^WebACLAssociation$/, ids: ['{resourceArn}'] };
const SHARE: Reach = { service: 'ram', ids: ['{resourceArn}'] };
/** Lambda disables a mapping whose queue or stream has gone. */
const MAPPING: Reach = { service: 'lambda', kinds: /^EventSourceMapping$/, ids: ['{eventSourceArn}'] };

/** A scalable target spells its resource as `service/main/cart`, `table/orders` or `cluster:orders`. */
const scaling = (prefix: string): Reach => ({ service: 'autoscaling', ids: [`{resourceId~${prefix}*}`] });

const flowLogs = (field: string): Reach => ({ kinds: /^FlowLog$/, ids: [`{${field}|resourceId}`] });

/** When a route's next hop is deleted, the route stays as a black hole. Route tables of provider-upjet-aws do not show that. */
const routesBy = (field: string): Reach => ({
  kinds: /^Route(Table)?$/,
  ids: [`{${field}Id|routes.${field}Id|routes.${field}ID}`],
});

const EC2: readonly Omit<SideEffect, 'service'>[] = [
  {
    calls: ['TerminateInstances'],
    notice: { name: 'EC2 Instance State-change Notification', when: { field: 'detail.state', is: 'terminated' } },
    name: /^i-\w+$/,
    reaches: [
      {
        kinds: /^(EIP|Address|NetworkInterface|Volume)/,
        ids: ['{instance|instanceId|attachment.instance|attachments.instanceID}'],
      },
      routesBy('instance'),
      // Of a classic load balancer, only the instances in its spec count. Its Auto Scaling groups add and remove the rest.
      {
        service: 'elasticloadbalancing',
        ids: ['{targetId|instance|instanceId|targets.id|spec.forProvider.instances}'],
      },
      { service: 'vpclattice', ids: ['{target.id}'] },
      { service: 'licensemanager', ids: ['{resourceArn}'] },
    ],
  },
  {
    // A rule or a route does not say which VPC it is in, and those of a VPC's defaults go with it. So every VPC has the
    // same name here, and its deletion wakes all of them in its account and region.
    calls: ['DeleteVpc'],
    name: /^(vpc)-\w+$/,
    reaches: [{ kinds: /^(SecurityGroup\w*Rule|NetworkACLRule|Route)$/, ids: ['vpc-any'] }],
  },
  {
    calls: ['DeleteVpc'],
    name: /^vpc-\w+$/,
    reaches: [
      // Subnets, gateways and the like have to be deleted first, by calls of their own.
      { kinds: /^Default|Association$|CIDRBlock|Peering/, ids: ['{vpcId}'] },
      flowLogs('vpcId'),
      { service: 'route53resolver', ids: ['{vpcId|resourceId}'] },
      { service: 'route53profiles', ids: ['{resourceId}'] },
      { service: 'vpclattice', kinds: /Association/, ids: ['{vpcIdentifier}'] },
    ],
  },
  {
    calls: ['DeleteSubnet'],
    name: /^subnet-\w+$/,
    reaches: [
      {
        kinds: /Association$|Reservation$|^RouteTable$/,
        ids: ['{subnetId|associations.subnetId|associations.subnetID}'],
      },
      flowLogs('subnetId'),
      SHARE,
    ],
  },
  {
    calls: ['DeleteNetworkInterface'],
    name: /^eni-\w+$/,
    reaches: [
      { kinds: /^EIP|^Address$|Attachment$|Multicast/, ids: ['{networkInterface|networkInterfaceId}'] },
      flowLogs('eniId|networkInterfaceId'),
      routesBy('networkInterface'),
    ],
  },
  {
    calls: ['DeleteNatGateway'],
    name: /^nat-\w+$/,
    reaches: [routesBy('natGateway'), flowLogs('regionalNatGatewayId')],
  },
  { calls: ['DetachInternetGateway', 'DeleteInternetGateway'], name: /^igw-\w+$/, reaches: [routesBy('gateway')] },
  {
    calls: ['DeleteEgressOnlyInternetGateway'],
    name: /^eigw-\w+$/,
    reaches: [routesBy('egressOnlyGateway'), routesBy('egressOnlyInternetGateway')],
  },
  {
    calls: ['DetachVpnGateway', 'DeleteVpnGateway'],
    name: /^vgw-\w+$/,
    reaches: [routesBy('gateway'), { kinds: /Propagation/, ids: ['{vpnGatewayId}'] }],
  },
  {
    calls: ['DeleteVpcEndpoints'],
    name: /^vpce-\w+$/,
    anyAccount: true,
    reaches: [{ kinds: /^VPCEndpoint./, ids: ['{vpcEndpointId}'] }, routesBy('vpcEndpoint')],
  },
  {
    calls: ['DeleteVpcPeeringConnection', 'RejectVpcPeeringConnection'],
    name: /^pcx-\w+$/,
    reaches: [routesBy('vpcPeeringConnection')],
  },
  {
    calls: ['DeleteTransitGateway'],
    name: /^tgw-\w+$/,
    reaches: [{ kinds: /^TransitGateway.*Table$/, ids: ['{transitGatewayId}'] }, flowLogs('transitGatewayId'), SHARE],
  },
  {
    calls: [
      'DeleteTransitGatewayVpcAttachment',
      'DeleteTransitGatewayPeeringAttachment',
      'DeleteTransitGatewayConnect',
    ],
    name: /^tgw-attach-\w+$/,
    reaches: [{ ids: ['{transitGatewayAttachmentId|transportAttachmentId}'] }],
  },
];

export const LINKS: readonly SideEffect[] = [
  ...EC2.map((effect) => ({ service: 'ec2', ...effect })),
  // The ARN of a stage starts with its API's id, and that of a listener with its load balancer's name and id.
  { service: 'apigateway', calls: ['DeleteRestApi'], name: /^[^/]+/, reaches: [WEB_ACL] },
  { service: 'apigateway', calls: ['DeleteStage'], name: /^[^/]+\/stage\/.+/, reaches: [WEB_ACL] },
  {
    service: 'elasticloadbalancing',
    calls: ['DeleteLoadBalancer'],
    name: /^(?:app|net|gwy)\/[^/]+\/[^/]+/,
    reaches: [{ ids: ['{loadBalancerArn|listenerArn|arn}'] }, WEB_ACL],
  },
  {
    service: 'elasticloadbalancing',
    calls: ['DeleteTargetGroup'],
    reaches: [{ service: 'autoscaling', kinds: /^Attachment$/, ids: ['{lbTargetGroupArn|albTargetGroupArn}'] }],
  },
  { service: 'apprunner', calls: ['DeleteService'], reaches: [WEB_ACL] },
  { service: 'appsync', calls: ['DeleteGraphqlApi'], reaches: [WEB_ACL] },
  { service: 'cognitoidp', calls: ['DeleteUserPool'], reaches: [WEB_ACL] },
  {
    service: 'dynamodb',
    calls: ['DeleteTable'],
    name: /^(?:table\/)?([^/]+)/,
    reaches: [{ kinds: /^(?!Backup$)/, ids: ['{tableName|resourceArn}'] }, scaling('table/'), MAPPING],
  },
  { service: 'ecs', calls: ['DeleteService'], name: /^service\/.+/, reaches: [scaling('service/')] },
  {
    service: 'glue',
    calls: ['DeleteDatabase'],
    reaches: [
      { kinds: /Table|Function/, ids: ['database/{databaseName}'] },
      { service: 'lakeformation', ids: ['database/{database.name|table.databaseName|tableWithColumns.databaseName}'] },
    ],
  },
  {
    service: 'glue',
    calls: ['DeleteTable', 'BatchDeleteTable'],
    name: /^table\/.+/,
    reaches: [
      {
        service: 'lakeformation',
        ids: ['table/{table.databaseName|tableWithColumns.databaseName}/{table.name|tableWithColumns.name}'],
      },
    ],
  },
  {
    service: 'identitystore',
    calls: ['DeleteGroup', 'DeleteUser'],
    reaches: [
      { kinds: /Membership/, ids: ['{groupId}', '{memberId}'] },
      { service: 'sso', ids: ['{principalId}'] },
    ],
  },
  {
    service: 'kinesis',
    calls: ['DeleteStream'],
    reaches: [{ ids: ['{streamArn}'] }, { service: 'dynamodb', kinds: /Destination/, ids: ['{streamArn}'] }, MAPPING],
  },
  {
    service: 'rds',
    calls: ['DeleteDBCluster'],
    notice: { name: 'RDS DB Cluster Event', when: { field: 'detail.EventCategories', is: 'deletion' } },
    name: /^cluster[/:](.+)/,
    reaches: [
      { kinds: /^(?!.*Snapshot$)/, ids: ['cluster/{dbClusterIdentifier|clusterIdentifier|resourceArn}'] },
      scaling('cluster:'),
    ],
  },
  { service: 'sqs', calls: ['DeleteQueue'], reaches: [MAPPING] },
  {
    service: 'sns',
    calls: ['DeleteTopic'],
    reaches: [{ ids: ['{topicArn}'] }, { service: 'autoscaling', ids: ['{topicArn}'] }],
  },
];
