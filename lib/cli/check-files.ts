import pg from "pg";
import { settings } from "@/lib/common/settings";
import { withClient } from "@/lib/db/connection";
import { readMarker } from "@/lib/files/marker";
import { openStore } from "@/lib/files/open-store";
import { recentChecks } from "@/lib/files/status";
import type { Store } from "@/lib/files/store";
import { storeFailure } from "@/lib/files/watch-store";
import { withExistingData } from "@/lib/runtime/database";
import { tell, withProgress } from "@/lib/runtime/progress";
import { adoptStore, hasFileTables, storeUid } from "./kept-files";

/** Run with a mistaken setting, the command would take the store away from instances that are using it well. */
async function check(client: pg.Client, store: Store): Promise<string> {
  const blame = (error: unknown) => {
    throw error instanceof pg.DatabaseError ? error : new Error(storeFailure(store, error), { cause: error });
  };
  if (!(await hasFileTables(client)))
    throw new Error(
      "This database has not been upgraded yet. Start this version of Landfall once, then try again.",
    );
  const user = (await recentChecks()).find(({ seesStore }) => seesStore);
  if (user && (await readMarker(store).catch(blame)) !== (await storeUid(client))) {
    throw new Error(
      `${store.name} is not the store that the running instance ${user.instance} uses. Set LANDFALL_FILES as it is set there, or stop that instance first.`,
    );
  }
  return adoptStore(client, store).catch(blame);
}

export async function checkFiles(): Promise<void> {
  const location = settings().store;
  if (!location) throw new Error("There is no store to check, since LANDFALL_FILES is off.");
  const store = await openStore(location);
  await withExistingData(async ({ url }) => {
    tell(await withClient(url, (client) => withProgress("Checking the files", () => check(client, store))));
  });
}
