/** Counts what a backup or restore has copied, for its progress lines. */
export function copyProgress() {
  let current = "starting";
  let total = 0;
  return {
    onRows(table: string, bytes: number) {
      current = table;
      total += bytes;
    },
    describe: () => `${Math.round(total / 1e6)} MB so far, now ${current}`,
  };
}
