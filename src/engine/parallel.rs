//! Parallel loops that are cheap to compile.
//!
//! Rayon's machinery is compiled anew for every pipeline, and these loops all share one. They take a lock for each item,
//! so an item should be a block's work or more. The loops that run at every ply use rayon itself.

use std::sync::Mutex;

use rayon::prelude::*;

use crate::error::Result;

/// Items differ in cost, so no thread is handed more than this many at a time.
const MOST_AT_ONCE: usize = 16;

fn each_number(count: usize, work: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
    (0..count).into_par_iter().with_max_len(MOST_AT_ONCE).try_for_each(work)
}

/// Does `work` on each item, on all threads. The first error stops the rest.
pub(super) fn try_for_each<T: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let mut waiting = Vec::new();
    for item in items {
        waiting.push(Mutex::new(Some(item)));
    }
    each_number(waiting.len(), &|number| {
        let item = waiting[number].lock().expect("no holder panics").take();
        work(item.expect("each number comes once"))
    })
}

/// The same for work that cannot fail.
pub(super) fn for_each<T: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
    let done = try_for_each(items, |item| {
        work(item);
        Ok(())
    });
    done.expect("the work cannot fail");
}

/// What `work` makes of each number below `count`, in order.
pub(super) fn try_map<T: Send>(count: usize, work: &(dyn Fn(usize) -> Result<T> + Sync)) -> Result<Vec<T>> {
    let mut slots = Vec::new();
    slots.resize_with(count, || Mutex::new(None));
    each_number(count, &|number| {
        *slots[number].lock().expect("no holder panics") = Some(work(number)?);
        Ok(())
    })?;

    let mut results = Vec::with_capacity(count);
    for slot in slots {
        let result = slot.into_inner().expect("no holder panics");
        results.push(result.expect("each number has come"));
    }
    Ok(results)
}

/// The same for work that cannot fail.
pub(super) fn map<T: Send>(count: usize, work: &(dyn Fn(usize) -> T + Sync)) -> Vec<T> {
    try_map(count, &|number| Ok(work(number))).expect("the work cannot fail")
}
