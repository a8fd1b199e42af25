//! The product as its users call it. Tests that read `HALFMOVE_TEST_DATA` are ignored by default.

mod command;
mod docs;
mod endings;
mod fetch;
mod find;
mod fuzz;
mod games;
mod laws;
mod lessons;
mod output;
mod probe;
mod properties;
mod published;
mod random;
mod store;
mod survey;
mod verify;
