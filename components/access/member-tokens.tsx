"use client";

import { apiPath, useApi } from "@/components/ui/api";
import { Checkbox } from "@/components/ui/form";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { endsWithRole, type Role } from "@/lib/auth/roles";
import type { ApiToken } from "@/lib/auth/schemas";

function TokenLine({ token: { name, scopes, lastUsedAt } }: { token: ApiToken }) {
  return (
    <span className="wrap-anywhere">
      {name}{" "}
      <span className="text-muted">
        ({scopes.includes("admin") ? "admin" : scopes.join(", ")};{" "}
        {lastUsedAt ? (
          <>
            last used <RelativeTime time={lastUsedAt} />
          </>
        ) : (
          "never used"
        )}
        )
      </span>
    </span>
  );
}

interface MemberTokensProps {
  email: string;
  /** Null for a removal. */
  newRole: Role | null;
  picked: string[];
  onPick: (ids: string[]) => void;
}

/** What becomes of a member's tokens when they are demoted or removed. */
export function MemberTokens({ email, newRole, picked, onPick }: MemberTokensProps) {
  const path = apiPath("/tokens", { owner: email, revoked: false, limit: 200 });
  return (
    <Loaded query={useApi(path, { live: true })}>
      {({ data }) => {
        const ending = data.filter(({ scopes }) => endsWithRole(scopes, newRole));
        const staying = data.filter((token) => !ending.includes(token));
        return (
          <>
            {data.length === 0 && <p className="text-muted">They have no API tokens.</p>}
            {ending.length > 0 && (
              <div>
                <p className="mb-1 font-medium">These tokens of theirs will be revoked</p>
                <ul className="list-disc pl-5">
                  {ending.map((token) => (
                    <li key={token.id}>
                      <TokenLine token={token} />
                    </li>
                  ))}
                </ul>
              </div>
            )}
            {staying.length > 0 && (
              <fieldset className="min-w-0">
                <legend className="mb-1 font-medium">
                  These tokens of theirs keep working. Tick any to revoke.
                </legend>
                {staying.map((token) => (
                  <Checkbox
                    key={token.id}
                    label={<TokenLine token={token} />}
                    checked={picked.includes(token.id)}
                    onChange={({ target }) =>
                      onPick(target.checked ? [...picked, token.id] : picked.filter((id) => id !== token.id))
                    }
                  />
                ))}
              </fieldset>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
