import {
  configKindOf,
  type ProviderAccounts,
  providerAccountOf,
  providerConfigRefOf,
} from '../../../shared/clouds/provider-configs.ts';
import { POLL_ANNOTATION } from '../../../shared/controllers/poll-interval.ts';
import { type Profile, profileFor } from '../../../shared/controllers/profiles.ts';
import { annotationOf, answerField, pausedBy } from '../../../shared/controllers/state.ts';
import { valueAt } from '../../../shared/json.ts';
import { type KnownGap, knownGapOf } from '../../../shared/matching/gaps.ts';
import { createIdentifier } from '../../../shared/matching/identify.ts';
import { directNudge, type Work } from '../../../shared/model/nudge.ts';
import { type KubeObject, kindId, objectName, ownerOf } from '../../../shared/model/target.ts';
import { canBeNudged } from '../../../shared/polls/entries.ts';
import { parseGoDuration } from '../../../shared/providers/durations.ts';
import type { Provider } from '../../../shared/providers/find.ts';
import { type Obstacle, obstaclesOf, type Setup } from './obstacles.ts';

type Typed = Pick<KubeObject, 'apiVersion' | 'kind'>;

/** What is kept of one object. */
export interface CountedObject {
  readonly name: string;
  /** Its AWS ProviderConfig, as a key of the `providerConfigs` setting. */
  readonly providerConfig: string | undefined;
  readonly isRoutable: boolean;
  /** It is covered if there are none. */
  readonly obstacles: readonly Obstacle[];
  /** Its poll-interval annotation in milliseconds, if that is valid and its controller is of the sort that reads one. */
  readonly annotatedPoll: number | undefined;
  readonly isPaused: boolean;
  /** False if the settings or its annotation tell kubenudge to leave it alone. */
  readonly canBeNudged: boolean;
  readonly renewsCredential: boolean;
  /** What decides the budgets that a nudge of it spends. */
  readonly spender: Pick<Work, 'target' | 'service' | 'account'>;
}

/** What was seen of one kind. */
export interface CountedKind extends Typed {
  readonly profile: Profile;
  readonly objects: CountedObject[];
  /** Whether it has the field that its controller answers a nudge in. Undefined if that is not known. */
  hasAnswerField?: boolean;
  /** True if one of its objects shows an answer, and false if some have been nudged and none does. */
  hasAnswered?: boolean;
  /** The known gap of the kind, or of one of its objects. */
  gap?: KnownGap;
  /** Why its listing did not finish. */
  error?: string;
}

/** A kind as it was found, with the program that serves it. */
export interface SurveyedKind extends CountedKind {
  readonly provider: Provider;
}

/** The kinds that one provider serves. */
export type ProviderKinds = readonly [SurveyedKind, ...SurveyedKind[]];

export const pollsMoreOften = ({ provider }: SurveyedKind, than: number): boolean => (provider.poll ?? 0) < than;

export const isCovered = ({ obstacles }: CountedObject): boolean => obstacles.length === 0;

/** Sorts objects by kind, and keeps only the name of each and what was found about it. */
export class Census {
  readonly #setup: Setup;
  readonly #accounts: ProviderAccounts;
  readonly #identify: ReturnType<typeof createIdentifier>;
  readonly #kinds = new Map<string, CountedKind>();

  constructor(setup: Setup, accounts: ProviderAccounts) {
    this.#setup = setup;
    this.#accounts = accounts;
    this.#identify = createIdentifier(setup.config);
  }

  get kinds(): CountedKind[] {
    return [...this.#kinds.values()];
  }

  add(object: KubeObject): CountedKind {
    const counted = this.#entryOf(object);
    const identity = this.#identify(object, {
      cluster: this.#setup.cluster,
      roleAccount: providerAccountOf(this.#accounts, object),
    });
    const isCrossplane = counted.profile.name === 'crossplane' || valueAt(object.spec, 'forProvider') !== undefined;
    const { apiVersion, kind, metadata } = object;
    const target = { cluster: '', apiVersion, kind, plural: '', name: metadata.name, owner: ownerOf(object) };
    const { service, account } = directNudge('catch-up', target, identity.keys[0], '', 0);
    const gap = knownGapOf(object);
    counted.objects.push({
      name: objectName(object.metadata),
      providerConfig: configKindOf(object) && objectName(providerConfigRefOf(object)),
      isRoutable: identity.keys.length > 0,
      obstacles: obstaclesOf(object, identity, this.#setup),
      annotatedPoll: isCrossplane ? parseGoDuration(annotationOf(object, POLL_ANNOTATION) ?? '') : undefined,
      isPaused: pausedBy(counted.profile, object) !== undefined,
      canBeNudged: canBeNudged(identity),
      renewsCredential: gap?.renewsCredential === true,
      spender: { target, service, account },
    });
    counted.gap ??= gap;
    const field = answerField(counted.profile);
    if (field && valueAt(object, field) !== undefined) {
      counted.hasAnswerField = true;
      counted.hasAnswered = true;
    } else if (annotationOf(object, counted.profile.annotation) !== undefined) counted.hasAnswered ??= false;
    return counted;
  }

  fail(kind: Typed, error: string): void {
    this.#entryOf(kind).error = error;
  }

  #entryOf(sample: Typed): CountedKind {
    const { apiVersion, kind } = sample;
    const counted = this.#kinds.get(kindId(sample)) ?? {
      apiVersion,
      kind,
      profile: profileFor(this.#setup.config, sample),
      objects: [],
    };
    this.#kinds.set(kindId(sample), counted);
    return counted;
  }
}
