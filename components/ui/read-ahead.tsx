import { useViewOptions } from "./use-view";

function Read({ path }: { path: string }) {
  useViewOptions(path, false);
  return null;
}

/** Starts these reads together on the server, where the components that need them would each wait for a parent's. */
export const ReadAhead = ({ paths }: { paths: string[] }) =>
  [...new Set(paths)].map((path) => <Read key={path} path={path} />);
