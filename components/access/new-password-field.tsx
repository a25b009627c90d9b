"use client";

import { useState } from "react";
import { Checkbox, Field, Input } from "@/components/ui/form";
import { MIN_PASSWORD_LENGTH } from "@/lib/auth/roles";

export function NewPasswordField({ label, name }: { label: string; name: string }) {
  const [isShown, setShown] = useState(false);
  return (
    <div>
      <Field label={label} hint={`${MIN_PASSWORD_LENGTH} or more characters.`}>
        <Input
          name={name}
          type={isShown ? "text" : "password"}
          autoComplete="new-password"
          minLength={MIN_PASSWORD_LENGTH}
          required
        />
      </Field>
      <Checkbox
        label="Show what I type"
        className="mt-1 text-muted"
        checked={isShown}
        onChange={(event) => setShown(event.target.checked)}
      />
    </div>
  );
}
