import type { AuditEntry, SettingChange } from "@/lib/auth/schemas";

function show(value: unknown): string {
  if (Array.isArray(value) && value.length > 0) return value.join(", ");
  if (value === null || value === "") return "none";
  return typeof value === "string" ? value : JSON.stringify(value);
}

function describe({ field, secret, from, to }: SettingChange, action: string): string {
  if (secret) {
    const happened = action.endsWith(".create") ? "set" : action.endsWith(".delete") ? "removed" : "changed";
    return `${field}: ${happened} (secret, so not shown)`;
  }
  if (action.endsWith(".create")) return `${field}: ${show(to)}`;
  if (action.endsWith(".delete")) return `${field}: was ${show(from)}`;
  return `${field}: ${show(from)} → ${show(to)}`;
}

/** An entry that tells no more than which fields were sent shows those. */
export function AuditDetails({ entry: { action, changes, effects, error, fields } }: { entry: AuditEntry }) {
  const lines = [
    ...changes.map((change) => describe(change, action)),
    ...effects,
    ...(error ? [`The request then failed: ${error}`] : []),
  ];
  if (lines.length === 0 && fields.length > 0) lines.push(`Sent: ${fields.join(", ")}`);
  return (
    <ul className="wrap-anywhere flex flex-wrap gap-x-4 text-muted text-xs/4.5">
      {lines.map((line) => (
        <li key={line}>{line}</li>
      ))}
    </ul>
  );
}
