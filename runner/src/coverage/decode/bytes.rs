//! A cursor over the little-endian binary files that compilers and their run-times write.

/// A source file's name as it is shown.
pub(crate) type Source = std::sync::Arc<str>;

/// Why the built-in decoders cannot read a file. The compiler's own tool is tried next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Unreadable(pub(crate) String);

pub(crate) type Decoded<T> = Result<T, Unreadable>;

pub(crate) fn unreadable<T>(why: impl Into<String>) -> Decoded<T> {
    Err(Unreadable(why.into()))
}

/// The bytes that are still to be read. Every read is checked against them.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a>(pub(crate) &'a [u8]);

impl<'a> Cursor<'a> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn take(&mut self, length: u64) -> Decoded<&'a [u8]> {
        let split = usize::try_from(length).ok().and_then(|length| self.0.split_at_checked(length));
        let Some((taken, rest)) = split else { return unreadable("it is cut short") };
        self.0 = rest;
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Decoded<[u8; N]> {
        let Some((taken, rest)) = self.0.split_first_chunk() else {
            return unreadable("it is cut short");
        };
        self.0 = rest;
        Ok(*taken)
    }

    pub(crate) fn u32(&mut self) -> Decoded<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(crate) fn u64(&mut self) -> Decoded<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// An unsigned LEB128 number.
    pub(crate) fn leb(&mut self) -> Decoded<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.array()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        unreadable("a number has more than 64 bits")
    }

    pub(crate) fn leb32(&mut self) -> Decoded<u32> {
        u32::try_from(self.leb()?).or_else(|_| unreadable("a number has more than 32 bits"))
    }

    /// Skips the padding that follows `length` bytes, up to a multiple of eight or the end.
    pub(crate) fn pad(&mut self, length: u64) {
        self.0 = self.0.get((length.wrapping_neg() % 8) as usize..).unwrap_or_default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_leb128_and_refuses_what_overruns() {
        assert_eq!(Cursor(&[0xe5, 0x8e, 0x26]).leb(), Ok(624_485));
        assert!(Cursor(&[0x80]).leb().is_err());
        assert!(Cursor(&[0xff; 11]).leb().is_err());
        assert!(Cursor(&[1, 2, 3]).take(u64::MAX).is_err());
    }
}
