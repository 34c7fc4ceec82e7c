export const FIRST_VERSION = 30;
export const LAST_VERSION = 35;

const repeated = (count: number, fields: (n: number) => string): string =>
  Array.from({ length: count }, (_, i) => fields(i + 1)).join(" ");

const RATINGS = repeated(12, (n) => `RATE${n}${n > 3 ? "@34-" : ""}`);
const OWNERS = repeated(4, (n) => `O${n} F${n}`);

/**
 * The fields of each line of a RAW file, in order, under PSS/E's names. `F@34-` exists from version 34 on, `F@-30` up to
 * version 30, and `F@34-34` in version 34 only. RATEA to RATEC are RATE1 to RATE3. Trailing fields that no study needs
 * are left out.
 */
const LAYOUTS = {
  header: "IC SBASE REV XFRRAT NXFRAT BASFRQ",
  bus: "I NAME BASKV IDE GL@-30 BL@-30 AREA ZONE OWNER@31- VM VA OWNER@-30 NVHI@31- NVLO@31- EVHI@31- EVLO@31-",
  load: "I ID STATUS AREA ZONE PL QL IP IQ YP YQ OWNER SCALE@31- INTRPT@33- DGENP@34- DGENQ@34- DGENF@34- LOADTYPE@35-",
  fixedShunt: "I ID STATUS GL BL",
  generator: `I ID PG QG QT QB VS IREG NREG@35- MBASE ZR ZX RT XT GTAP STAT RMPCT PT PB BASLOD@35- ${OWNERS} WMOD WPF NREG@34-34`,
  branch: `I J CKT R X B NAME@34- ${RATINGS} GI BI GJ BJ STAT`,
  switchingDevice: `I J CKT X ${RATINGS} STAT NSTAT MET STYPE NAME`,
  transformer: `I J K CKT CW CZ CM MAG1 MAG2 NMETR NAME STAT ${OWNERS} VECGRP@33- ZCOD@34-`,
  impedances: `${repeated(3, (n) => `R${n} X${n} SBASE${n}`)} VMSTAR ANSTAR`,
  winding: `WINDV NOMV ANG ${RATINGS} COD CONT NOD@35- RMA RMI VMA VMI NTP TAB CR CX CNXA NOD@34-34`,
  area: "I ISW",
  dcLine: "NAME MDC RDC SETVL VSCHD VCMOD RCOMP DELTI",
  dcConverter: "IP NB ANMX ANMN RC XC EBAS TR TAP TMX TMN STP IC ND@35- IF IT ID XCAP",
  vscLine: "NAME MDC RDC",
  vscConverter:
    "IBUS TYPE MODE DCSET ACSET ALOSS BLOSS MINLOSS SMAX IMAX PWF MAXQ MINQ VSREG NREG@35- RMPCT NREG@34-34",
  multiTerminalDc: "NAME NCONV NDCBS NDCLN MDC",
  facts:
    "NAME I J MODE PDES QDES VSET SHMX TRMX VTMN VTMX VSMX IMX LINX RMPCT OWNER SET1 SET2 VSREF FCREG@31- NREG@35- MNAME NREG@34-34",
  switchedShunt: `I ID@35- MODSW ADJM@32- STAT@32- VSWHI VSWLO SWREG NREG@35- RMPCT RMIDNT BINIT ${repeated(8, (n) => `S${n}@35- N${n} B${n}`)} NREG@34-34`,
  gne: "NAME MODEL NTERM",
  inductionMachine: "I ID STAT",
  substation: "I NAME LATITUDE LONGITUDE",
  node: "NI NAME I STATUS",
  nodeSwitch: "NI NJ CKT NAME TYPE STATUS NSTAT X RATE1",
  /** The far buses of a branch, and then the id, follow TYPE. */
  terminal: "I NI TYPE",
  /** A line that is read by position, or passed over. */
  other: "I",
} as const;

export type RecordKind = keyof typeof LAYOUTS;

/** The position of each field of a kind of line. */
export type Layout = ReadonlyMap<string, number>;

export function layoutsOf(version: number): Readonly<Record<RecordKind, Layout>> {
  const layoutOf = (description: string): Layout => {
    const present = description.split(" ").flatMap((field) => {
      const [name, from, to] = field.split(/[@-]/);
      return version >= Number(from || FIRST_VERSION) && version <= Number(to || LAST_VERSION) ? [name] : [];
    });
    return new Map(present.map((name, position) => [name, position]));
  };
  const entries = Object.entries(LAYOUTS).map(([kind, description]) => [kind, layoutOf(description)]);
  return Object.fromEntries(entries);
}
