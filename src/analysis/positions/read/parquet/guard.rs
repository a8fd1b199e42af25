//! Polars panics at some types and at some damage. Here that becomes an error like any other.

use std::cell::Cell;
use std::panic::AssertUnwindSafe;
use std::sync::Once;
use std::{io, panic};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `read`, and turns its panic into an error, without a word on standard error.
pub(super) fn guarded<T>(read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        // Every other panic is reported as it was before.
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                report(panic);
            }
        }));
    });

    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(false);
    outcome.unwrap_or_else(|_| Err(io::Error::other("it has a type or a value that cannot be decoded")))
}
