import { z } from "zod";
import { commaList, emailAddress, flag, isoTime, pageQuery, word } from "@/lib/common/schemas";
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH, ROLES, SCOPES } from "./roles";

const password = z.string().max(MAX_PASSWORD_LENGTH, `must have ${MAX_PASSWORD_LENGTH} characters at most`);
export const newPassword = password.min(
  MIN_PASSWORD_LENGTH,
  `must have ${MIN_PASSWORD_LENGTH} or more characters`,
);

const id = z.string().toLowerCase().pipe(z.uuid("is not a valid id"));
export const idParams = z.object({ id });

export const signInInput = z.object({ email: emailAddress, password });
export const linkInput = z.object({ token: z.string().trim() });
export const joinInput = z.strictObject({ ...linkInput.shape, email: emailAddress, password: newPassword });
export const passwordChange = z.strictObject({ currentPassword: password, newPassword });

export const actorSchema = z.object({
  name: z.string().describe("A member's email address, or a token's name."),
  memberId: z.string().nullable().describe("Null for an API token."),
  scopes: z.array(z.enum(SCOPES)),
});

export const memberSchema = z.object({
  id: z.string(),
  email: z.string(),
  role: z.enum(ROLES),
  createdAt: isoTime,
});
export type Member = z.infer<typeof memberSchema>;

const REVOKE_TOKENS =
  "Ids of the member's tokens to revoke, besides those that always end: admin ones, and operate ones unless they stay an operator.";
export const memberChange = z
  .strictObject({ role: word(ROLES), revokeTokens: z.array(id).optional().describe(REVOKE_TOKENS) })
  .refine(({ role, revokeTokens }) => role !== "admin" || !revokeTokens?.length, {
    path: ["revokeTokens"],
    error: "cannot be used with the role admin",
  });
export const removalQuery = z.object({ revokeTokens: commaList(id).optional().describe(REVOKE_TOKENS) });

const namedTokens = z.array(z.object({ id: z.string(), name: z.string() }));
const tokenFates = z.object({
  revokedTokens: namedTokens,
  keptTokens: namedTokens.describe("Tokens that still work though the member is not an admin."),
});
export type TokenFates = z.infer<typeof tokenFates>;
export const changedMemberSchema = memberSchema.extend(tokenFates.shape);

export const invitationSchema = memberSchema.extend({ expiresAt: isoTime });
export type Invitation = z.infer<typeof invitationSchema>;
export const invitationInput = z.strictObject({ email: emailAddress, role: word(ROLES).default("viewer") });
export const newInvitationSchema = invitationSchema.extend({
  url: z.string().describe("Shown this once. Whoever opens it first gets the account."),
});
export type NewInvitation = z.infer<typeof newInvitationSchema>;

export const apiTokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  ending: z.string().describe("The token's last four characters."),
  scopes: z.array(z.enum(SCOPES)),
  createdBy: z.string(),
  owner: z.string().nullable().describe("The member who made it, directly or through another token."),
  ownerLeft: z.boolean().describe("Its owner has been removed, or is no longer an admin."),
  createdAt: isoTime,
  lastUsedAt: isoTime.nullable().describe("Kept to the minute."),
  revokedAt: isoTime.nullable(),
});
export type ApiToken = z.infer<typeof apiTokenSchema>;
export const apiTokenQuery = pageQuery.extend({ owner: emailAddress.optional(), revoked: flag.optional() });
export const apiTokenInput = z.strictObject({
  name: z.string().trim().min(1, "must not be blank").max(100),
  scopes: z
    .array(word(SCOPES))
    .min(1, `must list one or more of: ${SCOPES.join(", ")}`)
    .describe("operate includes read, and admin includes all."),
});
export const newApiTokenSchema = apiTokenSchema.extend({ token: z.string().describe("Shown this once.") });
export type NewApiToken = z.infer<typeof newApiTokenSchema>;

const settingChangeSchema = z.object({
  field: z.string(),
  secret: z.boolean().describe("Its values are not recorded."),
  from: z.unknown().optional(),
  to: z.unknown().optional(),
});
export type SettingChange = z.infer<typeof settingChangeSchema>;

export const auditEntrySchema = z.object({
  id: z.string(),
  at: isoTime,
  actor: z.string(),
  actorKind: z.enum(["member", "token", "command"]),
  address: z.string().nullable(),
  action: z.string().describe("Such as job.redeliver."),
  target: z.string().nullable().describe("An id, a slug, or source/jobId."),
  targetName: z.string().nullable(),
  fields: z.array(z.string()).describe("The names of the fields that were sent."),
  changes: z.array(settingChangeSchema).describe("The settings that changed, with their old and new values."),
  effects: z.array(z.string()).describe("What else it did, in words."),
  error: z.string().nullable().describe("The error's code, if the request failed after changing something."),
  confirmed: z
    .boolean()
    .describe("False while the change is under way, or if it was cut off and may not have been made."),
});
export type AuditEntry = z.infer<typeof auditEntrySchema>;
export const auditQuery = pageQuery.extend({
  actor: z.string().optional(),
  action: z
    .string()
    .toLowerCase()
    .optional()
    .describe("Such as job.redeliver, or job for all that start so."),
  target: z.string().optional(),
});
