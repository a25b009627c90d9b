import { expect, test } from "vitest";
import { reachFor } from "@/lib/copying/download";
import { CopyFailure, fileAfter, wantsFreshLink } from "@/lib/copying/policy";

const NOW = new Date(0);

test.each([
  // kind, failures, dead ends, can poll, Retry-After: state, seconds to the next try, polls
  ["postponed", 0, 0, false, null, "waiting", 10, false],
  ["postponed", 999, 3, false, null, "waiting", 10, false],
  ["passing", 0, 0, false, null, "waiting", 2, false],
  ["passing", 3, 0, false, null, "waiting", 16, false],
  ["passing", 998, 0, false, null, "waiting", 260, false],
  ["passing", 999, 0, false, null, "failed", null, false],
  ["passing", 0, 0, false, 90, "waiting", 90, false],
  ["passing", 0, 0, false, 86_400, "waiting", 300, false],
  ["dead_link", 0, 0, false, null, "waiting", 2, true],
  ["dead_link", 0, 2, true, null, "waiting", 8, false],
  ["dead_link", 0, 3, true, null, "failed", 16, false],
  ["dead_link", 0, 12, true, null, "failed", null, false],
  ["expired", 0, 0, false, null, "failed", null, true],
  ["expired", 0, 1, true, null, "waiting", 4, true],
  ["expired", 0, 3, true, null, "failed", null, false],
  ["refused", 0, 0, true, null, "failed", null, false],
] as const)(
  "%s after %i failures and %i dead ends (can poll: %s, Retry-After: %s) is %s, and due in %s s",
  (kind, failures, deadEnds, canPoll, asked, state, seconds, polls) => {
    const failure = new CopyFailure(kind, "", asked);
    const next = fileAfter({ failures, deadEnds }, failure, canPoll, NOW, 0.5);
    expect([next.state, next.dueAt && Math.floor(next.dueAt.getTime() / 1000)]).toEqual([state, seconds]);
    expect(wantsFreshLink({ failures, deadEnds }, failure)).toBe(polls);
  },
);

test.each([
  ["http://minio.test:9000/a", "private too"],
  ["https://MINIO.test/a", "private too"],
  ["https://nas.test/a", "private too"],
  ["http://nas.test/a", "public"],
  ["http://a.minio.test/a", "public"],
  ["http://minio.test@other.test/a", "public"],
])("with a host and a host's port listed, %s may reach: %s", (url, reach) => {
  expect(reachFor(new URL(url), ["minio.test", "nas.test:443"])).toBe(reach);
});
