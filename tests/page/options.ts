// Passes every option that the package's types list, so each must be one that a session takes.

import { Session, type EvaluateOptions, type LocateOptions, type SessionOptions } from "crosstab-wasm";

const TABLE = "test,a.c:1,a.c:2,result\nsum,1,0,0\nproduct,1,1,1\nother,0,1,0\n";
const reading: Required<SessionOptions> = { fail_value: "1" };
const locating: Required<LocateOptions> = {
  top: 1, explain: ["a.c:2"], method: "ochiai", by: "line", include: ["*.c"], exclude: ["b.c"],
  keep_test_code: true, stack_frames: true, changed: { "a.c": [2] }, only_changed: true, partition: true, significance: 0.01,
  corrections: { pass: ["sum"], fail: ["product"], ignore: ["other"], verdicts: { sum: "passed" } },
};
const evaluating: Required<EvaluateOptions> = {
  methods: ["op2"], ties: "best", denominator: "covered", drop_spurious: true, by: ["program"],
  test_samples: [50], repeats: 2, case_samples: [1], seed: 1,
};

function session(files: Record<string, string>): Session {
  const session = new Session(reading);
  for (const [path, text] of Object.entries(files)) session.append(path, new TextEncoder().encode(text));
  return session;
}

const run = session({ "runs.csv": TABLE });
const pack: Uint8Array = run.pack();
run.free();
const packed = new Session();
packed.append("run.xtab", pack);
console.log(
  packed.locate(locating).suspects[0].element,
  session({ "study/v1/runs.csv": TABLE, "study/v1/faults.txt": "a.c:2" }).evaluate(evaluating).cases[0].case,
  session({ "before/runs.csv": TABLE, "after/runs.csv": TABLE }).compare().tests.length,
);
