/** Later versions may add fields to any report, and members to any union of words. */

export type Kind = "line" | "branch" | "function" | "file" | "probe" | "path" | "def-use";
export type Verdict = "failed" | "passed" | "skipped" | "unknown";
/** JSON has no infinity, so an infinite score is a word. */
export type Score = number | "inf" | "-inf";

export interface SessionOptions {
  /** In a table whose verdicts are not words, the value that means failure. */
  fail_value?: string;
}

export interface LocateOptions {
  /** How many suspects to list. By default, all. */
  top?: number;
  /** Elements to give the crosstab of, by name or as FILE:LINE. */
  explain?: string[];
  /** A name from `crosstab methods`. By default "crosstab", and in `why` "evidence". */
  method?: string;
  by?: Kind;
  /** Globs on paths. */
  include?: string[];
  exclude?: string[];
  keep_test_code?: boolean;
  /** Counts the lines of a failing test's stack trace as run by it. */
  stack_frames?: boolean;
  /** Patterns of test names, in which `*` is any text, or verdicts by exact name. */
  corrections?: { pass?: string[]; fail?: string[]; ignore?: string[]; verdicts?: Record<string, Verdict> };
  /** The lines that a change touched, by path. */
  changed?: Record<string, number[]>;
  only_changed?: boolean;
  /** Ranks each block of failing tests that shares no element with the others alone. */
  partition?: boolean;
  /** For Wong's classes. By default, 0.05. */
  significance?: number;
}

/** A warning in a report, and the fields of every `Error` that a session throws. */
export interface Problem {
  kind: "input" | "no-verdicts" | "no-failure" | "note";
  file: string | null;
  line: number | null;
  cause: string;
  cure: string;
  /** Which problem it is, such as "no-verdicts". Go by this and not by the text. Not all have one. */
  code?: string;
}

export interface Report {
  version: number;
  method: string;
  by: Kind;
  tests: { failed: number; passed: number; skipped: number; left_out: number };
  /** How many elements were ranked, and how many more were left out as test code. */
  elements: number;
  test_code: number;
  suspects: Suspect[];
  explanations?: Explanation[];
  /** Present when the failures have more than one cause. */
  faults?: Faults;
  warnings: Problem[];
  /** `format` is null for a file that was passed over. */
  inputs: { name: string; format: string | null }[];
}

/** Tests by verdict (f, p) and by whether they ran the element (e) or not (n). */
export interface Cells {
  ef: number;
  ep: number;
  nf: number;
  np: number;
}

export interface Suspect extends Cells {
  /** 1 + the number of elements that rank higher. */
  rank: number;
  /** How many elements have this rank. */
  tie: number;
  element: string;
  file: string | null;
  line: number | null;
  end_line: number | null;
  function: string | null;
  /** Absent if the method gives only an order. */
  score?: Score;
  /** Its first line, if the source is among the files. */
  text: string | null;
  /** Whether ef, ep, nf and np count each case of a test that loops over several. */
  counts_cases?: boolean;
  in_stack_trace: boolean;
  changed: boolean;
  /** Whether it is the line after the suspect before it, with the same rank and counts. */
  follows: boolean;
  /** With a method for several faults: failing tests that it explains, and how many it is first to. */
  explains?: { tests: string[]; first: number };
  /** With `partition`: the block, from 1, that its rank and counts are within. */
  partition?: number;
  /** With the method `evidence`: why it is suspect beside its counts, the weightiest first. */
  reasons?: Reason[];
}

export interface Reason {
  /** Such as "coverage", "words", "stack", "change" or "experiment". */
  kind: string;
  text: string;
}

export interface Explanation {
  suspect: Suspect;
  expected: Cells;
  chi_square: number;
  p_value: number;
  fisher: number;
  /** Whether an expected cell is under 5, so that Fisher's value is the one to trust. */
  small_counts: boolean;
  coefficient: number;
  phi: Score | null;
  significance: number;
  class: "strongly-failing" | "weakly-failing" | "independent" | "weakly-passing" | "strongly-passing";
  meaning: string;
  /** The tests that ran it. */
  failing: { name: string; verdict: Verdict; message: string; stack: string }[];
  passing: string[];
}

export interface Faults {
  /** How many separate faults the failures prove. */
  proved: number;
  exact: boolean;
  filtered: boolean;
  partitions: number;
  partitioned: boolean;
  method: string;
  groups: { tests: string[]; likely: boolean; proved_by: string | null; suspects: Suspect[] }[];
}

/** A ranking, and what it comes to for someone who must mend the fault. */
export interface Answer extends Report {
  passed: boolean;
  /** The failing tests by likely fault, the largest group first. */
  causes: Cause[];
  /** The changed lines that a failing test ran, the most suspect file first. */
  changed: { file: string; lines: CodeLine[]; deleted?: string[] }[];
  /** Only the command knows how to run tests, so here these are null and 0. */
  rerun: string | null;
  provisional: boolean;
  reused: number;
  /** Null unless a pack holds experiments. */
  experiments: Experiments | null;
}

export interface Cause {
  tests: Failure[];
  /** The few functions to read, in order. */
  functions: Lead[];
  /** How often as clear a lead was right on real bugs. */
  confidence: { level: "strong" | "fair" | "weak"; text: string; bugs: number; first: number; first_three: number } | null;
}

export interface Failure {
  name: string;
  /** Its first line can stand alone. */
  message: string;
  /** The values of its assertion, cut to their first difference. Not every runner says which is which. */
  comparison: { expected: string; actual: string } | { left: string; right: string } | null;
  /** The FILE:LINE in the test's own code at which it failed. */
  place: string | null;
  rerun: string | null;
}

export interface Lead {
  function: string | null;
  /** Its most suspect element, and that element's place. */
  element: string;
  file: string | null;
  line: number | null;
  /** Its share of the suspicion from 0 to 1, if the method gives shares. */
  share: number | null;
  code: CodeLine[];
  /** Its call in a failing test. Null unless a pack holds values. */
  call: FailingCall | null;
  reasons: Reason[];
}

export interface CodeLine {
  line: number;
  text: string;
  /** Null for a line that is only there as context. */
  rank: number | null;
  /** In a call: what it changed, how its condition came out, or how the call ended there. */
  note?: string;
}

export interface FailingCall {
  test: string;
  /** Which of the function's calls in that test it was, from 1, and how many were seen. */
  number: number;
  count: number;
  /** Both numbers in words, with the reason for the choice. It is empty for an only call. */
  which: string;
  /** The test's place, and then the functions through which it made the call. */
  callers: string[];
  signature: string;
  arguments: Binding[];
  end: { returned: Value } | { raised: Value } | null;
  /** The lines that it ran around the suspect ones, in that order. */
  code: CodeLine[];
  /** The nearest call in a passing test. `line` is the last that both ran before their paths differ. */
  contrast: { test: string; arguments: Binding[]; line: number | null; text: string } | null;
}

/** A variable, a field or an item. The name is empty in a list. */
export interface Binding {
  name: string;
  value: Value;
}

/** Text as the program's language writes it, or an object or collection, of which `more` items are left out. */
export type Value = string | { open: string; items: Binding[]; separator?: string; more?: number; close: string };

export interface Edit {
  file: string;
  line: number;
  removed: string[];
  added: string[];
}

export interface Experiments {
  /** Which hunks of the change cause the failures, if there was a change to search. */
  search: {
    base: string;
    hunks: number;
    runs: number;
    culprits: { tests: string[]; hunks: Edit[]; undoing_cures: boolean }[];
    never_passed: string[];
    unfinished: string[];
  } | null;
  /** Mutants that make a failing test pass. Only with `whole_suite` are they known to break no other. */
  leads: (Edit & { operator: string; cured: string[]; spared: number; whole_suite?: boolean })[];
  mutants: number;
  helped: number;
  unbuilt: number;
  untried: number;
}

export type Ties = "best" | "worst" | "expected";

export interface EvaluateOptions {
  methods?: string[];
  ties?: Ties;
  denominator?: "all" | "covered" | "failing";
  drop_spurious?: boolean;
  /** The tags to break the results down by. */
  by?: string[];
  /** Percentages of each case's tests to measure again on, `repeats` times each. */
  test_samples?: number[];
  repeats?: number;
  case_samples?: number[];
  seed?: number;
}

/** Elements examined, the faulty one included, under each rule for ties. */
export type Efforts = { best: number; worst: number; expected: number };

/** Every field is listed. The index is for programs that go by a name held in a variable. */
export interface Open {
  [other: string]: unknown;
}

export interface Evaluation extends Open {
  version: number;
  options: Required<EvaluateOptions>;
  methods: string[];
  overall: Group;
  breakdowns: { tag: string; groups: Group[] }[];
  /** Each method against each later one. */
  pairs: MethodPair[];
  /** Faults mended one at a time, with each method's total effort. */
  sequences: { name: string; cases: string[]; totals: Efforts[] }[];
  cases: CaseResult[];
  left_out: { case: string; reason: Problem }[];
  warnings: Problem[];
}

export interface CaseResult extends Open {
  case: string;
  tags: Record<string, string>;
  failed: number;
  passed: number;
  /** All elements, those that a test ran, and those that a failing test ran. */
  elements: number;
  covered_elements: number;
  failing_elements: number;
  /** Known faults, those that no test ran, and those that only passing tests ran. */
  faults: number;
  masked_faults: number;
  silent_faults: number;
  spurious_failures: number;
  lower_bound: number;
  ceiling: number;
  /** Failing tests that share no element, so that each proves a fault. */
  packing: { test: string; elements: number; lower_bound: number }[];
  packing_is_exact: boolean;
  partitions: { failed: number; elements: number; lower_bound: number }[];
  methods: MethodResult[];
  warnings: Problem[];
}

export interface MethodResult extends Open {
  method: string;
  effort: Efforts;
  exam: number;
  wasted: number;
  relative_wasted: number;
  wasted_per_fault: Efforts | null;
  wasted_per_proved_fault: Efforts;
  /** In the order of the case's partitions, and of the options' samples. */
  partitions: (Efforts | null)[];
  test_samples: Efforts[];
  /** Always null here: only the command times its methods. */
  seconds: number | null;
}

/** Some cases, summed up under the options' tie rule and denominator. */
export interface Group {
  name: string;
  cases: number;
  cases_needed: number;
  faults: number;
  masked_faults: number;
  silent_faults: number;
  proved_faults: number;
  partitions: number;
  spurious_failures: number;
  lower_bound: number;
  ceiling: number;
  methods: MethodSummary[];
}

export interface MethodSummary {
  method: string;
  total: Efforts;
  mean: number;
  standard_error: number;
  median: number;
  exam: number;
  within_10_percent: number;
  relative_wasted: number;
  /** The cases with an effort of at most 1, 3, 5 and 10. */
  top: [number, number, number, number];
  reciprocal_rank: number;
  above_ceiling: number;
  first_fault: Bounded;
  many_at_a_time: Bounded;
  by_partition: Bounded | null;
  wasted_per_fault: number | null;
  test_samples: Efforts[];
  case_samples: { size: number; mean: number; deviation: number }[];
  seconds: number | null;
}

/** Wasted effort beside its lower bound. */
export interface Bounded {
  wasted: number;
  bound: number;
  gain: number;
  worse: number;
}

export interface MethodPair {
  method: string;
  ties: Ties;
  rival: string;
  rival_ties: Ties;
  /** The cases in which the method needs less effort, the same, and more. */
  better: number;
  same: number;
  worse: number;
  improvement: number;
  /** Wilcoxon's one-tailed p-values, and whether they are exact. */
  p_better: number;
  p_worse: number;
  exact: boolean;
  effect: number;
}

export interface CompareOptions {
  /** Takes each later version as one of a pair, and gives `Comparisons`. */
  pairs?: boolean;
}

export interface Session {
  /** How the version in folders named `before…` differs from that in folders named `after…`. */
  compare(options?: { pairs?: false }): Comparison;
  /** Every pair of versions among the files, and the measures over them all. */
  compare(options: { pairs: true }): Comparisons;
  compare(options: CompareOptions): Comparison | Comparisons;
}

export interface Comparison extends Open {
  version: number;
  /** The names of the versions. */
  before: string;
  after: string;
  tests: TestDifference[];
  only_before: string[];
  only_after: string[];
  /** Lines and branches whose counts changed, ranked against new failures or else changed output. */
  places: ChangedPlace[];
  ranked_by_output: boolean;
  /** The tests that the change can affect, if both sources are known. */
  selection: { tests: string[]; unmapped: Location[] } | null;
  kinds: KindSummary[];
  judged_by_output: number;
  pairs: KindPair[];
  /** Tests for which a coarser kind differs though a finer one does not. */
  violations: { test: string; differs: string; same: string }[];
  files: { path: string; rows: { before: SourceLine | null; after: SourceLine | null; changed: boolean; rank: number | null }[] }[];
  warnings: Problem[];
}

export interface TestDifference extends Open {
  name: string;
  status: "behaves-differently" | "newly-fails" | "fixed" | "still-fails" | "ran-change" | "same";
  before: Verdict;
  after: Verdict;
  /** Kinds of spectrum, such as "BHS". */
  differs: string[];
  unavailable: string[];
  estimated: boolean;
  /** Where the two traces part, and what each version did there. */
  divergence: { statements: number; at: Location | null; before: string; after: string; last_edit: Location | null } | null;
}

/** A line, by its number in each version that has it. */
export interface Location {
  file: string;
  before: number | null;
  after: number | null;
}

export interface SourceLine {
  number: number;
  text: string;
}

export interface ChangedPlace extends Cells {
  rank: number;
  score: number;
  location: Location;
  kind: Kind;
  label: string;
  text: string;
  gained: number;
  lost: number;
}

export interface KindSummary {
  name: string;
  title: string;
  /** The tests that have this kind of spectrum, and those of them in which it differs. */
  available: number;
  differing: number;
  estimated: boolean;
  /** Percentages. */
  imprecision: number | null;
  unsafety: number | null;
  to_collect: string | null;
}

export interface KindPair {
  first: string;
  second: string;
  first_differs: number;
  second_differs: number;
  only_first: number;
  only_second: number;
}

export interface Comparisons {
  version: number;
  kinds: { name: string; comparisons: number; estimated: boolean; imprecision: Quartiles; unsafety: Quartiles }[];
  pairs: KindPair[];
  comparisons: Comparison[];
}

export interface Quartiles {
  min: number;
  lower: number;
  median: number;
  upper: number;
  max: number;
  mean: number;
}
