//! Feeds the reader that `READER` names.

#![no_main]

use std::{env, sync::LazyLock};

use halfmove::fuzz::{READERS, Reader};

static READER: LazyLock<Reader> = LazyLock::new(|| {
    let wanted = env::var("READER").unwrap_or_default();
    let named = READERS.into_iter().find(|(name, _)| *name == wanted);
    let (_, reader) = named.expect("READER names a reader");
    reader
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    READER(bytes);
});
