//! Probes placed by hand, for a compiler that has none or a board with little RAM.
#![no_std]
#![no_main]

#[path = "../src/board.rs"]
mod board;

use crosstab_board::rig::Error;
use crosstab_board::{Verdict, probe, recorder};

recorder!(fn rig, by_hand = 3);

/// A battery's charge, in percent.
fn charge(millivolts: u32) -> u32 {
    if millivolts <= 3000 {
        probe!(rig(), 0);
        0
    } else if millivolts >= 4200 {
        probe!(rig(), 1);
        100
    } else {
        probe!(rig(), 2); // PLANTED BUG, in the next line: the divisor should be 12.
        (millivolts - 3000) / 10
    }
}

fn run() -> Result<u32, Error> {
    let (rig, serial) = (rig(), &mut board::put);
    rig.start(serial)?;
    let tests = [("flat", 2900, 0), ("half", 3600, 50), ("full", 4250, 100)];
    for (name, millivolts, percent) in tests.into_iter().skip(rig.tests()? as usize) {
        rig.begin(name)?;
        let passed = charge(millivolts) == percent;
        rig.end(if passed { Verdict::Passed } else { Verdict::Failed }, serial)?;
    }
    rig.finish(serial)?;
    rig.print_top(&mut [0; 3], serial)?;
    Ok(rig.totals()?.failed)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board::init();
    board::leave_emulator(run().map_or(2, |failed| failed.min(1)))
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    rig().freeze();
    board::print("panic\r\n");
    board::reset()
}
