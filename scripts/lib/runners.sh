# shellcheck shell=bash
# Runs modules of tests/runners. Each step called 50-run-* sources it in place of setup.sh.
# Give such a step a word, and it runs only the tests whose names hold that word.
# shellcheck source=scripts/lib/setup.sh
. "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

wanted_word=${1:-}

list_runner_tests() {
  cargo test --locked --test runners -- --list --format terse | sed -n 's/: test$//p'
}

# test_runners PATH...: runs the tests at these exact paths, such as `go` or `python::why`.
# Cargo's own filter matches any part of a name, so that `go::` would pick `rust::cargo::` too.
test_runners() {
  local all path found names=""
  all=$(list_runner_tests)
  for path in "$@"; do
    found=$(grep -E "^$path(::|$)" <<<"$all") || die "tests/runners has no test at $path"
    names+=$found$'\n'
  done
  names=$(grep -F -- "$wanted_word" <<<"${names%$'\n'}") || {
    say "No test in $* has \"$wanted_word\" in its name"
    return 0
  }
  # shellcheck disable=SC2086 # A test's name has no space.
  cargo test --locked --test runners -- --exact $names
}

# Fails unless each top module of tests/runners has a step that runs all of it.
check_that_steps_run_every_test() {
  local modules module
  modules=$(list_runner_tests | cut -d: -f1 | sort -u)
  for module in $modules; do
    grep -qsx "test_runners $module" scripts/suite*/"50-run-$module" ||
      die "no step runs \`$module\` of tests/runners. Put it in a language's module, or add the step 50-run-$module."
  done
}
