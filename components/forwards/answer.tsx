import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import type { Answer } from "@/lib/forwarding/schemas";

export const answerText = ({ status, error }: Pick<Answer, "status" | "error">) =>
  error ?? `Answered ${status}`;

export function Reply({ text }: { text: string | null }) {
  return text ? <pre className="wrap-anywhere mt-1 whitespace-pre-wrap font-mono text-xs">{text}</pre> : null;
}

/** How a test was answered; nothing before the first. It is dated, since it stays while things change. */
export function TestResult({ test }: { test: { data: Answer | undefined; submittedAt: number } }) {
  const { data: answer, submittedAt } = test;
  if (!answer) return null;
  return (
    <Notice
      tone={answer.error ? "bad" : "good"}
      title={answer.error ? "The test failed" : "The test arrived"}
    >
      {answerText(answer)} ({answer.durationMs} ms) ·{" "}
      <RelativeTime time={new Date(submittedAt).toISOString()} />
      <Reply text={answer.reply} />
    </Notice>
  );
}
