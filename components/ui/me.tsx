"use client";

import { createContext, type ReactNode, use } from "react";
import type { Actor } from "@/lib/auth/actor";
import type { Scope } from "@/lib/auth/roles";
import { useApi } from "./api";

const ROLE_CHECK_MS = 5_000;

const Me = createContext<Actor | null>(null);

/** Keeps asking who is signed in, so that an open tab follows a change of role, and leaves on a removal. */
export function MeProvider({ atLoad, children }: { atLoad: Actor; children: ReactNode }) {
  return <Me value={useApi("/me", { live: ROLE_CHECK_MS, later: true }).data ?? atLoad}>{children}</Me>;
}

/** Null on the pages for signing in. */
export const useMe = () => use(Me);

/** It only shapes the pages: the API checks for itself. */
export const useMay = (scope: Scope = "read") => useMe()?.scopes.includes(scope) ?? true;
