import { z } from "zod";
import * as alerts from "@/lib/alerts/schemas";
import { ROLES, SCOPES } from "@/lib/auth/roles";
import * as auth from "@/lib/auth/schemas";
import * as bulk from "@/lib/bulk/schemas";
import { jobErrorSchema } from "@/lib/common/shown-error";
import * as words from "@/lib/common/words";
import * as deliveries from "@/lib/deliveries/schemas";
import * as files from "@/lib/files/schemas";
import * as forwarding from "@/lib/forwarding/schemas";
import { FORWARD_STATES, FORWARD_TYPES, OUTCOME_TYPES } from "@/lib/forwarding/words";
import { healthSchema } from "@/lib/health/schemas";
import { diagnosisSchema } from "@/lib/ingest/diagnosis/schema";
import { jobSchema } from "@/lib/jobs/fields";
import * as jobs from "@/lib/jobs/schemas";
import * as overview from "@/lib/overview/schemas";
import * as polling from "@/lib/polling/schemas";
import * as prices from "@/lib/prices/schemas";
import { PROVIDER_NAMES } from "@/lib/providers/registry";
import * as redelivery from "@/lib/redelivery/schemas";
import * as retention from "@/lib/retention/schemas";
import * as sources from "@/lib/sources/schemas";
import * as usage from "@/lib/usage/schemas";
import { anyForwardOf, FORWARDED_JOBS, finishedJobSchema, forwardOf } from "./forwards";
import { errorSchema } from "./json-schema";

/** The document's named schemas. Users' generated types have these names, so a released one never changes. */

const modelHealth = healthSchema.shape.models.element;
const [expectedJob, expectedJobs] = polling.expectReplySchema.options;

export const REPLY_NAMES: Record<string, z.ZodType> = {
  Error: errorSchema,
  ErrorCode: errorSchema.shape.error.shape.code,
  Count: polling.countReplySchema,
  Deleted: forwarding.deletedSchema,

  Job: jobSchema,
  JobDetail: jobs.jobDetailSchema,
  JobKey: jobs.jobParams,
  JobEvent: jobs.jobDetailSchema.shape.events.element,
  JobError: jobErrorSchema,
  ErrorCategory: z.enum(words.ERROR_CATEGORIES),
  Outcome: z.enum(words.OUTCOMES),
  TerminalOutcome: z.enum(words.TERMINAL_OUTCOMES),
  Via: z.enum(words.VIAS),
  Output: files.outputSchema,
  OutputKind: z.enum(words.OUTPUT_KINDS),
  OutputFile: files.outputSchema.shape.file.unwrap(),
  FileState: z.enum(words.FILE_STATES),
  FileStore: files.storeStatusSchema,
  Histogram: jobs.histogramSchema,
  FilterValues: jobs.filterValuesSchema,
  MetadataKey: jobs.metadataKeySchema,
  MetadataValue: jobs.metadataValueSchema,

  Forward: anyForwardOf(FORWARD_TYPES),
  OutcomeForward: anyForwardOf(OUTCOME_TYPES),
  JobCompletedForward: forwardOf("job.completed"),
  JobFailedForward: forwardOf("job.failed"),
  JobCanceledForward: forwardOf("job.canceled"),
  JobUpdatedForward: forwardOf("job.updated"),
  JobGivenUpForward: forwardOf("job.given_up"),
  CompletedJob: FORWARDED_JOBS.completed,
  FailedJob: FORWARDED_JOBS.failed,
  CanceledJob: FORWARDED_JOBS.canceled,
  GivenUpJob: FORWARDED_JOBS.givenUp,
  FinishedJob: finishedJobSchema,
  ForwardType: z.enum(FORWARD_TYPES),
  ForwardState: z.enum(FORWARD_STATES),
  ForwardRecord: forwarding.forwardSchema,
  ForwardAttempt: forwarding.attemptListSchema.shape.data.element,
  SentRequest: forwarding.sentRequestSchema,
  Destination: forwarding.destinationSchema,
  DestinationWithSecret: forwarding.destinationWithSecretSchema,
  TestAnswer: forwarding.answerSchema,
  Resent: forwarding.resentSchema,
  ResendPreview: forwarding.resendPreviewSchema,
  Feed: forwarding.feedSchema,

  Delivery: deliveries.deliveryRowSchema,
  DeliveryDetail: deliveries.deliverySchema,
  DeliveryGroup: deliveries.groupSchema,
  DeliveryAnswer: deliveries.answerSchema,
  Verdict: z.enum(words.VERDICTS),
  Reason: z.enum(words.REASONS),
  Diagnosis: diagnosisSchema,
  Reading: deliveries.readingSchema,
  RecoveryCount: deliveries.recoveryCountSchema,
  TestEvent: deliveries.testEventSchema,

  ExpectedJob: expectedJob,
  ExpectedJobList: expectedJobs,
  Watch: polling.watchSchema,
  PollResult: polling.pollReplySchema,
  Redelivery: redelivery.redeliverySchema,
  MissedJob: polling.missedJobSchema,
  MissedSearch: polling.searchSchema,
  BulkRun: bulk.bulkRunSchema,
  BulkState: z.enum(bulk.BULK_STATES),
  BulkReport: bulk.bulkReportSchema,

  Source: sources.sourceSchema,
  SourceWithAddedSecret: sources.addedSecretSchema,
  SourceSecret: sources.sourceSchema.shape.secrets.element,
  SourceApiStatus: polling.sourceApiSchema,
  Provider: sources.providerSchema,
  ProviderName: z.enum(PROVIDER_NAMES),

  Overview: overview.overviewSchema,
  Concern: overview.concernSchema,
  Health: healthSchema,
  ModelHealth: modelHealth,
  ModelFigures: modelHealth.shape.now,
  Alert: alerts.alertSchema,
  AlertKind: z.enum(alerts.ALERT_KINDS),
  AlertChannel: alerts.channelSchema,
  UsageRow: usage.usageListSchema.shape.data.element,
  SpendLimit: usage.spendLimitSchema,
  Price: prices.priceSchema,
  Retention: retention.retentionSchema,
  Erasure: retention.erasureSchema,
  ErasePreview: retention.erasePreviewSchema,

  Actor: auth.actorSchema,
  Member: auth.memberSchema,
  ChangedMember: auth.changedMemberSchema,
  Role: z.enum(ROLES),
  Scope: z.enum(SCOPES),
  Invitation: auth.invitationSchema,
  InvitationWithUrl: auth.newInvitationSchema,
  ApiToken: auth.apiTokenSchema,
  ApiTokenWithSecret: auth.newApiTokenSchema,
  AuditEntry: auth.auditEntrySchema,
};

/** None may have a field with a default: in a named schema, openapi-typescript would make it required. */
export const REQUEST_NAMES: Record<string, z.ZodType> = {
  Expectation: polling.expectRequestSchema.options[0],
  JobHints: polling.jobHintsSchema,
  BulkAction: redelivery.jobsBulkSchema,
  MissedChoice: polling.missedChoiceSchema,
  NewSource: sources.newSourceSchema,
  SourceChange: sources.sourceChangeSchema,
  NewDestination: forwarding.newDestinationSchema,
  DestinationChange: forwarding.destinationChangeSchema,
  NewAlertChannel: alerts.newChannelSchema,
  NewPrice: prices.newPriceSchema,
  NewApiToken: auth.apiTokenInput,
};

/** For the names that do not explain themselves. */
export const DESCRIPTIONS: Record<string, string> = {
  Forward: "The body that your app is sent. Its type narrows it.",
  OutcomeForward: "The forwards that a destination gets by default.",
  ForwardRecord: "How one forward to one destination has gone.",
  Delivery: "One request that came to a webhook URL.",
  ExpectedJobList: "The reply to a list of expectations.",
  Concern: "An item of Needs attention.",
};
