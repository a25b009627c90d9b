import { createPublicKey, type KeyObject } from "node:crypto";
import { fieldsOf, listOf } from "../shared/fields";
import { request } from "../shared/http";

const FETCH_TIMEOUT_MS = 5000;
/** Past this age keys are still used, while new ones are fetched behind the request. */
const REFRESH_AFTER_MS = 3_600_000;
/** The longest that fal allows its keys to be cached. */
const MAX_AGE_MS = 24 * 3_600_000;
/** Anyone can send a signature that fits no key, so that alone must not cause a fetch each time. */
const PAUSE_AFTER_SUCCESS_MS = 10_000;
const PAUSE_AFTER_FAILURE_MS = 1000;
const MAX_KEYS = 16;

async function fetchKeys(url: string): Promise<KeyObject[]> {
  const { status, json } = await request("fal", url, {}, FETCH_TIMEOUT_MS);
  return listOf(status === 200 ? fieldsOf(json).keys : null)
    .map((key) => fieldsOf(key).x)
    .filter((x): x is string => typeof x === "string" && /^[\w-]{43}=?$/.test(x))
    .slice(0, MAX_KEYS)
    .map((x) => createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } }));
}

class KeySet {
  private keys: KeyObject[] = [];
  private fetchedAt = Number.NEGATIVE_INFINITY;
  private pausedUntil = 0;
  private fetching: Promise<void> | null = null;

  constructor(private readonly url: string) {}

  /** Empty when there are none that may be used. */
  current(): readonly KeyObject[] {
    const age = Date.now() - this.fetchedAt;
    if (age > MAX_AGE_MS) return [];
    if (age > REFRESH_AFTER_MS) void this.refresh();
    return this.keys;
  }

  /** Joins the fetch in flight or starts one; null when the last was too recent. Never rejects. */
  refresh(): Promise<void> | null {
    if (!this.fetching && Date.now() >= this.pausedUntil) this.fetching = this.load();
    return this.fetching;
  }

  private async load(): Promise<void> {
    const keys = await fetchKeys(this.url).catch(() => []);
    if (keys.length > 0) {
      this.keys = keys;
      this.fetchedAt = Date.now();
    }
    this.pausedUntil = Date.now() + (keys.length > 0 ? PAUSE_AFTER_SUCCESS_MS : PAUSE_AFTER_FAILURE_MS);
    this.fetching = null;
  }
}

const keySets = new Map<string, KeySet>();

export function keySetAt(url: string): KeySet {
  let keySet = keySets.get(url);
  if (!keySet) {
    keySet = new KeySet(url);
    keySets.set(url, keySet);
  }
  return keySet;
}
