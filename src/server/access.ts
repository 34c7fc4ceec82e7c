import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { isIP, type Socket } from "node:net";
import { hostname } from "node:os";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { InputError } from "../core/errors.js";
import { isAnotherUser } from "./peer.js";
import { refuse } from "./refusal.js";

export interface AccessOptions {
  /** The address to listen on. */
  readonly host: string;
  readonly token?: string;
  /** Further names by which clients call the server, as through a proxy. */
  readonly allowHosts?: readonly string[];
}

const LEAST_TOKEN_LENGTH = 16;

function isLoopback(name: string): boolean {
  return ["localhost", "::1", "[::1]"].includes(name) || (isIP(name) === 4 && name.startsWith("127."));
}

/** Refuses settings under which others could reach the server without a token. */
export function checkAccess({ host, token, allowHosts = [] }: AccessOptions): void {
  const remedy = `Set HEADROOM_TOKEN to a secret of ${LEAST_TOKEN_LENGTH} or more characters, as from \`openssl rand -hex 24\`.`;
  const outside = [host, ...allowHosts].find((name) => !isLoopback(name));
  if (token === undefined && outside !== undefined) {
    throw new InputError(`Serving at "${outside}" opens Headroom to other machines, and needs a token.`, remedy);
  }
  if (token !== undefined && (token.length < LEAST_TOKEN_LENGTH || !/^[!-~]+$/.test(token))) {
    throw new InputError("The token is too short, or holds spaces or letters outside ASCII.", remedy);
  }
}

function urlOf(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

/** Turns away a page of another site, whether it calls across origins or points its own name at this machine. */
export function sameSiteOnly({ host, allowHosts = [] }: AccessOptions): MiddlewareHandler {
  const isShared = !isLoopback(host);
  const proxies = allowHosts.map((name) => name.toLowerCase());
  const names = [...proxies, ...(isShared ? [host.toLowerCase(), hostname().toLowerCase()] : [])];
  // Only a name can be pointed elsewhere, never a bare address.
  const isOurs = (name: string): boolean =>
    isLoopback(name) || names.includes(name) || (isShared && isIP(name.replace(/^\[|\]$/g, "")) > 0);
  return (c, next) => {
    const called = urlOf(`http://${c.req.header("host") ?? ""}`);
    if (!called || !isOurs(called.hostname)) {
      refuse(403, "The server does not answer to this host name.", "Start it with --allow-host and that name.");
    }
    const origin = c.req.header("origin");
    const from = urlOf(origin ?? "");
    const isForeign =
      origin === undefined
        ? c.req.path.startsWith("/api/") && /-site$/.test(c.req.header("sec-fetch-site") ?? "")
        : !from || !(from.host === called.host || (proxies.includes(from.hostname) && !from.port));
    if (isForeign) refuse(403, "The request comes from a page of another origin.", "Use the server's own page.");
    return next();
  };
}

/** Without a token, the server is as private as its data folder: other users of the machine are turned away. */
export function ownUserOnly(): MiddlewareHandler<{ Bindings: HttpBindings }> {
  const verdicts = new WeakMap<Socket, Promise<boolean>>();
  return async (c, next) => {
    const { socket } = c.env.incoming;
    if (!verdicts.has(socket)) verdicts.set(socket, isAnotherUser(socket));
    if (await verdicts.get(socket)) {
      refuse(403, "This server belongs to another user.", "To share it, start it with HEADROOM_TOKEN set.");
    }
    return next();
  };
}

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
const matches = (given: string | undefined, secret: string): boolean =>
  timingSafeEqual(digest(given ?? ""), digest(secret));

/** Asks for the bearer token. With it, `POST /api/session` gives a browser a cookie that lasts as long as the server. */
export function tokenOnly(token: string): MiddlewareHandler {
  const [cookie, session] = [
    `headroom-${digest(`cookie ${token}`).toString("hex", 0, 2)}`,
    randomBytes(32).toString("hex"),
  ];
  return (c, next) => {
    const bearer = /^bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
    if (!(bearer === undefined ? matches(getCookie(c, cookie), session) : matches(bearer, token))) {
      c.header("www-authenticate", "Bearer");
      refuse(401, "The token is missing or wrong.", "Send the server's token as `Authorization: Bearer …`.");
    }
    if (c.req.path === "/api/session") {
      const secure = c.req.header("origin")?.startsWith("https:");
      setCookie(c, cookie, session, { httpOnly: true, sameSite: "Strict", path: "/api", secure });
    }
    return next();
  };
}
