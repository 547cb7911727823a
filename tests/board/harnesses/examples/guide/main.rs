//! The Rust loop of the firmware guide, which `tests/board/guide/run` copies to the folder `SHOWN`.
#![no_std]
#![no_main]

mod tests;

use crosstab_board::Verdict;
use crosstab_board::rig::Error;
use semihosting::io::{Stdout, Write, stdout};
use semihosting::process::exit;
use tests::TESTS;

struct Uart(Stdout);

impl Uart {
    fn write(&mut self, byte: u8) {
        self.0.write_all(&[byte]).expect("QEMU prints");
    }
}

fn run(mut uart: Uart) -> Result<(), Error> {
    include!(concat!(env!("SHOWN"), "/loop.rs"))
}

#[cortex_m_rt::entry]
fn main() -> ! {
    panic!("{:?}", run(Uart(stdout().expect("QEMU prints"))))
}
