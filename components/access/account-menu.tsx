"use client";

import { BookOpen, CircleUser, KeyRound, LogOut } from "lucide-react";
import { useState } from "react";
import { api, leaveForSignIn } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { useMe } from "@/components/ui/me";
import { MENU_ITEM, Menu } from "@/components/ui/menu";
import { ErrorNotice } from "@/components/ui/notice";
import { useAction } from "@/components/ui/use-action";
import { roleWith } from "@/lib/auth/roles";
import { ChangePassword } from "./change-password";

export function AccountMenu() {
  const { name = "", scopes = [] } = useMe() ?? {};
  const role = roleWith(scopes);
  const [isChanging, setChanging] = useState(false);
  const signOut = useAction({
    mutationFn: () => api("POST", "/api/auth/sign-out"),
    onSuccess: () => leaveForSignIn(null),
  });
  return (
    <>
      <Menu
        variant="ghost"
        aria-label={`Account: ${role === "admin" ? "" : `${role} `}${name}`}
        className="-mr-2.5"
        trigger={
          <>
            {role !== "admin" && <Badge>{role}</Badge>} <CircleUser className="size-5" />
          </>
        }
      >
        <p className="wrap-anywhere px-2.5 py-1.5 text-dense">
          {name}
          <span className="block text-muted text-xs capitalize">{role}</span>
        </p>
        <hr />
        <ButtonLink {...MENU_ITEM} href="/api-reference">
          <BookOpen /> API reference
        </ButtonLink>
        <Button {...MENU_ITEM} onClick={() => setChanging(true)}>
          <KeyRound /> Change password
        </Button>
        <Button {...MENU_ITEM} data-keeps-menu busy={signOut.isPending} onClick={() => signOut.mutate()}>
          <LogOut /> Sign out
        </Button>
        <ErrorNotice error={signOut.error} />
      </Menu>
      <Dialog open={isChanging} onClose={() => setChanging(false)} title="Change your password">
        <ChangePassword email={name} onClose={() => setChanging(false)} />
      </Dialog>
    </>
  );
}
