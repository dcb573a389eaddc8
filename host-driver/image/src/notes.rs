//! What follows the bootable bytes in an image's file. Loaders ignore it.
//!
//! ```text
//! bootable bytes | the notes, as JSON | their length, 8 bytes | BLAKE3 of all before, 32 bytes
//! ```

use serde::{Deserialize, Serialize};

use crate::sources::Sources;
use crate::topology::Topology;

/// What reports say of an image, and the target need not know.
#[derive(Serialize, Deserialize)]
pub struct Notes {
    pub topology: Topology,
    pub sources: Sources,
}

impl Notes {
    /// Appends them to the bootable bytes.
    pub fn append_to(&self, file: &mut Vec<u8>) -> serde_json::Result<()> {
        let json = serde_json::to_vec(self)?;
        file.extend(&json);
        file.extend((json.len() as u64).to_le_bytes());
        file.extend(*blake3::hash(file).as_bytes());
        Ok(())
    }

    /// The bootable bytes of a file and its notes, if it has those and is whole.
    pub fn split(file: &[u8]) -> Option<(&[u8], Self)> {
        let (body, seal) = file.split_last_chunk::<{ blake3::OUT_LEN }>()?;
        let (rest, length) = body.split_last_chunk().filter(|_| blake3::hash(body) == *seal)?;
        let start = rest.len().checked_sub(u64::from_le_bytes(*length).try_into().ok()?)?;
        Some((&rest[..start], serde_json::from_slice(&rest[start..]).ok()?))
    }
}
