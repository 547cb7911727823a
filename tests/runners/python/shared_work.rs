//! Work that is done once counts for each test that uses it. The plug-in's own tests try more kinds.

use crate::support::project::Project;

const FEE: &str = "def fee(size):\n    if size > 10:\n        return 9  # fault\n    return 5\n";

/// How many failing and passing tests ran the line of `lib` that is marked as the fault.
fn ran_the_fault(lib: &str, tests: &str) -> (u32, u32) {
    let project = Project::of(&[("lib.py", lib), ("test_lib.py", tests)]);
    project.run("-- pytest").exits(1).ran("lib.py", "fault")
}

#[test]
fn a_cached_function_counts_for_the_test_that_reads_its_value() {
    let lib = "from functools import lru_cache\n@lru_cache(maxsize=None)\ndef table():\n    \
               return {'a': 10, 'b': 21}  # fault\ndef price(kind):\n    return table()[kind]\n";
    let tests = "import lib\ndef test_a(): assert lib.price('a') == 10\n\
                 def test_b(): assert lib.price('b') == 20\ndef test_other(): pass\n";
    assert_eq!(ran_the_fault(lib, tests), (1, 1));
}

#[test]
fn a_shared_fixture_counts_for_a_test_that_asks_for_it_as_it_runs() {
    let tests = "import lib, pytest\n@pytest.fixture(scope='session')\ndef fee(): return lib.fee(11)\n\
                 def test_a(request): request.getfixturevalue('fee')\n\
                 def test_b(request): assert request.getfixturevalue('fee') == 8\n";
    assert_eq!(ran_the_fault(FEE, tests), (1, 1));
}

#[test]
fn a_shared_pool_works_for_the_test_whose_turn_it_is() {
    let tests = "import lib, multiprocessing, pytest\n@pytest.fixture(scope='module')\ndef pool():\n    \
                 with multiprocessing.Pool(1) as workers: yield workers\n\
                 def test_small(pool): assert pool.apply(lib.fee, [1]) == 5\n\
                 def test_big(pool): assert pool.apply(lib.fee, [11]) == 8\n";
    assert_eq!(ran_the_fault(FEE, tests), (1, 0));
}

#[test]
fn a_test_that_takes_the_tracer_costs_later_ones_no_lines() {
    let tests = "import lib, sys\ndef test_takes(): sys.settrace(None)\n\
                 def test_big(): assert lib.fee(11) == 8\n";
    assert_eq!(ran_the_fault(FEE, tests), (1, 0));
}
