import { expect, test } from "vitest";
import { networkFrom } from "../formats/network/build-network.js";
import { mapOutages, outagesOf } from "./contingency.js";
import { PowerFlow } from "./power-flow.js";

/** A lattice of 18 × 18 buses with a plant at every seventh, and a spur. */
function lattice() {
  const ids = Array.from({ length: 324 }, (_, id) => id);
  const line = (from, to) => ({ from, to, rOhm: 1 + (from % 3), xOhm: 6 + (to % 5) });
  return networkFrom({
    buses: [...ids, 324].map((id) => ({ id, kv: 220 })),
    lines: [
      ...ids.flatMap((id) => [id % 18 ? line(id - 1, id) : [], id < 18 ? [] : line(id - 18, id)].flat()),
      line(5, 324),
    ],
    loads: [...ids, 324].map((bus) => ({ bus, pMw: 20, qMvar: 6 })),
    generators: ids.filter((id) => id % 7 === 0).map((bus) => ({ bus, vm: 1.02, pMw: 140, slack: bus === 0 })),
  });
}

test("outages on updated factors take the iterations, and give the voltages, of a new factorisation", () => {
  const network = lattice();
  const outages = outagesOf(network).filter((_, n) => n % 17 === 0);
  const flow = new PowerFlow(network);
  flow.solve();
  const read = () => ({ vm: [...flow.vm()], iterations: flow.result().iterations });
  const restore = flow.checkpoint();
  const updated = mapOutages(flow, outages, read);
  outages.forEach(({ branches: [k] }, n) => {
    restore();
    flow.setBranch(k, { ...flow.branches[k], inService: false });
    flow.solve();
    const { vm, iterations } = read();
    expect(updated[n].iterations).toBe(iterations);
    expect(Math.max(...vm.map((it, i) => Math.abs(it - updated[n].vm[i])))).toBeLessThan(1e-12);
  });
});

test.each([false, true])(
  "the outage of a spur (with a plant: %s) leaves the next outage as it is alone",
  (hasPlant) => {
    const whole = lattice();
    const plant = { id: "spur", bus: 324, control: "voltage", vm: 1.01, pMw: 35 };
    const network = { ...whole, generators: [...whole.generators, ...(hasPlant ? [plant] : [])] };
    const outages = [outagesOf(network).at(-1), outagesOf(network)[8]];
    const flow = new PowerFlow(network);
    flow.solve();
    const read = (solved) => [...solved.vm(), ...solved.branchPowers().map((it) => it / 100)];
    mapOutages(flow, outages, ({ branches: [k] }) => {
      const found = read(flow);
      const alone = new PowerFlow({
        ...network,
        branches: network.branches.with(k, { ...network.branches[k], inService: false }),
      });
      alone.solve();
      expect(Math.max(...read(alone).map((it, i) => Math.abs(it - found[i])))).toBeLessThan(1e-6);
    });
  },
);
