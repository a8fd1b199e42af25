//! Stopping long work from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};

/// A switch that stops long work. Clones share it.
///
/// Work that is stopped returns [`Error::Cancelled`]. Endgames that were finished stay in the store.
///
/// ```
/// use halfmove::{Cancel, Error, Source, Tables};
///
/// let cancel = Cancel::new();
/// let source = Source::new(Tables::embedded()).with_cancel(cancel.clone());
/// std::thread::scope(|scope| {
///     let solving = scope.spawn(|| source.solve(["KPPvKP".parse()?]));
///     cancel.cancel();
///     assert!(matches!(solving.join().unwrap(), Err(Error::Cancelled)));
/// });
/// ```
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A switch that has not been thrown.
    pub fn new() -> Cancel {
        Cancel::default()
    }

    /// Stops all work that has this switch, now and later.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Cancel::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Fails once the work is cancelled. Long loops call this between their steps.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }
}
