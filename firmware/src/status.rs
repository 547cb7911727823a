//! The values of `crosstab_status`, and their messages.

use core::ffi::c_char;

use crosstab_core::rig::Error;

pub(crate) const OK: i32 = 0;
pub(crate) const ARGUMENT: i32 = 1;

pub(crate) fn status(result: Result<(), Error>) -> i32 {
    match result {
        Ok(()) => OK,
        Err(Error::Capacity { .. }) => 2,
        Err(Error::NoProbes) => 3,
        Err(Error::Spread) => 4,
        Err(Error::Order) => 5,
        Err(Error::Full) => 6,
        Err(Error::Damaged) => 7,
        Err(Error::NoTally) => 8,
        Err(_) => ARGUMENT,
    }
}

#[unsafe(no_mangle)]
extern "C" fn crosstab_explain(status: i32) -> *const c_char {
    let text = match status {
        OK => c"no error",
        ARGUMENT => c"an argument is null or out of range",
        2 => c"there are more probes than the capacity",
        3 => c"there are no probes: compile the code under test with the probe flags",
        4 => c"the probes are spread too widely: probe fewer files, or raise the capacity",
        5 => c"call start, then begin and end for each test, then finish",
        6 => c"the tally is full: raise CROSSTAB_MOST_TESTS, or start another run",
        7 => c"the recorder's memory was overwritten",
        8 => c"the recorder has no counters: raise CROSSTAB_MOST_TESTS, or rank on the host",
        _ => c"this is no status of Crosstab's",
    };
    text.as_ptr()
}
