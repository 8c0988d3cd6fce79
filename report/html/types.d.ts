// What report/html.c embeds (Raw...), and what the page makes of it. docs/json.md explains the keys that the
// JSON report has too. The scripts of this folder are joined into one, and share one scope.

type Basis = "none" | "derived" | "given" | "assumed";
type BoundKind = "even" | "odd" | "recurrence";
type Causes = Record<string, number>;
type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => void)>;

interface Cause { key: string; name: string; when: "before" | "issue" | "after" }
interface Placed { address: number; line: number | null; source: { file: string; line: number } | null }
interface Run { first: number; last: number; first_address: number; last_address: number; taken: boolean }
interface Totals {
  cycles: number; stall_cycles: number; instruction_count: number;
  cycles_per_instruction: number; dual_issue_rate: number; causes: Causes;
}
interface Estimate {
  self: number; inclusive: number; calls: number; total_self: number; total_inclusive: number;
  self_basis: Basis; inclusive_basis: Basis; total_basis: Basis; lower: string[]; uncounted_instructions: number;
}
interface Call { callee: number | null; name: string | null; loop: number | null; total_cycles: number }
// With a problem, a loop has nothing from cycles_per_iteration on.
interface Loop extends Placed {
  id: number; name: string; header: number; parent: number | null; problem: string | null;
  trips: number; trips_basis: Basis; estimated_cycles: number; estimate_basis: Basis;
  has_inner_loops: boolean; has_side_entry: boolean; has_calls: boolean; may_block: boolean; hint_varies: boolean;
  cycles_per_iteration: number; bounds: Record<BoundKind, number>; binding: BoundKind; causes: Causes;
  critical_chain: number[]; chain_iterations: number; path: Run[]; period: number; instruction_count: number;
  first_iteration: number; last_iteration: number | null; moved_one_word: number; moved_half_line: number;
  other_paths?: { cheapest: { cycles: number }; dearest: { cycles: number }; all_tried: boolean };
}
interface Routine extends Totals, Placed {
  id: number; name: string; display_name: string; problem: string | null;
  estimate: Estimate | null; calls: Call[]; loops: Loop[];
}
interface LineCost {
  file?: string | null; line?: number; label?: string; first_instruction: number;
  cycles: number; waited: number; made_wait: number; estimated_cycles?: number;
}
interface Advice extends Placed {
  instruction: number; cycles: number; estimated_cycles: number; basis: Basis; problem: string; cure: string;
}

// Each of awaited, producer and hint is -1 if there is none. Causes and their cycles alternate at the end.
type RawStep = [instruction: number, issue: number, paired: number, taken: number,
  awaited: number, producer: number, hint: number, ...causes: number[]];
type RawInstruction = [text: string, address: number, inputLine: number, file: number, sourceLine: number,
  pipe: number, latency: number, mayBlock: number, estimated: number];
interface RawSource {
  file: number; name: string; problem: string | null;
  lines: [number: number, text: string, indexInSourceLines: number][];
}
interface RawInput extends Totals {
  path: string;
  estimate: { cycles: number; basis: Basis; lower: string[] } | null;
  skipped: { name: string; reason: string }[]; notes: string[]; assumptions: string[]; not_counted: string[];
  source_lines: LineCost[]; labels: LineCost[]; advice: Advice[]; functions: Routine[];
  stretch?: { cycles: number; causes: Causes; path: Run[] };
  instructions: RawInstruction[]; // function after function, as is the pass
  pass: RawStep[];
  targets: [instruction: number, label: string][];
  schedules: RawStep[][]; // by loop
  stretch_schedule: RawStep[];
  sources: RawSource[];
  text?: string; // of assembly without line information
}
interface RawReport {
  version: string; march: string; classic: boolean; causes: Cause[]; lower: Record<string, string>;
  inputs: RawInput[];
}

interface Instruction {
  id: number; mnemonic: string; operands: string; address: number; pipe: number; latency: number;
  mayBlock: boolean; estimated: number; routine: Routine; label?: string; line?: SourceRow;
}
interface SourceRow {
  kind: "file" | "gap" | "line"; index: number; place: string; number: number; text: string;
  isComment?: boolean; cost?: LineCost;
}
// An instruction as it runs. It is charged the cycles from start up to end.
interface Step {
  index: number; instruction: Instruction; issue: number; start: number; end: number;
  paired: boolean; taken: boolean; awaited: number; hint: number; producer?: Step;
  issueCause: Cause; stalls: { cause: Cause; cycles: number }[]; stallCycles: number; row: number;
}
// What the timeline and the assembly show: the one pass, a loop's steady state, or the stretch.
interface Scope {
  key: string; loop?: Loop; steps: Step[]; rows: (Step | { heading: string; isLabel?: boolean })[];
  start: number; end: number;
}
interface Model {
  raw: RawInput; whole: number; instructions: Instruction[]; loops: Map<number, Loop>;
  routines: Map<string, Routine>; // by name, and by "#" and id
  source: SourceRow[]; scopes: Map<string, Scope>;
}
interface Focus { scope: Scope; step?: Step; line?: SourceRow; chain: Step[] }
// The part of the address after "#".
interface Route {
  input?: string; view?: string; function?: string; loop?: string; at?: string; turn?: string; line?: string;
  sort?: string; flame?: string;
}
interface Column<Row> {
  key: string; title: string; help?: string; isText?: boolean;
  value: (row: Row) => number | string; cell: (row: Row) => Child | Child[];
}
// A box of the flame graph. Its children's cycles are scaled by its own share of them.
interface Frame {
  key: string; name: string; cycles: number; basis: Basis; lower: string[]; route?: Route; children: Branch[];
}
interface Branch { frame: Frame; cycles: number }
