import type { Layer } from "../../../learn/layers.js";
import { Mlp } from "../../../learn/mlp.js";
import { complex } from "../../../numerics/complex.js";
import type { Random } from "../../../numerics/random.js";
import type { System } from "../../system.js";
import type { Adviser } from "../decider.js";
import type { Emergency } from "../emergency.js";
import type { Order } from "../orders.js";
import type { Reading } from "../reading.js";
import { Encoder, type Encoding, project } from "./encoder.js";
import { type Rewards, SheddingEnvironment } from "./environment.js";
import { mmdToNearest } from "./gate.js";
import { type Play, play } from "./play.js";

/** A trained agent and its gate, as plain data. */
export interface AgentData {
  readonly layers: readonly Layer[];
  readonly encoding: Encoding;
  readonly rewards: Rewards;
  /** The projections of some training scenarios, concatenated. */
  readonly references: Float32Array;
  /** The bandwidth of the gate's kernel, and the largest MMD that it admits. */
  readonly width: number;
  readonly threshold: number;
  /** The outages in the training set. */
  readonly outages: readonly (readonly string[])[];
}

/** A trained agent, loaded for inference. Readings must have no faulty channels. */
export class Agent implements Adviser {
  readonly threshold: number;
  private readonly encoder: Encoder;
  private readonly network: Mlp;
  private readonly environment: SheddingEnvironment;
  private readonly references: readonly Float64Array[];

  constructor(
    system: System,
    private readonly data: AgentData,
  ) {
    const size = data.encoding.spreads.length + 1;
    const all = Float64Array.from(data.references);
    this.references = Array.from({ length: all.length / size }, (_, k) => all.subarray(k * size, (k + 1) * size));
    this.threshold = data.threshold;
    this.encoder = new Encoder(system);
    this.network = new Mlp(data.layers);
    this.environment = new SheddingEnvironment(system, data.encoding, data.rewards);
  }

  mmd(reading: Reading): number {
    const series = reading.phasors.map((phasor) => phasor?.frames());
    const count = Math.min(...series.map((frames) => frames?.length ?? Infinity));
    const turbines = reading.turbines.map(Number);
    const frames = Array.from({ length: count }, (_, t) =>
      project(
        this.data.encoding,
        this.encoder.features((p) => series[p]?.[t] ?? complex(0), turbines),
      ),
    );
    return mmdToNearest(frames, this.references, this.data.width);
  }

  /** Runs an episode on `event` from a measured reading. Later rounds observe the model's phasors, with noise if `random` is given. */
  play(event: Emergency, { phasors, turbines }: Reading, options: { random?: Random; target?: number }): Play {
    const first = this.encoder.features((p) => phasors[p]?.value ?? complex(0), turbines.map(Number));
    this.environment.begin(event, { ...options, first });
    return play(this.network, this.environment);
  }

  propose(event: Emergency, reading: Reading, target: number): Order {
    return this.play(event, reading, { target }).order;
  }
}
