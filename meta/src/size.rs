//! How large an area of memory is, and whether it fits the memory map.

use hyperstep_board::map;

/// The size of aarch64's larger pages.
pub const LARGE_PAGE: usize = 2 << 20;

/// Something is past a limit of the memory map.
#[derive(Debug, thiserror::Error)]
#[error("{what} would take {bytes} bytes, and the limit is {limit}")]
pub struct TooLarge {
    what: String,
    bytes: usize,
    limit: usize,
}

/// Fails if `what` takes more than `limit` bytes.
pub fn fit(what: impl Into<String>, bytes: usize, limit: usize) -> Result<(), TooLarge> {
    if bytes > limit {
        return Err(TooLarge { what: what.into(), bytes, limit });
    }
    Ok(())
}

/// Rounds an area's size up to whole pages. From 1 MiB on these are large pages, since one large
/// page is much quicker to set up than many small ones.
pub fn pages(bytes: usize) -> usize {
    bytes.next_multiple_of(if bytes >= LARGE_PAGE / 2 { LARGE_PAGE } else { map::PAGE })
}
