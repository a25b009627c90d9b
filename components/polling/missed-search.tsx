import { type FormEvent, useState } from "react";
import { useApi, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { useFirstView } from "@/components/ui/first-view";
import { Field, Input } from "@/components/ui/form";
import { formatCount, plural } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { RelativeTime, useFormatTime } from "@/components/ui/relative-time";
import type { Search } from "@/lib/polling/schemas";

const DAY_MS = 86_400_000;

const STATES = {
  running: { tone: "info", title: "Searching" },
  done: { tone: "neutral", title: "Searched" },
  canceled: { tone: "neutral", title: "Stopped searching" },
  failed: { tone: "bad", title: "Could not finish searching" },
} as const;

function SearchProgress({ search, path }: { search: Search; path: `/sources/${string}/missed-searches` }) {
  const stop = useApiMutation("DELETE", path);
  const { state, automatic, from, to, scanned, found, imported, error } = search;
  const isRetrying = state === "running" && error !== null;
  const title = (
    <>
      {STATES[state].title} from <RelativeTime time={from} /> to <RelativeTime time={to} />
      {automatic && ", when Landfall was down"}
    </>
  );
  const action = state === "running" && (
    <Button size="sm" needs="operate" busy={stop.isPending} onClick={() => stop.mutate()}>
      Stop
    </Button>
  );
  return (
    <Notice tone={isRetrying ? "warn" : STATES[state].tone} title={title} action={action}>
      {plural(scanned, "job")} checked, {found === 0 ? "none" : formatCount(found)} missed
      {state !== "done" && " so far"}
      {imported > 0 && `, ${formatCount(imported)} imported`}. {error}{" "}
      {isRetrying && "It will be tried again."}
    </Notice>
  );
}

export function MissedSearch({ source, disabled }: { source: string; disabled: boolean }) {
  const path = `/sources/${source}/missed-searches` as const;
  const [typedFrom, setFrom] = useState<string>();
  const yesterday = useFormatTime()(useFirstView().now - DAY_MS, "input");
  const from = typedFrom ?? yesterday;
  const [to, setTo] = useState("");
  const searches = useApi(path, { live: true }).data?.data ?? [];
  const shown = searches.filter(({ state }, index) => index === 0 || state === "running");
  const start = useApiMutation("POST", path);

  function submit(event: FormEvent) {
    event.preventDefault();
    start.mutate({ from: new Date(from).toJSON(), to: to ? new Date(to).toJSON() : undefined });
  }

  return (
    <>
      <form onSubmit={submit} className="flex flex-wrap items-end gap-3">
        <Field label="Finished after">
          <Input
            type="datetime-local"
            required
            value={from}
            onChange={(event) => setFrom(event.target.value)}
          />
        </Field>
        <Field label="And before (optional)">
          <Input
            type="datetime-local"
            min={from}
            value={to}
            onChange={(event) => setTo(event.target.value)}
          />
        </Field>
        <Button type="submit" needs="operate" busy={start.isPending} disabled={disabled}>
          Find missed jobs
        </Button>
      </form>
      <ErrorNotice error={start.error} fields={{ from: "The start", to: "The end" }} />
      {shown.map((search) => (
        <SearchProgress key={search.id} search={search} path={path} />
      ))}
    </>
  );
}
