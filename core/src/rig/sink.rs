//! Output a byte at a time, without the formatting code of Rust's library.

/// Where output goes, a byte at a time. It is not a type parameter, so the recorder is compiled
/// with this crate and never with a crate that has probes.
pub type Sink<'a> = &'a mut dyn FnMut(u8);

#[inline(never)]
pub(super) fn text(sink: Sink<'_>, text: &str) {
    text.bytes().for_each(sink);
}

/// It subtracts, because a Cortex-M0 would need a long routine to divide.
#[inline(never)]
pub(super) fn decimal(sink: Sink<'_>, number: u32) {
    const POWERS: [u32; 10] =
        [1_000_000_000, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1];
    let mut rest = number;
    for &power in POWERS.iter().filter(|&&power| power <= number | 1) {
        let mut digit = b'0';
        while rest >= power {
            (rest, digit) = (rest - power, digit + 1);
        }
        sink(digit);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_printed_in_decimal() {
        for number in [0, 1, 9, 10, 98, 99, 100, 65_535, 999_999_999, 1_000_000_000, u32::MAX] {
            let mut text = String::new();
            super::decimal(&mut |byte| text.push(byte.into()), number);
            assert_eq!(text, number.to_string());
        }
    }
}
