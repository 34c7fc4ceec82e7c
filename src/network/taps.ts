import { clamp } from "../numerics/vectors.js";
import type { Branch, TapChanger, TapPoint } from "./model.js";

/** One column of a tap changer's table at a position, which may lie between two rows. */
function tableAt({ table = [], minPosition }: TapChanger, position: number, column: keyof TapPoint): number {
  const at = clamp(position - minPosition, 0, table.length - 1);
  const [below, above] = [table[Math.floor(at)][column], table[Math.ceil(at)][column]];
  return below + (above - below) * (at % 1);
}

/** The branch with its tap at another position. */
export function withTap<T extends Partial<Branch>>(branch: T, position: number): T {
  const { tapChanger } = branch;
  if (!tapChanger) return branch;
  const key = tapChanger.side === "from" ? "ratio" : "toRatio";
  const [present, change] = [branch[key] ?? 1, tapChanger.step * (position - tapChanger.position)];
  if (tapChanger.table) {
    const scaled = (value: number, column: keyof TapPoint): number =>
      value && (value * tableAt(tapChanger, position, column)) / tableAt(tapChanger, tapChanger.position, column);
    const impedance = { rOhm: scaled(branch.rOhm ?? 0, "r"), xOhm: scaled(branch.xOhm ?? 0, "x") };
    return { ...branch, ...impedance, [key]: scaled(present, "ratio"), tapChanger: { ...tapChanger, position } };
  }
  const ratio = tapChanger.reciprocal ? 1 / (1 / present + change) : present + change;
  return { ...branch, [key]: ratio, tapChanger: { ...tapChanger, position } };
}
