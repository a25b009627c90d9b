// Preloaded into Landfall. A fixture's URLs are encrypted and cannot name a port that is free today, so they name
// hosts under .invalid. STAND_IN_HOSTS maps each to a loopback port of the test's, and nothing else can be reached.
import { Socket } from "node:net";

const ports = JSON.parse(process.env.STAND_IN_HOSTS);
const { connect } = Socket.prototype;

Socket.prototype.connect = function (...args) {
  const [target] = args.flat();
  const isUnixSocket = typeof target === "string" || target.path;
  if (isUnixSocket) return connect.apply(this, args);
  if (!ports[target.host]) {
    const message = `No stand-in for ${target.host ?? args[1]}`;
    console.error(message);
    return this.destroy(new Error(message));
  }
  Object.assign(target, { host: "127.0.0.1", port: ports[target.host] });
  return connect.apply(this, args);
};
