import type { ServerResponse } from "node:http";

/** React escapes the `<` in every text, so nothing from outside can pass for one of these. */
const ASYNC_SCRIPT = /<script src="(\/_next\/[^"&<>\\]+)"[^>]* async=""[^>]*><\/script>/g;
const SCRIPT_PRELOAD = /<link rel="preload" as="script"[^>]*>/g;

/** A tab in the background paints no frames. The timer runs once the frame is done. */
const loaderOf = (sources: string[]) => `{
  const load = () => ${JSON.stringify(sources)}.forEach((src) =>
    document.head.append(Object.assign(document.createElement("script"), { src, async: true })));
  document.hidden ? load() : requestAnimationFrame(() => setTimeout(load));
}`;

export function withScriptsLast(html: string, nonce: string): string {
  const end = html.lastIndexOf("</body>");
  if (end < 0) return html;
  const sources: string[] = [];
  const page = html.slice(0, end).replace(ASYNC_SCRIPT, (_, source) => {
    sources.push(source);
    return "";
  });
  return `${page.replace(SCRIPT_PRELOAD, "")}<script nonce="${nonce}">${loaderOf(sources)}</script>${html.slice(end)}`;
}

/**
 * A browser that has Next's scripts in its cache runs them before it paints anything, and Next has no setting for
 * that. So the page's HTML is held until it is whole, and sent with a loader in their place.
 */
export function paintBeforeScripts(response: ServerResponse, nonce: string): void {
  const write = response.write.bind(response) as (...args: unknown[]) => boolean;
  const end = response.end.bind(response) as (...args: unknown[]) => ServerResponse;
  const held: Uint8Array[] = [];
  response.write = (chunk, ...more: unknown[]) => {
    if (!String(response.getHeader("content-type")).startsWith("text/html")) return write(chunk, ...more);
    held.push(Buffer.from(chunk));
    return true;
  };
  response.end = (...args: unknown[]) => {
    if (held.length > 0) write(withScriptsLast(Buffer.concat(held).toString(), nonce));
    return end(...args);
  };
}
