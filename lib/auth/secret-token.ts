import { hash, randomBytes } from "node:crypto";

/** Hex, so that a double click selects all of it and no terminal takes its end for punctuation. */
export const newSecretToken = () => randomBytes(32).toString("hex");

/** These tokens are random and long, so a slow hash would add nothing. */
export const hashToken = (token: string) => hash("sha256", token);
