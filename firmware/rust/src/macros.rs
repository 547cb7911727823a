//! The recorder for a test loop of one's own.

/// Defines a function that gives a [`Recorder`](crate::rig::Recorder), in RAM that survives a reset.
///
/// `recorder!(fn rig, capacity = 2048)` takes up to that many of the compiler's probes.
/// `recorder!(fn rig, by_hand = 40)` makes 40 probes for [`probe!`](crate::probe).
///
/// With `most_tests = 255` after either, the counters are sized by
/// [`Counters::for_tests`](crate::rig::Counters::for_tests).
#[macro_export]
macro_rules! recorder {
    ($vis:vis fn $name:ident, $kind:ident = $probes:expr) => {
        $crate::recorder!($vis fn $name, $kind = $probes, most_tests = usize::MAX);
    };
    ($vis:vis fn $name:ident, $kind:ident = $probes:expr, most_tests = $most:expr) => {
        $vis fn $name() -> $crate::rig::Recorder<'static> {
            const COUNTERS: $crate::rig::Counters = $crate::rig::Counters::for_tests($most);
            $crate::kept! {
                static MEMORY: [::core::sync::atomic::AtomicU32; COUNTERS.memory_words($probes)] =
                    [const { ::core::sync::atomic::AtomicU32::new(0) }; _];
            }
            $crate::recorder!(@$kind $probes, &MEMORY).counters(COUNTERS)
        }
    };
    (@capacity $probes:expr, $memory:expr) => {
        $crate::recorder_over($memory)
    };
    (@by_hand $probes:expr, $memory:expr) => {{
        $crate::kept! {
            static FLAGS: [::core::sync::atomic::AtomicU8; $probes] =
                [const { ::core::sync::atomic::AtomicU8::new(0) }; _];
        }
        $crate::rig::Recorder::new($memory, &FLAGS, $crate::identity())
    }};
}

/// Puts a static in RAM that survives a reset.
#[cfg(not(feature = "no-script"))]
#[doc(hidden)]
#[macro_export]
macro_rules! kept {
    ($item:item) => {
        #[unsafe(link_section = ".crosstab_kept")]
        $item
    };
}

/// With no script of ours, no RAM is known to survive a reset.
#[cfg(feature = "no-script")]
#[doc(hidden)]
#[macro_export]
macro_rules! kept {
    ($item:item) => {
        $item
    };
}
