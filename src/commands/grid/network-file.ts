import type { Context } from "../../core/context.js";
import { InputError } from "../../core/errors.js";
import { readNetwork } from "../../formats/network/read-network.js";
import { isInService, type Network } from "../../network/model.js";

/** Reads a network that has a source to solve it from. */
export async function readSupplied(file: string, context: Context): Promise<Network> {
  const network = await readNetwork(file, context);
  if (!network.generators.some((generator) => generator.control !== "power" && isInService(generator))) {
    throw new InputError(
      ["Nothing supplies this network.", ...(network.notes ?? [])].join(" "),
      "Put a slack generator or external grid in service.",
      {
        file,
      },
    );
  }
  return network;
}
