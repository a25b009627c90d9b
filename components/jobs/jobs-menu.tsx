"use client";

import {
  ChevronDown,
  ClipboardPaste,
  Columns3,
  Eraser,
  FileJson,
  FileSpreadsheet,
  HardDriveDownload,
  RotateCw,
  Send,
} from "lucide-react";
import { useState } from "react";
import { useBulkActions } from "@/components/bulk/bulk-actions";
import { PasteIdsDialog } from "@/components/polling/paste-ids";
import { apiPath, apiUrl } from "@/components/ui/api";
import { Button, buttonClass } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { MENU_ITEM, Menu } from "@/components/ui/menu";
import { ColumnPicker } from "./column-picker";
import type { JobFilterState } from "./use-job-filter";
import { useMetadataColumns } from "./use-metadata-columns";

export function JobsMenu({ filter }: { filter: JobFilterState }) {
  const { opens, dialog } = useBulkActions({ filter: filter.pinned });
  const [shown, setShown] = useState<"paste" | "columns" | null>(null);
  const close = () => setShown(null);
  const { keys, inUse } = useMetadataColumns();
  const { source } = filter.values;
  const csv = apiPath("/jobs/export", { ...filter.pinned, format: "csv", bom: true, metadataColumn: keys });
  const jsonLines = apiPath("/jobs/export", { ...filter.pinned, format: "jsonl" });

  return (
    <>
      <Menu
        trigger={
          <>
            Actions <ChevronDown className="-mr-0.5 size-3.5 text-muted" />
          </>
        }
      >
        <p className="px-2.5 pt-1.5 pb-1 text-muted text-xs">
          {filter.isSet ? "Every job that matches the filters" : "Every job"}
        </p>
        <Button {...MENU_ITEM} {...opens("redeliver")}>
          <RotateCw /> Redeliver all…
        </Button>
        <Button {...MENU_ITEM} {...opens("resend")}>
          <Send /> Resend all…
        </Button>
        <Button {...MENU_ITEM} {...opens("copy")}>
          <HardDriveDownload /> Copy files…
        </Button>
        <a download href={apiUrl(csv)} className={buttonClass(MENU_ITEM)}>
          <FileSpreadsheet /> Export CSV
        </a>
        <a download href={apiUrl(jsonLines)} className={buttonClass(MENU_ITEM)}>
          <FileJson /> Export JSON Lines
        </a>
        <Button {...MENU_ITEM} {...opens("erase")}>
          <Eraser /> Erase…
        </Button>
        <hr />
        <Button {...MENU_ITEM} needs="operate" onClick={() => setShown("paste")}>
          <ClipboardPaste /> Paste ids…
        </Button>
        <Button {...MENU_ITEM} onClick={() => setShown("columns")}>
          <Columns3 /> Columns…
        </Button>
      </Menu>
      {dialog}
      {shown === "paste" && (
        <PasteIdsDialog source={source.length === 1 ? source[0] : undefined} onClose={close} />
      )}
      <Dialog open={shown === "columns"} onClose={close} title="Metadata columns">
        <ColumnPicker key={inUse ? "known" : "unknown"} onClose={close} />
      </Dialog>
    </>
  );
}
