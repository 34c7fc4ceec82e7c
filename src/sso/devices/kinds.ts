import type { BusId } from "../../network/model.js";
import type { System } from "../system.js";
import type { DeviceKind, Schedule, Terminal, Unit } from "./device.js";
import { dfig, ratingMva } from "./dfig.js";
import { gridFollowing } from "./grid-following.js";
import { gridForming } from "./grid-forming.js";
import { synchronous } from "./synchronous.js";
import { plantTable, table } from "./table.js";

/** The kinds that a study may list under `plants`. */
export const PLANT_KINDS = { "grid-following": gridFollowing, "grid-forming": gridForming };
const KINDS = { dfig, table, "plant-table": plantTable, synchronous, ...PLANT_KINDS };

export type PlantKind = keyof typeof PLANT_KINDS;
export type Kind = keyof typeof KINDS;
export type ParametersOf<K extends Kind> = Parameters<(typeof KINDS)[K]["start"]>[0];

/** Identical units at one bus, modelled as one. */
export interface Device {
  readonly kind: Kind;
  readonly title: string;
  readonly isMachine?: boolean;
  readonly name: string;
  readonly bus: BusId;
  readonly unitMva: number;
  /** Its parameters by name, and the kind's illustrative defaults for them. */
  readonly parameters: object;
  defaults(): object;
  /** A parameter's meaning and unit. */
  describe(parameter: string): string | undefined;
  readonly states: readonly string[];
  readonly inputs: readonly number[];
  /** The dq frequencies, in Hz, at which its model holds. */
  readonly rangeHz: readonly [low: number, high: number];
  readonly schedule?: Schedule<object>;
  power(input: number): number;
  /** `parameters` replaces its own. */
  start(terminal: Terminal, parameters?: object): Unit;
}

/** The system's farms, then its plants, then its machines that have a model. */
export function devicesOf({ farms, plants = [], machines, network, gridHz }: System): Device[] {
  function device<K extends Kind>(kind: K, name: string, bus: BusId, unitMva: number, p: ParametersOf<K>): Device {
    const { title, isMachine, schema, states, inputs, rangeHz, schedule, power, start } = KINDS[kind] as DeviceKind<
      ParametersOf<K>
    >;
    return {
      kind,
      title,
      isMachine,
      name,
      bus,
      unitMva,
      parameters: p,
      defaults: () => schema.parse({}),
      describe: (parameter) => schema.shape[parameter]?.unwrap().description,
      states: states(p),
      inputs: inputs(p),
      rangeHz: rangeHz?.(p, gridHz) ?? [0, Infinity],
      schedule: schedule as Schedule<object> | undefined,
      power: (input) => power(p, input),
      start: (terminal, other = p) => start(other as ParametersOf<K>, terminal),
    };
  }
  return [
    ...farms.map(({ name, bus, turbine, fitted }) =>
      fitted
        ? device("table", name, bus, ratingMva(turbine), { ...turbine, fitted })
        : device("dfig", name, bus, ratingMva(turbine), turbine),
    ),
    ...plants.map(({ kind, name, bus, unitMva, parameters, fitted }) =>
      fitted
        ? device("plant-table", name, bus, unitMva, { ...parameters, fitted })
        : device(kind, name, bus, unitMva, parameters),
    ),
    ...(machines.models ?? []).map(({ generator: k, parameters }) => {
      const { id, bus } = network.generators[k];
      return device("synchronous", id, bus, machines.ratingsMva[k], parameters);
    }),
  ];
}
