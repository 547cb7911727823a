//! A harness that knows no options, and so must not be asked for a list.
fn main() {
    assert_eq!(std::env::args().count(), 1);
}
