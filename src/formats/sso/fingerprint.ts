import { createHash } from "node:crypto";
import type { System } from "../../sso/system.js";

/** A digest of a system's physics, by which what was made for one system is refused for another. */
export function fingerprintOf({ network, gridHz, farms, machines, straySusceptance }: System): string {
  const physics = JSON.stringify([network, gridHz, farms, machines, straySusceptance], (key, value) => {
    if (["name", "notes", "position"].includes(key)) return undefined;
    return typeof value === "number" ? Number(value.toPrecision(8)) : value;
  });
  return createHash("sha256").update(physics).digest("hex").slice(0, 16);
}
