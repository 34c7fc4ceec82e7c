import { z } from "zod";
import type { GridStudyInput } from "../../formats/grid/schema.js";
import { SOLVERS } from "../../grid/solver-names.js";
import { between, command, list, option, pathOr, study, text, toggle, whole } from "../command.js";

const grid = study(pathOr<GridStudyInput>());
const preset = option(
  z.enum(["default", "paper"]).optional(),
  "Preset",
  "The learning settings. By default the study's.",
);

const qLimits = option(toggle, "Reactive limits", "Holds generators within their reactive limits.");
const regulate = option(toggle, "Regulate", "Lets tap changers and switched shunts hold their voltage bands.");
const ties = option(
  list(text, 10_000).optional(),
  "Ties",
  "The ids of out-of-service branches that restoration may close, beside the open switches.",
);

export const GRID_COMMANDS = {
  "grid plan": command({
    kind: "grid",
    title: "Plan the reinforcement",
    about: "Finds the cheapest measures that hold every limit all year, with a lower bound.",
    options: {
      study: grid,
      solver: option(
        z.enum(SOLVERS).optional(),
        "Solver",
        "By default the cheapest of `eql-hg` and `milp` that passes.",
      ),
      shortOverloads: option(toggle, "Short overloads", "With `upgrade-only`: tolerates short transformer overloads."),
      preset,
    },
    load: async () => (await import("./plan-job.js")).gridPlanJob,
  }),
  "grid compare": command({
    kind: "grid",
    title: "Compare the solvers",
    about: "Compares the solvers, with the Pareto front and the sensitivity.",
    queues: true,
    options: {
      study: grid,
      runs: option(whole(1, 1000).default(50), "Runs", "Seeded runs of each heuristic solver."),
      tradeOffs: option(z.boolean().default(true), "Trade-offs", "Adds the Pareto front and the sensitivity.", {
        shorthand: { flag: "no-trade-offs", value: false, description: "Leaves them out." },
      }),
      preset,
    },
    load: async () => (await import("./compare-job.js")).gridCompareJob,
  }),
  "grid flow": command({
    kind: "grid",
    title: "Solve the power flow",
    about: "Solves a network's AC power flow: one state, N-1 or a series.",
    quick: true,
    argument: "file",
    options: {
      file: option(
        text.optional(),
        "Network",
        "A MATPOWER, PSS/E, CGMES, pandapower or Headroom file. By default an example.",
        {
          file: true,
        },
      ),
      qLimits,
      regulate,
      n1: option(toggle, "N-1", "Also solves the outage of each line and transformer unit."),
      restore: option(toggle, "Restore", "With N-1: finds the open switches that resupply what an outage cuts off."),
      ties,
      scale: option(text.optional(), "Load factors", "A CSV file with bus ids as its header and a row an hour.", {
        file: true,
      }),
    },
    load: async () => (await import("./flow-job.js")).gridFlowJob,
  }),
  "grid capacity": command({
    kind: "grid",
    title: "Find the hosting capacity",
    about: "Finds the most load and generation that can connect at each bus, and what binds.",
    options: {
      study: option(
        pathOr<GridStudyInput>().optional(),
        "Study",
        "A study for its year, or a network for one state. By default the bundled example.",
        { file: true },
      ),
      file: option(text.optional(), "Network", "A network file, for its one state instead of the study's year.", {
        file: true,
      }),
      n1: option(toggle, "N-1", "The capacity must also hold after each single outage."),
      screenOutages: option(
        toggle,
        "Screen outages",
        "With N-1: much faster on a large network, but a capacity can be too high.",
      ),
      restore: option(toggle, "Restore", "With N-1: and after the best tie has restored supply."),
      ties,
      requests: option(
        text.optional(),
        "Connection requests",
        "A table of `bus`, `kind` and `mw`, assessed in order.",
        { file: true },
      ),
      buses: option(list(text, 10_000).optional(), "Buses", "The ids or names of the buses to assess. By default all."),
      powerFactor: option(
        between(0.5, 1).default(1),
        "Power factor",
        "Of the connection, which absorbs reactive power.",
      ),
      loadProfile: option(
        text.optional(),
        "Load profile",
        "The column of `profiles` that a flexible load follows. By default it is constant.",
      ),
      generationProfile: option(text.optional(), "Generation profile", "The same for flexible generation."),
      worsening: option(
        between(0, 0.2).default(0),
        "Permitted worsening",
        "The fraction of a limit by which an existing violation may grow.",
      ),
      qLimits,
      regulate,
    },
    load: async () => (await import("./capacity-job.js")).gridCapacityJob,
  }),
  "grid short-circuit": command({
    kind: "grid",
    title: "Find the fault levels",
    about: "Finds IEC 60909's maximum three-phase fault current at every bus.",
    quick: true,
    argument: "file",
    options: {
      file: option(text.optional(), "Network", "A network file. By default an example.", { file: true }),
      feederMva: option(between(0.01, 1e6).optional(), "Feeder MVA", "Short-circuit power of feeders that state none."),
      feederRToX: option(between(0, 10).optional(), "Feeder R/X", "R/X of feeders that state none."),
      xdss: option(between(0.01, 2).optional(), "Subtransient reactance", "In p.u., of machines that state none."),
      cosPhi: option(between(0.1, 1).optional(), "Rated power factor", "Of machines that state none."),
      converterK: option(
        between(0, 10).optional(),
        "Converter current",
        "Fault current over rated current, of converters that state none.",
      ),
    },
    load: async () => (await import("./short-circuit-job.js")).shortCircuitJob,
  }),
};
