//! The widths that a tally's counters may have.

mod sealed {
    pub trait Sealed: Copy {
        const LIMIT: u32;
        /// Adds a number that the caller knows to fit.
        fn plus(self, more: u32) -> Self;
    }
}

/// The width of a tally's counters: `u8`, `u16` or `u32`. Each verdict may have as many tests as
/// a counter can hold.
pub trait Counter: sealed::Sealed + Default + Into<u32> {}

macro_rules! counters {
    ($($width:ty),*) => {$(
        impl Counter for $width {}
        impl sealed::Sealed for $width {
            const LIMIT: u32 = <$width>::MAX as u32;
            #[inline(always)]
            fn plus(self, more: u32) -> Self {
                self.wrapping_add(more as $width)
            }
        }
    )*};
}
counters!(u8, u16, u32);
