import {
  type AdvancedEventSelector,
  CloudTrailClient,
  DescribeTrailsCommand,
  GetEventSelectorsCommand,
  type GetEventSelectorsResponse,
  GetTrailStatusCommand,
  type Trail,
} from '@aws-sdk/client-cloudtrail';
import { partitionOf } from '../../../infra/regions.ts';
import type { Check } from '../../../shared/admin/views.ts';
import { type Hub, templateCommand } from '../../../shared/clouds/cloud.ts';
import { messageOf } from '../../../shared/errors.ts';
import { type Admin, hubOf } from '../context.ts';
import { failed, passed, someOf, warning } from './checks.ts';
import { servicesInUse } from './services.ts';

const STAGE = 'trail';

/** The members' template makes its trail only in the global services' region. In the hub's own account and region, it makes nothing else. */
function howToAddTrail(hub: Hub): string {
  const [region] = partitionOf(hub.region).globalRegions;
  const need = 'EventBridge gets API calls only while a trail logs the management writes of all regions';
  return `${need}; to add one, apply what ${templateCommand(hub, '--account', hub.account, '--trail')} prints in ${hub.account}, in ${region}`;
}

/** A trail can leave out only this source and that of the RDS Data API, whose calls change no resource. */
const KMS = 'kms.amazonaws.com';

function takesWrites({ FieldSelectors = [] }: AdvancedEventSelector): boolean {
  const allowed = (field: string) => FieldSelectors.find(({ Field }) => Field === field)?.Equals;
  return (
    (allowed('eventCategory')?.includes('Management') ?? false) && (allowed('readOnly')?.includes('false') ?? true)
  );
}

/** For each selector that takes management writes, the sources that it leaves out. */
const exclusionsOf = ({ EventSelectors = [], AdvancedEventSelectors = [] }: GetEventSelectorsResponse): string[][] => [
  ...EventSelectors.filter((each) => each.IncludeManagementEvents !== false && each.ReadWriteType !== 'ReadOnly').map(
    (each) => each.ExcludeManagementEventSources ?? [],
  ),
  ...AdvancedEventSelectors.filter(takesWrites).map(({ FieldSelectors = [] }) =>
    FieldSelectors.flatMap(({ Field, NotEquals = [] }) => (Field === 'eventSource' ? NotEquals : [])),
  ),
];

const LEAVES_OUT_KMS = 'leaves out the calls of KMS';

/** Why a trail is not enough, or undefined if it is. */
async function flawOf(client: CloudTrailClient, trail: Trail): Promise<string | undefined> {
  const { TrailARN, IsMultiRegionTrail, IncludeGlobalServiceEvents } = trail;
  if (!IsMultiRegionTrail) return 'is a single-region trail, so the calls of other regions are missed';
  if (IncludeGlobalServiceEvents === false) return 'leaves out global services such as IAM';
  if (!(await client.send(new GetTrailStatusCommand({ Name: TrailARN }))).IsLogging) return 'is not logging';
  const exclusions = exclusionsOf(await client.send(new GetEventSelectorsCommand({ TrailName: TrailARN })));
  if (exclusions.length === 0) return 'leaves out management writes';
  return exclusions.every((sources) => sources.includes(KMS)) ? LEAVES_OUT_KMS : undefined;
}

/** Whether some trail covers every region of the stack's own account. */
export async function checkTrail(admin: Admin): Promise<Check> {
  const client = new CloudTrailClient(admin.aws('cloudtrail'));
  const { trailList = [] } = await client.send(new DescribeTrailsCommand({ includeShadowTrails: true }));
  const flaws: string[] = [];
  const unreadable: string[] = [];
  let lacksOnlyKms = false;
  for (const trail of trailList) {
    try {
      const flaw = await flawOf(client, trail);
      if (!flaw) return passed(STAGE, `${trail.Name} logs management writes`);
      lacksOnlyKms ||= flaw === LEAVES_OUT_KMS;
      flaws.push(`${trail.Name} ${flaw}`);
    } catch (error) {
      // An organisation's trail need not let a member account look at it.
      unreadable.push(`${trail.Name} cannot be read (${messageOf(error)})`);
    }
  }
  if (unreadable.length > 0)
    return warning(STAGE, someOf([...unreadable, ...flaws]), 'ask its owner whether it logs management writes');
  if (lacksOnlyKms) {
    const fix = `stop excluding ${KMS} in the trail's event selectors, or put the kinds of KMS in exclude.kinds`;
    return ((await servicesInUse(admin)).includes('kms') ? failed : warning)(STAGE, someOf(flaws), fix);
  }
  return failed(STAGE, someOf(flaws) || 'no trail covers this account and region', howToAddTrail(hubOf(admin)));
}
