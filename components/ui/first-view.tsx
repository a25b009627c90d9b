"use client";

import { useQueryClient } from "@tanstack/react-query";
import { useServerInsertedHTML } from "next/navigation";
import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import { type FirstView, type Reader, waitingReaders } from "@/lib/common/first-view";
import { browserTimeZone } from "./time-range";

const ELEMENT_ID = "first-view";
const IS_SERVER = typeof window === "undefined";

interface Drawing extends FirstView {
  /** The API's replies that the server's HTML was drawn from, by path. */
  replies: Map<string, unknown>;
  /** Only on the server. */
  read?: Reader;
  reads: Map<string, Promise<{ path: string; reply: unknown }>>;
}

const blank = (view: FirstView): Drawing => ({ ...view, replies: new Map(), reads: new Map() });

const Context = createContext(blank({ ticket: null, now: 0, preferences: {} }));
export const useFirstView = (): FirstView => use(Context);

function begin(view: FirstView): Drawing {
  if (!IS_SERVER) {
    const replies = JSON.parse(document.getElementById(ELEMENT_ID)?.textContent ?? "[]");
    return { ...blank(view), replies: new Map(replies) };
  }
  const read = waitingReaders().get(view.ticket ?? "");
  waitingReaders().delete(view.ticket ?? "");
  return { ...blank(view), read };
}

/**
 * Lets the server draw a page with its data, and hands that data on to the browser's queries. Nothing that reads
 * the API on the server may be inside a Suspense boundary, since the replies are sent once, ahead of the HTML.
 */
export function FirstViewProvider({ view, children }: { view: FirstView; children: ReactNode }) {
  const [drawing] = useState(() => begin(view));
  const isSent = useRef(false);
  useServerInsertedHTML(() => {
    if (isSent.current) return null;
    isSent.current = true;
    return (
      <script id={ELEMENT_ID} type="application/json">
        {JSON.stringify([...drawing.replies]).replaceAll("<", "\\u003c")}
      </script>
    );
  });

  const client = useQueryClient();
  const [isStarting, setStarting] = useState(true);
  useEffect(() => {
    if (drawing.ticket && drawing.preferences.timeZone !== browserTimeZone()) client.invalidateQueries();
    drawing.replies.clear();
    document.getElementById(ELEMENT_ID)?.remove();
    setStarting(false);
  }, [drawing, client]);

  return (
    <Context value={drawing}>
      {/* Until the scripts run, what is typed or pressed would be lost. */}
      <fieldset
        role="none"
        disabled={isStarting}
        data-starting={isStarting || undefined}
        className="contents"
      >
        {children}
      </fieldset>
    </Context>
  );
}

/** A query's options for starting from the server's reply. On the server it waits for that reply. */
export function useFirstReply<Reply>(path: string | null, urlOf: (path: string) => string) {
  const { replies, reads, read } = use(Context);
  if (path !== null && read) {
    const reading = reads.get(path) ?? read(urlOf(path)).then((reply) => ({ path, reply }));
    reads.set(path, reading);
    // If the path changes within one render, React hands back the earlier read.
    const { path: readPath, reply } = use(reading);
    if (reply !== undefined) replies.set(readPath, reply);
  }
  const initialData = path === null ? undefined : (replies.get(path) as Reply | undefined);
  return { initialData, refetchOnMount: initialData === undefined };
}
