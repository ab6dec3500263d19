/**
 * The calls whose work goes on for minutes, with no notice at its end. The first reconcile may still see the old state,
 * so their targets are woken once more. Instances, keys, and RDS's instances and clusters are missing because they have a notice.
 */
import { HOUR } from '../../../clock.ts';
import { serviceName } from '../services/index.ts';

const QUARTER_HOUR = HOUR / 4;

/** How long each call may take. These are generous, since a wake-up that comes too early costs a whole poll. */
export const SLOW_CALLS: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  apprunner: { DeleteService: HOUR },
  aps: { DeleteWorkspace: QUARTER_HOUR },
  autoscaling: { DeleteAutoScalingGroup: 2 * HOUR },
  bedrockagentcore: { DeleteAgentRuntime: HOUR, DeleteGateway: HOUR, DeleteHarness: HOUR, DeleteMemory: HOUR },
  cassandra: { DeleteKeyspace: QUARTER_HOUR, DropKeyspace: QUARTER_HOUR },
  cloud9: { DeleteEnvironment: HOUR },
  cloudsearch: { DeleteDomain: 2 * HOUR },
  connect: { DeleteInstance: HOUR },
  directconnect: { DeleteConnection: HOUR, DeleteLag: HOUR, DeleteVirtualInterface: HOUR },
  ds: { DeleteDirectory: 2 * HOUR },
  dynamodb: { DeleteTable: QUARTER_HOUR },
  ec2: {
    DeleteIpam: HOUR,
    DeleteIpamPool: HOUR,
    DeleteNatGateway: QUARTER_HOUR,
    DeleteTransitGateway: HOUR,
    DeleteTransitGatewayConnect: HOUR,
    DeleteTransitGatewayPeeringAttachment: HOUR,
    DeleteTransitGatewayRouteTable: HOUR,
    DeleteTransitGatewayVpcAttachment: HOUR,
    DeleteVpcEndpoints: QUARTER_HOUR,
    DeleteVpnConnection: HOUR,
    DetachVpnGateway: HOUR,
  },
  ecs: { DeleteCluster: HOUR, DeleteService: HOUR },
  eks: { DeleteCluster: HOUR },
  elasticache: { DeleteReplicationGroup: 2 * HOUR, DeleteUser: HOUR },
  elasticbeanstalk: { DeleteApplication: HOUR },
  elasticfilesystem: { DeleteFileSystem: QUARTER_HOUR },
  es: { DeleteDomain: 2 * HOUR, DeleteElasticsearchDomain: 2 * HOUR },
  fsx: { DeleteFileSystem: 2 * HOUR },
  grafana: { DeleteWorkspace: HOUR },
  kafka: { DeleteCluster: 2 * HOUR },
  kendra: { DeleteIndex: 2 * HOUR },
  kinesis: { DeleteStream: QUARTER_HOUR },
  kinesisanalytics: { DeleteApplication: HOUR },
  lightsail: { DeleteInstance: QUARTER_HOUR, DeleteLoadBalancer: QUARTER_HOUR },
  memorydb: { DeleteUser: HOUR },
  mq: { DeleteBroker: HOUR },
  networkfirewall: { DeleteFirewall: HOUR },
  networkmanager: { DeleteGlobalNetwork: HOUR },
  rds: { DeleteDBProxy: HOUR },
  redshift: { DeleteCluster: 2 * HOUR },
  redshiftserverless: { DeleteWorkgroup: HOUR },
  route53recoverycontrol: { DeleteCluster: QUARTER_HOUR, DeleteControlPanel: QUARTER_HOUR },
  sagemaker: { DeleteDomain: HOUR, DeleteEndpoint: HOUR },
  scheduler: { DeleteScheduleGroup: HOUR },
  transfer: { DeleteServer: HOUR },
  vpclattice: { DeleteService: QUARTER_HOUR, DeleteServiceNetwork: QUARTER_HOUR, DeleteTargetGroup: QUARTER_HOUR },
};

const BY_ACTION = new Map(
  Object.entries(SLOW_CALLS).flatMap(([service, calls]) =>
    Object.entries(calls).map(([call, duration]) => [`${service}:${call}`, duration]),
  ),
);

/** How long the work of an action such as `eks:DeleteCluster` may go on after its event, if it is slow. */
export function durationOf(action: string): number | undefined {
  const [service = '', call] = action.split(':');
  return BY_ACTION.get(`${serviceName(service)}:${call}`);
}
