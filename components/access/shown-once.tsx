import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { DialogActions } from "@/components/ui/dialog";

export function ShownOnce({
  secret,
  onClose,
  children,
}: {
  secret: string;
  onClose: () => void;
  children: ReactNode;
}) {
  return (
    <>
      <p>{children}</p>
      <CodeBlock code={secret} />
      <p className="text-muted">Copy it now. Landfall keeps only its hash, and cannot show it again.</p>
      <DialogActions>
        <Button variant="primary" autoFocus onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </>
  );
}
