//! What `scripts/firmware-speed` times: the first three tests, with probes or without.
//! Under QEMU's `-icount` the system timer counts instructions.
#![no_std]
#![no_main]

#[allow(dead_code, reason = "it never resets")]
#[path = "../src/board.rs"]
mod board;
#[path = "../src/tests.rs"]
mod tests;

use core::hint::black_box;

const SYST_CSR: *mut u32 = 0xe000_e010_usize as _;
const SYST_RVR: *mut u32 = 0xe000_e014_usize as _;
const SYST_CVR: *mut u32 = 0xe000_e018_usize as _;
const MOST_TICKS: u32 = 0xff_ffff;

crosstab_board::recorder!(fn rig, capacity = 2048, most_tests = 0);

#[cortex_m_rt::entry]
fn main() -> ! {
    board::init();
    black_box(rig());
    // SAFETY: these are the core's registers, and nothing else uses them.
    let ticks = unsafe {
        SYST_RVR.write_volatile(MOST_TICKS);
        SYST_CVR.write_volatile(0);
        SYST_CSR.write_volatile(5);
        for _ in 0..100 {
            tests::ALL[..3].iter().for_each(|(_, test)| _ = black_box(test()));
        }
        MOST_TICKS - SYST_CVR.read_volatile()
    };
    board::print("ticks 0x");
    (0..6).rev().for_each(|at| board::put(b"0123456789abcdef"[(ticks >> (4 * at) & 15) as usize]));
    board::print("\n");
    board::leave_emulator(0)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    board::leave_emulator(3)
}
