import { expect, test } from "vitest";
import type { Phase } from "@/lib/alerts/message";
import { alertSchema, channelSchema } from "@/lib/alerts/schemas";
import { PURPOSES } from "@/lib/auth/links";
import { ROLES, SCOPES } from "@/lib/auth/roles";
import { auditEntrySchema } from "@/lib/auth/schemas";
import { BULK_STATES } from "@/lib/bulk/schemas";
import {
  FILE_STATES,
  OUTCOMES,
  REASONS,
  REJECTION_REASONS,
  TERMINAL_OUTCOMES,
  VERDICTS,
  VIAS,
} from "@/lib/common/words";
import { db } from "@/lib/db/client";
import { PROBLEM_VERDICTS } from "@/lib/deliveries/needs-attention";
import { FORWARD_STATES, FORWARD_TYPES, NOTICE_TYPES } from "@/lib/forwarding/words";
import { EVICTION_RANK } from "@/lib/ingest/rejection-statement";
import { FACETS, GRAINS } from "@/lib/jobs/summaries/facets";
import { BUDGETS } from "@/lib/polling/budget";
import { POLL_REASONS } from "@/lib/polling/schemas";
import { PRICE_UNITS } from "@/lib/prices/terms";
import { PROVIDER_FAILURES } from "@/lib/providers/api-error";
import { REDELIVERY_METHODS, REDELIVERY_STATUSES } from "@/lib/redelivery/schemas";
import { sourceSchema, UNCERTAIN_JOB_CHOICES } from "@/lib/sources/schemas";
import { useDatabase } from "../support/database";

useDatabase();

/** A test message is sent at once, and never stored. */
const STORED_PHASES: Record<Exclude<Phase, "test">, true> = { started: true, cleared: true };

/** When one of these lists changes, add a migration that replaces the constraint `TABLE_COLUMN_check`. */
const CLOSED_SETS: Record<string, readonly (string | number)[]> = {
  "access_links.purpose": Object.keys(PURPOSES),
  "access_links.role": ROLES,
  "alert_channels.format": channelSchema.shape.format.options,
  "alert_messages.phase": Object.keys(STORED_PHASES),
  "alerts.kind": alertSchema.shape.kind.options,
  "api_budgets.budget": BUDGETS,
  "api_budgets.problem": PROVIDER_FAILURES,
  "api_tokens.scopes": SCOPES,
  "audit_entries.actor_kind": auditEntrySchema.shape.actorKind.options,
  "bulk_runs.state": BULK_STATES,
  "deliveries.eviction_rank": Object.values(EVICTION_RANK),
  "deliveries.first_reason": REASONS,
  "deliveries.first_verdict": PROBLEM_VERDICTS,
  "deliveries.reason": REASONS,
  "deliveries.verdict": VERDICTS,
  "destinations.events": FORWARD_TYPES,
  "destinations.outcomes": TERMINAL_OUTCOMES,
  "events.outcome": OUTCOMES,
  "feed_notices.notice": NOTICE_TYPES,
  "files.state": FILE_STATES,
  "forwards.notice": NOTICE_TYPES,
  "forwards.state": FORWARD_STATES,
  "job_changes.outcome": OUTCOMES,
  "job_summaries.facet": Object.keys(FACETS),
  "job_summaries.minutes": GRAINS,
  "job_summaries.outcome": OUTCOMES,
  "jobs.outcome": OUTCOMES,
  "jobs.via": VIAS,
  "polls.reason": POLL_REASONS,
  "prices.per": PRICE_UNITS,
  "redeliveries.failure": PROVIDER_FAILURES,
  "redeliveries.method": REDELIVERY_METHODS,
  "redeliveries.status": REDELIVERY_STATUSES,
  "rejection_groups.reason": REJECTION_REASONS,
  "sources.expired_as": sourceSchema.shape.expiredAs.options,
  "sources.uncertain_jobs": UNCERTAIN_JOB_CHOICES,
  "users.role": ROLES,
};

test("each constraint allows exactly the values of the list that it mirrors", async () => {
  const constraints = await db().$queryRaw<{ name: string; allowed: string[] }[]>`
    SELECT conrelid::regclass || '.' || attname AS name,
      substring(pg_get_constraintdef(oid) FROM '[{].*[}]')::text[] AS allowed
    FROM pg_constraint JOIN pg_attribute ON (attrelid, attnum) = (conrelid, conkey[1])
    WHERE contype = 'c' AND connamespace = 'public'::regnamespace`;
  const inDatabase = constraints.map(({ name, allowed }) => [name, allowed.sort()]);
  const inCode = Object.entries(CLOSED_SETS).map(([name, values]) => [name, values.map(String).sort()]);
  expect(inDatabase.sort()).toEqual(inCode.sort());
});

test("a value outside its set is refused, alone or in a list", async () => {
  const user = { email: "someone@example.com", role: "owner" };
  await expect(db().user.create({ data: user })).rejects.toThrow(/users_role_check/);
  const token = { name: "App", tokenHash: "hash", ending: "abcd", createdBy: "", scopes: ["read", "write"] };
  await expect(db().apiToken.create({ data: token })).rejects.toThrow(/api_tokens_scopes_check/);
});
