import { readFile } from "node:fs/promises";
import type { Socket } from "node:net";

const ESTABLISHED = "01";

/** A row of Linux's table of sockets. An address is `HOST:PORT` in hexadecimal. */
interface Row {
  readonly local: string;
  readonly remote: string;
  readonly state: string;
  readonly uid: number;
}

async function socketTable(): Promise<Row[]> {
  const tables = await Promise.all(
    ["tcp", "tcp6"].map((name) => readFile(`/proc/net/${name}`, "utf8").catch(() => "")),
  );
  return tables
    .flatMap((table) => table.split("\n").slice(1, -1))
    .map((line) => line.trim().split(/\s+/))
    .map(([, local, remote, state, , , , uid]) => ({ local, remote, state, uid: Number(uid) }));
}

/**
 * Whether the other end of a loopback connection is not provably this user's, or root's. It is false on a system that
 * does not say who owns a socket.
 */
export async function isAnotherUser({ localPort = 0, remotePort = 0 }: Socket): Promise<boolean> {
  const rows = await socketTable();
  const isAt = (address: string, port: number): boolean => Number.parseInt(address.slice(-4), 16) === port;
  if (!rows.some(({ local }) => isAt(local, localPort))) return false;
  const ends = rows.filter(
    (it) => it.state === ESTABLISHED && isAt(it.local, remotePort) && isAt(it.remote, localPort),
  );
  return ends.length === 0 || ends.some(({ uid }) => uid !== 0 && uid !== process.geteuid?.());
}
