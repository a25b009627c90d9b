import type { StoreLocation } from "@/lib/common/file-settings";
import { folderStore } from "./folder-store";
import type { Store } from "./store";

export async function openStore(location: StoreLocation): Promise<Store> {
  if ("folder" in location) return folderStore(location.folder);
  return (await import("./bucket-store")).bucketStore(location);
}
