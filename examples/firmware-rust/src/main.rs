//! Runs the tests of the `nmea` crate under Crosstab. This crate has no probes.
#![no_std]
#![no_main]

mod board;
mod tests;

use cortex_m_rt::{ExceptionFrame, entry, exception};
use crosstab_board::Verdict;
use crosstab_board::rig::{Boot, Error};

use board::{print, put};

crosstab_board::recorder!(fn rig, capacity = 2048);

/// Gives the number of tests that failed, in this boot or an earlier one.
fn run() -> Result<u32, Error> {
    let (rig, serial) = (rig(), &mut put);
    let boot = rig.start(serial)?;
    print(if boot == Boot::Crashed { "going on after a crash\r\n" } else { "nmea tests\r\n" });
    for (name, test) in tests::ALL.iter().skip(rig.tests()? as usize) {
        print(name);
        print(" ... ");
        rig.begin(name)?;
        let passed = test();
        print(if passed { "ok\r\n" } else { "FAILED\r\n" });
        rig.end(if passed { Verdict::Passed } else { Verdict::Failed }, serial)?;
    }
    rig.finish(serial)?;
    rig.print_top(&mut [0; 5], serial)?;
    Ok(rig.totals()?.failed)
}

#[entry]
fn main() -> ! {
    board::init();
    board::leave_emulator(run().map_or(2, |failed| failed.min(1)))
}

/// The next boot counts the test as failed, with the hits that it has now, and goes on.
fn crash(message: &str) -> ! {
    rig().freeze();
    print(message);
    board::reset()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    crash("panic\r\n")
}

#[exception]
unsafe fn HardFault(_: &ExceptionFrame) -> ! {
    crash("hard fault\r\n")
}
