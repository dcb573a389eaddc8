//! A Rust thread's state variables, to and from the pieces in which its ELF keeps them.

use alloc::format;
use alloc::vec::Vec;
use core::cell::Cell;

use hyperstep_board::Bytes;
use hyperstep_observers::table::{State, Thread};

use super::plan::{Piece, Place};
use crate::domains::plan::Domain;
use crate::domains::{Domains, Error, store};

/// The address and the size of what must be read for each piece.
pub fn parts(pieces: &[Piece]) -> impl Iterator<Item = (u64, usize)> {
    pieces.iter().map(|piece| match piece.place {
        Place::Memory(address) => (address, piece.bytes),
        Place::Flag(address, _) => (address, 1),
    })
}

/// Makes a value of its [`parts`], which this takes from the start of `read`.
pub fn assemble(pieces: &[Piece], read: &mut &[u8], value: &Bytes) {
    for (piece, (_, count)) in pieces.iter().zip(parts(pieces)) {
        let (part, to) =
            (read.split_off(..count).expect("it was read"), &value[piece.offset..][..piece.bytes]);
        match piece.place {
            Place::Memory(_) => store(part, to),
            Place::Flag(_, numbers) => store(&numbers[usize::from(part[0] & 1)].to_le_bytes(), to),
        }
    }
}

/// Gives a thread's state variable a value.
pub fn write(
    domains: &mut Domains,
    domain: &Domain,
    (thread, state): (&Thread, &State),
    pieces: &Option<&[Piece]>,
    value: &Bytes,
) -> Result<(), Error> {
    let refusal =
        |why| Error::Misuse(format!("the state variable {} of {} {why}", state.name, thread.name));
    for piece in pieces.ok_or_else(|| refusal("cannot be reached in its ELF"))? {
        let bytes = Vec::from_iter(value[piece.offset..][..piece.bytes].iter().map(Cell::get));
        match piece.place {
            Place::Memory(address) => domains.write_memory(domain, address, &bytes)?,
            Place::Flag(address, numbers) => {
                let flag = numbers.iter().position(|it| it.to_le_bytes().starts_with(&bytes));
                let why = "cannot take this value: its ELF has room only for the two that its code gives it";
                domains.write_memory(
                    domain,
                    address,
                    &[flag.ok_or_else(|| refusal(why))? as u8],
                )?;
            }
        }
    }
    Ok(())
}
