import { useQueryClient } from "@tanstack/react-query";
import { type FormEvent, useMemo, useState } from "react";
import { BulkProgress } from "@/components/bulk/bulk-progress";
import { useSources } from "@/components/sources/use-sources";
import { api as call } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { Field, Input, Select, Textarea } from "@/components/ui/form";
import { formatCount, plural } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { useAction } from "@/components/ui/use-action";
import { MAX_JOBS_PER_REQUEST } from "@/lib/polling/limits";
import { IdChoices } from "./id-choices";
import { parseIds } from "./parse-ids";
import { NoAccessNotice, useSourceApi } from "./use-source-api";

type Action = "redeliver" | "poll" | "wait";

interface Props {
  firstSource?: string;
  onClose: () => void;
}

function Form({ sources, firstSource, onClose }: Props & { sources: string[] }) {
  const [source, setSource] = useState(sources.find((slug) => slug === firstSource) ?? sources[0] ?? "");
  const [text, setText] = useState("");
  const [model, setModel] = useState("");
  const [preferred, setPreferred] = useState<Action>("redeliver");
  const api = useSourceApi(source);
  const client = useQueryClient();

  const pasted = useMemo(() => parseIds(text, source), [text, source]);
  const [corrections, setCorrections] = useState<ReadonlyMap<string, boolean>>(new Map());
  const ids = [
    ...pasted.ids.filter((id) => corrections.get(id) !== false),
    ...pasted.leftOut.filter((word) => corrections.get(word)),
  ];
  const isTooMany = ids.length > MAX_JOBS_PER_REQUEST;
  const isReady = api?.access === "ready";
  const action = !isReady ? "wait" : preferred === "redeliver" && !api.canRedeliver ? "poll" : preferred;

  const submit = useAction({
    async mutationFn() {
      const jobs = ids.map((jobId) => ({ source, jobId }));
      const hint = api?.pollNeedsModel ? { model } : {};
      const expected = await call(
        "POST",
        "/jobs",
        jobs.map((job) => ({ ...job, ...hint, late: true })),
      );
      const run = action === "wait" ? null : await call("POST", "/jobs/bulk", { action, jobs });
      const known = "data" in expected ? expected.data : [expected];
      return { run, pending: known.filter((job) => job.outcome === "pending").length };
    },
    onSettled: () => client.invalidateQueries({ queryKey: ["api"] }),
  });

  if (submit.data) {
    const { run, pending } = submit.data;
    return (
      <>
        {run ? (
          <BulkProgress id={run.id} />
        ) : (
          <Notice tone="info">
            Waiting for {plural(pending, "job")}.
            {pending < ids.length && ` ${formatCount(ids.length - pending)} had finished already.`}
          </Notice>
        )}
        <DialogActions>
          <Button onClick={onClose}>Done</Button>
        </DialogActions>
      </>
    );
  }

  function onSubmit(event: FormEvent) {
    event.preventDefault();
    submit.mutate();
  }

  return (
    <form onSubmit={onSubmit} className="flex flex-col gap-3">
      <Field label="Source">
        <Select value={source} onChange={(event) => setSource(event.target.value)}>
          {sources.map((slug) => (
            <option key={slug}>{slug}</option>
          ))}
        </Select>
      </Field>
      <Field
        label="Job ids"
        hint="A list, a table with an id column, log lines or JSON."
        error={isTooMany && `Paste ${formatCount(MAX_JOBS_PER_REQUEST)} at most at a time.`}
      >
        <Textarea
          rows={4}
          value={text}
          onChange={(event) => setText(event.target.value)}
          className="font-mono text-xs"
        />
      </Field>
      <IdChoices
        pasted={pasted}
        chosen={ids}
        onChoose={(word, isId) => setCorrections(new Map(corrections).set(word, isId))}
      />
      {api?.pollNeedsModel && (
        <Field
          label="Model"
          hint={`${api.providerLabel} can be asked for a job only together with its model.`}
        >
          <Input value={model} onChange={(event) => setModel(event.target.value)} />
        </Field>
      )}
      <Field label="What to do" hint="A job that is still unfinished is polled once it is overdue.">
        <Select
          value={action}
          disabled={!isReady}
          onChange={(event) => setPreferred(event.target.value as Action)}
        >
          {api?.canRedeliver && <option value="redeliver">Redeliver from {api.providerLabel}</option>}
          <option value="poll">Poll them now</option>
          <option value="wait">Wait for their webhooks</option>
        </Select>
      </Field>
      <NoAccessNotice source={source} api={api} to="redeliver or poll" />
      <ErrorNotice error={submit.error} />
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          type="submit"
          variant="primary"
          busy={submit.isPending}
          disabled={!api || ids.length === 0 || isTooMany}
        >
          {{ redeliver: "Redeliver", poll: "Poll", wait: "Expect" }[action]} {plural(ids.length, "job")}
        </Button>
      </DialogActions>
    </form>
  );
}

export function PasteIdsForm(props: Props) {
  const sources = useSources();
  return (
    <Loaded query={sources}>
      {({ data }) => <Form {...props} sources={data.map(({ slug }) => slug).reverse()} />}
    </Loaded>
  );
}
