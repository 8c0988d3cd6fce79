// What data.c embeds (Raw...), and what the page makes of it. docs/json.md explains the keys that the JSON report
// has too. The scripts of this folder are joined into one, and share one scope.

type Basis = "none" | "derived" | "given" | "assumed";
type BoundKind = "even" | "odd" | "recurrence";
type Causes = Record<string, number>;
type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => void)>;
type Actions = Record<string, () => unknown>; // by key

interface Cause { key: string; name: string; when: "before" | "issue" | "after" }
interface Placed { address: number; line: number | null; source: { file: string; line: number } | null }
interface Site extends Placed { instruction: number }
interface PathRun { first: number; last: number; first_address: number; last_address: number; taken: boolean }
interface Totals {
  cycles: number; stall_cycles: number; instruction_count: number;
  cycles_per_instruction: number; dual_issue_rate: number; causes: Causes;
}
interface Estimate {
  self: number; inclusive: number; calls: number; total_self: number; total_inclusive: number;
  self_basis: Basis; inclusive_basis: Basis; total_basis: Basis; lower: string[];
}
interface RawCall { instruction: number; callee: number | null; name: string | null; recursive: boolean; count: number }
interface LoopRun {
  entries: number; trips: number; cycles: number; cycles_per_iteration: number; instructions: number;
  callee_cycles: number; causes: Causes;
}
// With a problem, a loop has nothing from cycles_per_iteration on.
interface Loop extends Placed {
  id: number; name: string; header: number; problem: string | null; run?: LoopRun;
  trips: number; trips_basis: Basis; estimated_cycles: number;
  is_fallback: boolean;
  has_inner_loops: boolean; has_side_entry: boolean; has_calls: boolean; may_block: boolean; hint_varies: boolean;
  cycles_per_iteration: number; bounds: Record<BoundKind, number>; binding: BoundKind; held_by: string; causes: Causes;
  critical_chain: number[]; chain_iterations: number; path: PathRun[]; period: number; instruction_count: number;
  first_iteration: number; last_iteration: number | null; moved_one_word: number; moved_half_line: number;
  other_paths?: { cheapest: { cycles: number }; dearest: { cycles: number }; all_tried: boolean };
}
interface Routine extends Totals, Placed {
  id: number; name: string; display_name: string; problem: string | null; estimate: Estimate | null; loops: Loop[];
  calls: (RawCall & { total_count: number; total_cycles: number })[];
  run?: { calls: number; self: number; inclusive: number; instructions: number; causes: Causes; callees: (RawCall & { cycles: number })[] };
  // The page adds these.
  first: number; callers: CallSite[]; callees: CallSite[]; stamp?: string;
}
interface Cure { kind: string; text: string; gain: number; per: string; estimated_gain: number; is_of_source: boolean }
interface Advice extends Site { estimated_cycles: number; basis: Basis; problem: string; cure: string; cures: Cure[] }

interface Traced { backtrace: (Site & { function: string })[]; frames_omitted?: number }
interface Command extends Site {
  command: string; tags: number[]; count: number; bytes: number; bytes_per_cycle: number; hidden_share: number;
  waited: number; waiter?: Site;
}
interface Transfers { verdict: string; commands: Command[] }
type RawEvent = [start: number, length: number, count: number, amount: number];
interface RawSeries<Event> { grain: number; merged_from?: number; events: Event[] }
interface RawTimeline {
  spans: RawSeries<[...RawEvent, routine: number]>;
  transfers: RawSeries<[...RawEvent, command: number, tag: number, number: number]>;
  waits: RawSeries<[...RawEvent, command: number | null, tag: number | null, number: number, instruction: number]>;
}
interface RunResult extends Traced {
  end: string; message: string | null; status: number | null; result: string; registers: { register: number; value: string }[];
  cycles: number; instructions: number; causes: Causes; selected_cycles: number;
  whole_cycles: number; whole_instructions: number; stretch_passes: number;
  findings: (Site & Traced & { message: string; other?: Site })[];
  output: string; output_lost: number; mail: number[]; notes: string[]; trace_cut?: boolean;
  dma?: Transfers; timeline?: RawTimeline;
}

// An index is -1 if there is none. Causes and their cycles alternate at the end of a row. A cost is cycles and count;
// in a run, then made wait, taken, missed and the causes.
type RawStep = [instruction: number, start: number, issue: number, end: number, flags: number, chainCycles: number,
  producerStep: number, hint: number, awaited: string, ...causes: number[]];
interface RawChart { steps: RawStep[]; lines: [line: number, cycles: number, waited: number, madeWait: number][] }
interface RawInput extends Totals {
  path: string;
  estimate: { cycles: number; basis: Basis; lower: string[] } | null; basis_subject: string; run?: RunResult;
  skipped: { name: string; reason: string }[]; notes: string[]; assumptions: string[]; not_counted: string[];
  advice: Advice[]; functions: Routine[]; stretch?: { cycles: number; causes: Causes; path: PathRun[] };
  function_names: string[]; loop_names: string[]; // by id, also of those that are not selected
  // Function after function, as is the pass.
  instructions: [text: string, address: number, line: number, loop: number, pipe: number, latency: number, flags: number, ...costInRun: number[]][];
  targets: [instruction: number, label: string][];
  inlined: [instruction: number, ...places: string[]][]; // the outermost last
  lines: [line: number, label: string, inlining: string, calleeCycles: number, ...cost: number[]][];
  pass: RawChart; loop_charts: RawChart[]; stretch_chart: RawChart; trace_chart: RawChart;
  flame: [parent: number, routine: number, loop: number, cycles: number, self: number, isFolded: number, basis: Basis, lowerBits: number][];
  sources: { name: string; problem: string | null; lines: [number: number, text: string, line: number][] }[];
  text?: string; // of assembly without line information, whose lines are then named by their numbers
}
interface RawReport {
  version: string; march: string; classic: boolean; causes: Cause[]; lower: { key: string; name: string }[]; inputs: RawInput[];
}

interface Cost { cycles: number; count: number; madeWait: number; taken: number; missed: number; causes: Causes }
interface Instruction {
  id: number; mnemonic: string; operands: string; address: number; pipe: number; latency: number; flags: number;
  routine: Routine; line: Line; loop?: Loop; label?: string; inlining?: string; run?: Cost; calls?: CallSite[];
}
// The callee is missing if it is unknown, or not selected.
interface CallSite { site: Instruction; callee?: Routine; name: string | null; count: number; cycles: number; recursive: boolean; isKnown: boolean }
// A source line or a label that has instructions.
interface Line {
  id: number; place: string; number: number; label: string; inlining: string; cost: Cost; calleeCycles: number;
  instructions: Instruction[]; calls: CallSite[]; row?: SourceRow;
}
interface SourceRow {
  kind: "file" | "gap" | "line" | "call"; index: number; place: string; number: number; text: string;
  isComment?: boolean; problem?: string; line?: Line; call?: CallSite;
}
// An instruction as it issues. chainCycles is -1 off the critical chain.
interface Step {
  index: number; instruction: Instruction; start: number; issue: number; end: number; flags: number; chainCycles: number;
  awaited: string; hint: number; producer?: Step; issueCause: Cause; stalls: { cause: Cause; cycles: number }[]; row: number;
}
// What the code view shows. The run has the steps of the one pass, for their order only.
type ScopeKey = "run" | "pass" | "stretch" | "trace";
interface Scope {
  key: ScopeKey | "loop"; loop?: Loop; steps: Step[]; rows: (Step | { heading: string; isLabel?: boolean })[];
  lines: Map<number, { cycles: number; waited: number; madeWait: number }>; start: number; end: number;
}
// `whole` is what shares are of. Instructions, functions, loops and lines are found by their ids.
interface Model {
  raw: RawInput; whole: number; isFiltered: boolean; instructions: Instruction[]; routines: Routine[];
  loops: Map<number, Loop>; lines: Map<number, Line>; source: SourceRow[]; scopes: Map<ScopeKey | Loop, Scope>;
}
interface Focus { scope: Scope; routine?: Routine; step?: Step; line?: Line; gone?: string }
// The part of the address after "#"; docs/page.md lists its keys. Only version 0.1.0 wrote `loop`.
type SortKey = "sort" | "loops" | "lines" | "commands";
type Route = Partial<Record<SortKey | "input" | "view" | "find" | "flame" | "smaller" | "function" | "scope" | "at" | "turn"
  | "line" | "stamp" | "zoom" | "span" | "event" | "loop", string>>;
interface Column<Row> {
  key: string; title: string; help?: string; isText?: boolean;
  value: (row: Row) => number | string; cell: (row: Row) => Child | Child[];
}
// `widest` is in characters.
interface ListContent { count: number; widest: number; titles: Child[]; render: (index: number) => HTMLElement }
interface Frame {
  key: string; name: string; cycles: number; self: number; basis: Basis; lower: string[]; isLoop: boolean; isFolded: boolean;
  parent?: Frame; children: Frame[]; route?: () => Route;
}
// A function's span, a wait or a transfer on the timeline; several if count is above 1.
interface Bar {
  key: string; name: string; color: string; lane: number; inset: number[]; start: number; length: number; count: number; amount: number;
  routine?: Routine; command?: Command; tag?: number | null; number?: number; waiter?: number;
}
