//! Results as tables, text, charts, pages and PGN. Nothing here probes or counts.

mod board;
mod charts;
pub(crate) mod claim;
mod folder;
mod font;
pub(crate) mod fortress;
mod frame;
pub(crate) mod games;
pub(crate) mod lesson;
mod manifest;
mod output;
mod page;
mod pgn;
pub(crate) mod probe;
mod rows;
pub(crate) mod store;
pub(crate) mod survey;
pub(crate) mod tables;
mod text;
mod zone;

pub(crate) use folder::Intent;
pub(crate) use font::LICENCE as FONT_LICENCE;
pub(crate) use manifest::is_result;
pub(crate) use output::{Format, Output};
pub(crate) use page::Page;
pub(crate) use text::{TextTable, bytes, cost_in_words, counted, grouped, headline, printable, roughly, sources};
