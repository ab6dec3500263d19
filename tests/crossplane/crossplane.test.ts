/**
 * kubenudge beside upjet's connector, over the real Terraform provider, and beside Crossplane's composite controllers.
 * The cases mostly wait, so they are gathered in one file, where they run side by side in one cluster.
 */
import './cases/drift.ts';
import './cases/answers.ts';
import './cases/breaker.ts';
import './cases/composites.ts';
import './cases/own-writes.ts';
import './cases/polls.ts';
import './cases/savings.ts';
import './cases/who.ts';
