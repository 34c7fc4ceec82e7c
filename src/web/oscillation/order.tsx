import type { VNode } from "preact";
import type { SsoMeasureResult } from "../../commands/sso/measure-job.js";
import type { SsoSimulateResult } from "../../commands/sso/simulate-job.js";
import type { ScenarioInput } from "../../formats/sso/schema.js";
import { maximum, minimum } from "../../numerics/vectors.js";
import type { XyChart } from "../../report/chart.js";
import type { ReportData } from "../../server/records.js";
import type { Decision } from "../../sso/shedding/decision.js";
import { preview, send, upload } from "../api.js";
import { useAction, useKept, useRemembered } from "../hooks.js";
import { ChartView, NotAssessed, Parts } from "../report-view.js";
import { startRun } from "../study/start-run.js";
import { Button, FaultNotice, Waiting } from "../ui.js";

interface Waveform {
  readonly title: string;
  /** Of `sso simulate`. */
  readonly options: object;
  readonly answer: string;
  readonly chart?: XyChart;
  /** Protection operates in spite of the order. */
  readonly isLate: boolean;
}

interface Advice {
  readonly decision: Decision & { readonly report: ReportData };
  readonly measurementCsv: string;
  readonly waveforms: readonly Waveform[];
}

const DURATION_S = 1.5;
const TRIP_S = 0.1;
const DELAYS_MS = [50, 100, 150, 200, 300];
const CSV = "measurement.csv";

/** Puts the waveforms on the same axes, so that they compare by eye. */
function onOneScale(waveforms: Waveform[]): Waveform[] {
  const values = waveforms.flatMap(
    ({ chart }) => chart?.traces.flatMap(({ y }) => y.filter((it) => it !== null)) ?? [],
  );
  const [least, most] = [minimum(values), maximum(values)];
  const step = 2 * 10 ** Math.floor(Math.log10((most - least) / 4 || 1));
  const [min, max] = [step * Math.floor(least / step), step * Math.ceil(most / step)];
  return waveforms.map(({ chart, ...rest }) => {
    const traces = chart?.traces.toSorted((a, b) => a.name.localeCompare(b.name)) ?? [];
    return {
      ...rest,
      chart: chart && { ...chart, traces, x: { ...chart.x, max: DURATION_S }, y: { ...chart.y, min, max } },
    };
  });
}

/** What a control room would do: measure, and decide from that alone. Then the event in time, without and with it. */
async function advise(study: string, scenario: ScenarioInput, delayMs: number): Promise<Advice> {
  const { result, files } = await preview<SsoMeasureResult>(study, "sso measure", { scenario }, [CSV]);
  const decision = await send<Advice["decision"]>("POST", `studies/${study}/decide?report=true`, {
    measurement: result.measurement,
    delayS: delayMs / 1000,
  });
  const simulated = async (title: string, more: object): Promise<Waveform> => {
    const options = {
      scenario,
      duration: DURATION_S,
      trip: TRIP_S,
      push: !scenario.linesOut?.length,
      limit: decision.deadline?.limitPu,
      ...more,
    };
    const {
      result,
      report: { answer, sections },
    } = await preview<SsoSimulateResult>(study, "sso simulate", options);
    const isLate = "shed" in more && result.protection !== null;
    const [part] = sections[0]?.parts ?? [];
    return {
      title,
      options,
      answer,
      isLate,
      chart: part?.kind === "chart" && part.chart.type === "xy" ? part.chart : undefined,
    };
  };
  const shed = decision.actions.map(({ farm, turbines }) => ({ bus: farm, turbines }));
  const waveforms = await Promise.all([
    simulated("With no shedding", {}),
    ...(shed.length > 0
      ? [simulated(`With the order, ${delayMs} ms after the event`, { shed, delay: delayMs / 1000 })]
      : []),
  ]);
  return { decision, measurementCsv: files[CSV], waveforms: onOneScale(waveforms) };
}

interface OrderProps {
  readonly study: string;
  readonly scenario: ScenarioInput;
  readonly isReady: boolean;
  /** Changes whenever the study or one of its files does. */
  readonly version: string;
}

export function Order({ study, scenario, isReady, version }: OrderProps): VNode {
  const [advice, setAdvice] = useRemembered<Advice>(`order-${study}`, [scenario, version]);
  const action = useAction();
  const [delayMs, setDelayMs] = useKept(`delay-${study}`, 200);
  const delayBy = (ms: number): void => {
    setDelayMs(ms);
    if (advice) action.run(async () => setAdvice(await advise(study, scenario, ms)));
  };
  const ask = (): unknown =>
    action.run(async () => {
      setAdvice(await advise(study, scenario, delayMs));
      requestAnimationFrame(() => document.getElementById("order")?.scrollIntoView());
    });
  const keep = ({ measurementCsv }: Advice): unknown =>
    action.run(async () => {
      const measurement = `measurement-${new Date().toISOString().replace(/[-:]|\..*/g, "")}.csv`;
      await upload(study, measurement, measurementCsv);
      await startRun(study, "sso decide", { measurement, delay: delayMs / 1000 });
    });
  return (
    <>
      <section class="card group" id="order">
        <header>
          <div>
            <h2>Shedding order</h2>
            <small>
              Decided from noisy PMU phasors of this state, as a control room would see it, and confirmed by the mode
              solver.
            </small>
          </div>
          <select
            aria-label="Delay of the shedding"
            value={delayMs}
            disabled={action.busy}
            onChange={(event) => delayBy(Number(event.currentTarget.value))}
          >
            {DELAYS_MS.map((ms) => (
              <option key={ms} value={ms}>
                Sheds after {ms} ms
              </option>
            ))}
          </select>
          <Button
            look={advice ? undefined : "primary"}
            disabled={!isReady || action.busy}
            onClick={() => (advice ? keep(advice) : ask())}
          >
            {advice ? "Keep as a run" : "Ask for the order"}
          </Button>
        </header>
        {action.busy && <Waiting>Measuring, deciding and simulating</Waiting>}
        <FaultNotice fault={action.fault} />
        {advice && (
          <div role="status">
            <p
              class={`notice ${advice.decision.confident && !advice.waveforms.some(({ isLate }) => isLate) ? "good" : "bad"}`}
            >
              <strong>{advice.decision.report.answer}</strong>
            </p>
            <NotAssessed report={advice.decision.report} />
            <Parts parts={advice.decision.report.summary} />
          </div>
        )}
      </section>
      <div class="pair">
        {advice?.waveforms.map(({ title, options, answer, chart, isLate }) => (
          <section key={title} class="card group" aria-label={title}>
            <header>
              <h2>{title}</h2>
              <Button look="quiet" onClick={() => action.run(() => startRun(study, "sso simulate", options))}>
                Keep the waveforms
              </Button>
            </header>
            {isLate && <p class="notice bad">Protection operates in spite of the order.</p>}
            {chart && <ChartView chart={chart} caption={answer} />}
          </section>
        ))}
      </div>
    </>
  );
}
