/** One Ctrl-C can arrive twice: from the terminal, and passed on by npm. */
const ECHO_MS = 1000;

/** Aborts on Ctrl-C, SIGTERM or a closed terminal. A later, second request ends the process at once. */
export function stopRequest(): AbortSignal {
  const controller = new AbortController();
  let askedAt: number | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      askedAt ??= Date.now();
      if (signal === "SIGINT" && Date.now() - askedAt > ECHO_MS) process.exit(130);
      controller.abort();
    });
  }
  return controller.signal;
}
