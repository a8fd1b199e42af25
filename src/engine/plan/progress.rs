//! How long work is heard of.

use std::sync::Arc;

use crate::chess::material::Material;

/// Hears how the solving or unpacking of whole endgames goes. Its methods may be called from any thread.
pub trait Progress: Send + Sync {
    /// The work that `begin` announces next takes about so many bytes of memory at its peak, and of disk.
    fn estimate(&self, _memory: u64, _disk: u64) {}

    /// These endgames are about to be solved or unpacked. One that is expected to be solved under several limits is
    /// named for each. `work` is about the milliseconds that one core would take.
    fn begin(&self, _endgames: &[Material], _solving: bool, _work: u64) {}

    /// So many more units of `endgame` are done.
    fn advance(&self, _endgame: Material, _work: u64) {}

    /// One of the endgames is solved.
    fn solved(&self, _endgame: Material) {}

    /// The work announced by `begin` has ended.
    fn end(&self) {}

    /// Something is amiss with the store. It costs time, and changes no answer.
    fn warn(&self, _message: &str) {}
}

struct Silent;

impl Progress for Silent {}

/// Whoever hears of a source's work.
#[derive(Clone)]
pub(super) struct Listener {
    pub progress: Arc<dyn Progress>,
    /// Set within a job that has been announced: the units that it was promised for each millisecond of a `Cost`.
    pub pace: Option<f64>,
}

impl Listener {
    pub fn of(progress: impl Progress + 'static) -> Listener {
        Listener {
            progress: Arc::new(progress),
            pace: None,
        }
    }

    pub fn nobody() -> Listener {
        Listener::of(Silent)
    }

    pub fn warn(&self, message: &str) {
        self.progress.warn(message);
    }
}
