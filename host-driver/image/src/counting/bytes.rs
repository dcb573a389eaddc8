//! Reads the little-endian records of both compilers.

/// What is left to read. Each method gives `None` if that is too little.
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    pub fn u32(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.take(4)?.try_into().ok()?))
    }

    pub fn u64(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.take(8)?.try_into().ok()?))
    }

    pub fn leb128(&mut self) -> Option<usize> {
        let len = self.0.iter().take(9).position(|byte| byte & 0x80 == 0)? + 1;
        Some(self.take(len)?.iter().rfold(0, |high, byte| high << 7 | usize::from(byte & 0x7f)))
    }
}
