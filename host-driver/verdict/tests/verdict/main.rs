//! The verdict, from the bytes of a console to the exit status.

mod checksum;
mod common;
mod properties;
mod rules;
mod shards;
mod transcripts;
