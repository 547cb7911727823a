//! Probes placed by hand, and the records from which the host finds their source lines.

/// Marks a hit on a hand-placed probe, and leaves its file and line in the ELF for the host:
/// `probe!(rig(), 7)`. The number is a constant. The record takes no flash.
#[macro_export]
macro_rules! probe {
    ($recorder:expr, $probe:expr) => {{
        #[used]
        #[unsafe(link_section = ".crosstab_places")]
        static PLACE: [u8; 9 + file!().len()] = $crate::rig::place($probe, line!(), file!());
        $recorder.mark($probe)
    }};
}

/// A record of `.crosstab_places`: the file, a zero, the line and the probe.
pub const fn place<const N: usize>(probe: usize, line: u32, file: &str) -> [u8; N] {
    let mut record = [0; N];
    let (name, rest) = record.split_at_mut(file.len());
    name.copy_from_slice(file.as_bytes());
    let numbers = [line.to_ne_bytes(), (probe as u32).to_ne_bytes()];
    rest.split_at_mut(1).1.copy_from_slice(numbers.as_flattened());
    record
}
