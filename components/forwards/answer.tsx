import { Notice } from "@/components/ui/notice";
import type { Answer } from "@/lib/forwarding/schemas";

export const answerText = ({ status, error }: Answer) => error ?? `Answered ${status}`;

export function Reply({ text }: { text: string | null }) {
  return text ? <pre className="wrap-anywhere mt-1 whitespace-pre-wrap font-mono text-xs">{text}</pre> : null;
}

/** How a test was answered; nothing before the first. */
export function TestResult({ answer }: { answer: Answer | undefined }) {
  if (!answer) return null;
  return (
    <Notice
      tone={answer.error ? "bad" : "good"}
      title={answer.error ? "The test failed" : "The test arrived"}
    >
      {answerText(answer)} ({answer.durationMs} ms)
      <Reply text={answer.reply} />
    </Notice>
  );
}
