import { db } from "@/lib/db/client";
import { checkingLists } from "@/lib/polling/missed/check";
import { listMissedJobs } from "@/lib/polling/missed/finds";
import { revisitingUnfinished } from "@/lib/polling/missed/unfinished";
import type { Source } from "@/lib/sources/source";
import { claimOn } from "@/test/support/work";
import { makeDue } from "./support";

export const minutesAgo = (minutes: number) => new Date(Date.now() - minutes * 60_000);
export const ended = (minutes: number) => ({ ending: "completed" as const, finishedAt: minutesAgo(minutes) });

export const foundIds = async (source: Source) =>
  (await listMissedJobs(source, { limit: 200 })).data.map((job) => job.jobId);

export const jobIdsOf = async ({ id }: Source) =>
  (await db().job.findMany({ where: { sourceId: id } })).map(({ jobId }) => jobId);

export const keyEntered = ({ id }: Source, since: Date) =>
  db().listCheck.update({ where: { sourceId: id }, data: { since } });

export async function checkNow(source: Source, claim = claimOn(source.id)) {
  await makeDue(source);
  await db().listCheck.updateMany({ where: { sourceId: source.id }, data: { dueAt: new Date(0) } });
  await checkingLists.run(claim);
}

export async function revisitNow({ id }: Source) {
  await db().unfinishedJob.updateMany({ where: { sourceId: id }, data: { dueAt: new Date(0) } });
  await revisitingUnfinished.run(claimOn(id));
}
