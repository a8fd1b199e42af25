//! The product as its users call it. Tests that read `HALFMOVE_TEST_DATA` are ignored by default.

mod command;
mod docs;
mod endings;
mod fetch;
mod figures;
mod find;
mod fortress;
mod fuzz;
mod games;
mod laws;
mod lessons;
mod needs;
mod output;
mod practise;
mod probe;
mod properties;
mod published;
mod random;
mod six_men;
mod store;
mod study;
mod survey;
mod verify;
