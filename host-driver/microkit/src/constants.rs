//! The numbers in an ELF's code, which a search tries as input.

use std::collections::BTreeSet;

/// How many are kept of each ELF.
const MAX_CONSTANTS: usize = 512;
/// A search tries the numbers up to this one anyway.
const MAX_SMALL: u64 = 4;
/// The register that stands for the stack pointer.
const STACK: u32 = 31;

/// The operands of comparisons in aarch64 code, and then those that it loads into registers.
pub fn of(code: &[u8]) -> Vec<u64> {
    let (mut compared, mut loaded) = (BTreeSet::new(), BTreeSet::new());
    // What the last moves have left in each register, and the last constant subtracted to get it.
    let (mut moved, mut subtracted) = ([0_u64; 32], [0_u64; 32]);
    for word in code.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)) {
        let field = |shift: u32, bits: u32| word >> shift & ((1 << bits) - 1);
        let (to, from) = (field(0, 5) as usize, field(5, 5));
        let mask = if field(31, 1) == 1 { u64::MAX } else { u32::MAX.into() };
        match (field(23, 6), field(29, 2)) {
            // `adds`, `sub` and `subs` with a constant. A long constant takes two of them.
            (0b100010, kind @ 1..) if from != STACK => {
                let value = u64::from(field(10, 12)) << (12 * field(22, 1));
                let value = if kind == 1 { value.wrapping_neg() & mask } else { value };
                compared.extend([value, value.wrapping_add(subtracted[from as usize])]);
                subtracted[to] = if kind == 2 { value } else { 0 };
            }
            // `ccmp` with a constant.
            (0b110100, 3) if field(21, 2) == 2 && field(11, 1) == 1 => {
                _ = compared.insert(field(16, 5).into())
            }
            // `movn`, `movz` and `movk`.
            (0b100101, kind) => {
                let shift = 16 * field(21, 2);
                let value = u64::from(field(5, 16)) << shift;
                // It was only a part of this one.
                if kind == 3 {
                    loaded.remove(&moved[to]);
                }
                moved[to] = match kind {
                    0 => !value & mask,
                    3 => moved[to] & !(0xffff << shift) | value,
                    _ => value,
                };
                loaded.insert(moved[to]);
            }
            _ => {}
        }
    }
    let others = Vec::from_iter(loaded.difference(&compared).copied());
    compared.into_iter().chain(others).filter(|&it| it > MAX_SMALL).take(MAX_CONSTANTS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_are_put_together_from_their_instructions() {
        let code: [u32; 7] = [
            0xf100_3c1f, // cmp x0, #15
            0x5148_c821, // sub w1, w1, #0x232000
            0x7100_1c3f, // cmp w1, #7
            0x5297_dde2, // mov w2, #0xbeef
            0x72bb_d5a2, // movk w2, #0xdead, lsl #16
            0xd100_83ff, // sub sp, sp, #32
            0x7a49_0800, // ccmp w0, #9, #0, eq
        ];
        let found = of(code.map(u32::to_le_bytes).as_flattened());
        assert_eq!(found, [7, 9, 15, 0x23_2000, 0x23_2007, 0xdead_beef]);
    }
}
