//! The verdict, from the bytes of a console to the exit status.

mod causes;
mod checksum;
mod common;
mod lines;
mod properties;
mod released;
mod rules;
mod shards;
mod status;
mod transcripts;
