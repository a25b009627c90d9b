import { expect, test } from "vitest";
import { concernsAbout, sourceState } from "@/components/sources/source-state";
import type { Concern } from "@/lib/overview/schemas";

const concern = (id: string, path = "/", kind: Concern["kind"] = "rejected"): Concern => ({
  id,
  kind,
  path,
  title: id,
  detail: null,
  at: null,
});

test("a source's concerns are those that lead to its page or its rows, and not to a longer slug's", () => {
  const own = [
    "/sources/lab",
    "/sources/lab?tab=api",
    "/sources/lab#missed-jobs",
    "/jobs?watch=overdue&source=lab",
  ];
  const others = ["/sources/lab-2", "/rejected?source=lab-2", "/destinations/1"];
  const concerns = [...others, ...own].map((path) => concern("rejected:1", path));
  expect(concernsAbout("lab", concerns).map(({ path }) => path)).toEqual(own);
});

const working = { canVerify: true, connected: true, rejected: 0 };
const unset = { canVerify: false, connected: false, rejected: 0 };
const failingModel = concern("model_failing:1", "/", "alert");

const dismissed = (one: Concern): Concern => ({ ...one, dismissed: true });

test.each([
  ["unused", "not set up", unset, [], false],
  ["broken", "rejecting until set up", { ...unset, rejected: 1 }, [], false],
  ["broken", "rejecting until set up", { ...unset, connected: true }, [], false],
  ["waiting", "waiting for a real delivery", { ...working, connected: false }, [], false],
  ["broken", "only rejections so far", { ...working, connected: false }, [concern("rejected:1")], false],
  ["receiving", "receiving", { ...working, rejected: 9 }, [failingModel], false],
  ["quiet", "quiet for over a day", working, [], true],
  ["troubled", "missed jobs", working, [failingModel, concern("missed:1", "/", "missed")], true],
  ["broken", "unusually quiet", working, [concern("source_silent:1", "/", "alert")], false],
  ["broken", "unusually quiet", working, [dismissed(concern("source_silent:1", "/", "alert"))], false],
  ["waiting", "only rejections so far", { ...working, connected: false, rejected: 1 }, [], false],
  [
    "troubled",
    "API call failed",
    working,
    [dismissed(concern("provider_api:1", "/", "provider_api"))],
    false,
  ],
  ["receiving", "receiving", working, [dismissed(concern("given_up:1", "/", "given_up"))], false],
])("a source is %s: %s (case %#)", (look, words, source, concerns, isQuiet) => {
  expect(sourceState(source, concerns, isQuiet)).toEqual({ look, words });
});
