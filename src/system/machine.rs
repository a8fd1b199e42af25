//! What the hot loops ask of the machine: memory, mapped files and vector instructions.

use std::fs::File;
use std::io;
use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use bytemuck::Pod;
use fearless_simd::{Level, Simd, SimdBase};
use memmap2::{Mmap, MmapMut};
use rayon::prelude::*;
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

const HUGE_PAGE: usize = 2 << 20;

/// A zeroed array. Large ones ask for huge pages, because faulting in small ones costs as much as filling them.
pub(crate) enum Pages<T> {
    Heap(Vec<T>),
    Mapped { map: MmapMut, bytes: usize },
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(len: usize) -> Pages<T> {
        let bytes = len * size_of::<T>();
        if bytes >= HUGE_PAGE / 2
            && let Ok(map) = MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE))
        {
            // Only a hint: the array works without.
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            return Pages::Mapped { map, bytes };
        }
        Pages::Heap(vec![T::zeroed(); len])
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Pages::Heap(items) => items,
            Pages::Mapped { map, bytes } => bytemuck::cast_slice(&map[..*bytes]),
        }
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Pages::Heap(items) => items,
            Pages::Mapped { map, bytes } => bytemuck::cast_slice_mut(&mut map[..*bytes]),
        }
    }
}

impl<T: Pod + Send + Sync> Clone for Pages<T> {
    fn clone(&self) -> Pages<T> {
        let mut copy = Pages::zeroed(self.len());
        copy.par_chunks_mut(1 << 12)
            .zip(self.par_chunks(1 << 12))
            .for_each(|(copy, own)| copy.copy_from_slice(own));
        copy
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Pages<T> {
        Pages::Heap(Vec::new())
    }
}

/// A file mapped for reading. docs/performance.md gives the gain over reading it.
pub(crate) struct Mapped(Mmap);

#[allow(unsafe_code)]
impl Mapped {
    pub fn new(file: &File) -> io::Result<Mapped> {
        // SAFETY: a file is not changed while it is in use: halfmove replaces tables and solutions only by renaming.
        unsafe { Mmap::map(file) }.map(Mapped)
    }

    /// Takes the file's pages out of this process's memory. Reading brings them back.
    pub fn let_go(&self) {
        // SAFETY: the map is shared and read-only, so its pages come back with the same bytes.
        #[cfg(unix)]
        let _ = unsafe { self.0.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }
}

impl Deref for Mapped {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// The levels of vector instructions that hot loops are compiled for. Each one adds to the time of a build.
#[derive(Clone, Copy)]
pub(crate) enum Vectors {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// What every processor of this architecture has.
    Baseline(Baseline),
}

#[cfg(target_arch = "x86_64")]
type Baseline = fearless_simd::Sse2;
#[cfg(not(target_arch = "x86_64"))]
type Baseline = Level;

/// The best that this processor has, unless `HALFMOVE_VECTORS` asks for `avx2` or `baseline`.
pub(crate) static VECTORS: LazyLock<Vectors> = LazyLock::new(best_vectors);

#[cfg(target_arch = "x86_64")]
fn best_vectors() -> Vectors {
    let level = Level::new();
    let baseline = Vectors::Baseline(level.as_sse2().expect("every x86-64 processor has SSE2"));
    let avx2 = level.as_avx2().map_or(baseline, Vectors::Avx2);
    match std::env::var("HALFMOVE_VECTORS").as_deref() {
        Ok("baseline") => baseline,
        Ok("avx2") => avx2,
        _ => level.as_avx512().map_or(avx2, Vectors::Avx512),
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn best_vectors() -> Vectors {
    Vectors::Baseline(Level::new())
}

/// Whether the hot loops run with AVX-512.
pub(crate) fn has_widest_vectors() -> bool {
    match *VECTORS {
        #[cfg(target_arch = "x86_64")]
        Vectors::Avx512(_) => true,
        _ => false,
    }
}

/// Runs `$work` compiled for `VECTORS`, with `$simd` as the token that vectors are made from.
///
/// Only inlined code benefits: mark what it calls, closures too, `#[inline(always)]`. That code is compiled once for each
/// level at each place that uses this macro. So a large body with several callers should be a plain function that uses
/// the macro itself: choosing the level costs a load and a branch.
macro_rules! vectorized {
    (|$simd:pat_param| $work:expr) => {
        match *$crate::system::machine::VECTORS {
            #[cfg(target_arch = "x86_64")]
            $crate::system::machine::Vectors::Avx512(token) => vectorized!(token, $simd => $work),
            #[cfg(target_arch = "x86_64")]
            $crate::system::machine::Vectors::Avx2(token) => vectorized!(token, $simd => $work),
            #[cfg(target_arch = "x86_64")]
            $crate::system::machine::Vectors::Baseline(token) => vectorized!(token, $simd => $work),
            #[cfg(not(target_arch = "x86_64"))]
            $crate::system::machine::Vectors::Baseline(level) => fearless_simd::dispatch!(level, $simd => $work),
        }
    };
    ($token:ident, $simd:pat_param => $work:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize(
            $token,
            #[inline(always)]
            || $work,
        )
    }};
}
pub(crate) use vectorized;

pub(crate) const fn is_sse2<S: Simd>() -> bool {
    cfg!(target_arch = "x86_64") && S::u64s::LEN == 2
}

#[inline(never)]
pub(crate) fn outlined<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Evaluates `$work` in place; but where `$level` is SSE2, in one function that all the callers share.
///
/// SSE2 takes 32 instructions for the simplest operation on a strip. Inlined everywhere, they would be the longest part
/// of the build, for the sake of few processors.
macro_rules! outlined_for_sse2 {
    ($level:ty, $work:expr) => {
        if const { $crate::system::machine::is_sse2::<$level>() } {
            $crate::system::machine::outlined(|| $work)
        } else {
            $work
        }
    };
}
pub(crate) use outlined_for_sse2;

/// Starts to bring `items` into the cache. docs/performance.md gives the gain.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch<T: Pod>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in bytemuck::cast_slice::<_, u8>(items).chunks(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it changes nothing that a program can see.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast()) };
    }
}

/// The memory that is free for this process, within its container's limit if it has one.
pub(crate) fn available_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    // A group's own figure of what is free counts the page cache as used.
    let groups = [own_group, system.cgroup_limits()].into_iter().flatten();
    let limits = groups.map(|group| group.total_memory.saturating_sub(group.rss));
    limits
        .chain([system.available_memory()])
        .filter(|&bytes| bytes > 0)
        .min()
        .unwrap_or(u64::MAX)
}
