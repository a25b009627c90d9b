"use client";

import { BookOpen, CircleUser, KeyRound, LogOut } from "lucide-react";
import { useId, useRef, useState } from "react";
import { api, leaveForSignIn } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { useMe } from "@/components/ui/me";
import { ErrorNotice } from "@/components/ui/notice";
import { useAction } from "@/components/ui/use-action";
import { roleWith } from "@/lib/auth/roles";
import { ChangePassword } from "./change-password";

const ITEM = { variant: "ghost", className: "w-full justify-start! font-normal" } as const;

export function AccountMenu() {
  const { name = "", scopes = [] } = useMe() ?? {};
  const role = roleWith(scopes);
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const [isChanging, setChanging] = useState(false);
  const signOut = useAction({
    mutationFn: () => api("POST", "/api/auth/sign-out"),
    onSuccess: () => leaveForSignIn(null),
  });
  return (
    <>
      <Button
        variant="ghost"
        popoverTarget={id}
        aria-label={`Account: ${role === "admin" ? "" : `${role} `}${name}`}
        className="-mr-3"
      >
        {role !== "admin" && <Badge>{role}</Badge>}{" "}
        <span className="max-w-48 truncate font-normal max-lg:hidden">{name}</span>
        <CircleUser />
      </Button>
      <div
        ref={menu}
        id={id}
        popover="auto"
        className="absolute inset-auto top-11 right-[max(1rem,50%-43.5rem)] w-60 rounded-lg border bg-surface p-1 text-ink shadow-lg"
      >
        <p className="wrap-anywhere mb-1 border-b px-3 py-2">
          {name}
          <span className="block text-muted text-xs capitalize">{role}</span>
        </p>
        <ButtonLink {...ITEM} href="/api-reference" onClick={() => menu.current?.hidePopover()}>
          <BookOpen /> API reference
        </ButtonLink>
        <Button {...ITEM} onClick={() => setChanging(true)}>
          <KeyRound /> Change password
        </Button>
        <Button {...ITEM} busy={signOut.isPending} onClick={() => signOut.mutate()}>
          <LogOut /> Sign out
        </Button>
        <ErrorNotice error={signOut.error} />
      </div>
      <Dialog open={isChanging} onClose={() => setChanging(false)} title="Change your password">
        <ChangePassword email={name} onClose={() => setChanging(false)} />
      </Dialog>
    </>
  );
}
