import { expect, it } from 'vitest';
import { PROJECT, TOPIC, topicObject, topicUpdated, WITH_GOOGLE } from '../../support/google.ts';
import { eventually, patched } from '../../support/pipeline.ts';
import { startAdmin } from './support.ts';

const CONTROLLER = `crossplane@${PROJECT}.iam.gserviceaccount.com`;

function updatedBy(principalEmail, callerSuppliedUserAgent) {
  const entry = topicUpdated('orders');
  const caller = { authenticationInfo: { principalEmail }, requestMetadata: { callerSuppliedUserAgent } };
  return { ...entry, insertId: principalEmail, protoPayload: { ...entry.protoPayload, ...caller } };
}

it("explain and changes tell a person's change in Google Cloud from the controller's own", async () => {
  const { context, register, sync, send, json } = await startAdmin({ settings: WITH_GOOGLE });
  const gke = await context('gke');
  await gke.install(TOPIC);
  for (const object of [topicObject('orders'), topicObject('mail')]) await gke.apply(object);
  await register('gke', { controllerRoles: [CONTROLLER] });
  await sync('gke');

  await send(updatedBy('dana@example.com', 'google-cloud-sdk gcloud/530.0.0'), updatedBy(CONTROLLER, 'Terraform/1.5'));
  await eventually(async () => {
    const { targets } = await json('explain', `projects/${PROJECT}/topics/orders`);
    const outcomes = targets.flatMap(({ events }) => events.map(({ principal, outcome }) => `${principal} ${outcome}`));
    expect(outcomes.sort()).toEqual([`${CONTROLLER} own-write`, 'dana@example.com scheduled']);
    expect(await json('changes', '--outside', '--account', PROJECT)).toMatchObject([
      { principal: 'dana@example.com', via: 'cli' },
    ]);
    expect(patched(gke)).toContain('orders');
  });
  expect(patched(gke)).not.toContain('mail');
});
