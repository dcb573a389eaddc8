//! Makes an image check that it is whole, before it starts.
//!
//! A user's command may load only a part of an image, over an older one, and still succeed. The new
//! run ID would then vouch for old code. So the image's first instruction becomes a branch to a check
//! at its end, which holds the sum of all before it. Neither the new check nor an old one accepts a
//! mixture.

use hyperstep_board::boards::Board;
use hyperstep_protocol::FATAL;
use miette::{Result, ensure};

/// How far a branch can reach.
const MAX_BYTES: usize = 128 << 20;
const BRANCH: u32 = 0x1400_0000;
/// It is odd, so a change of any one word changes the sum.
const FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;

/// The check, which runs at any address and keeps the registers `x0` to `x8`. If the sum is right, it
/// puts the first instruction back and starts again. The words that it names follow it.
const CHECK: [u32; 38] = [
    0x1000_000a, // check:  adr  x10, check
    0x5800_04a9, //         ldr  x9, length
    0xcb09_0149, //         sub  x9, x10, x9
    0xaa09_03eb, //         mov  x11, x9
    0xd280_000c, //         mov  x12, #0
    0x5800_046e, //         ldr  x14, factor
    0xf840_856d, // add:    ldr  x13, [x11], #8
    0xca0d_018c, //         eor  x12, x12, x13
    0x9b0e_7d8c, //         mul  x12, x12, x14
    0x93cc_818c, //         ror  x12, x12, #32
    0xeb0a_017f, //         cmp  x11, x10
    0x54ff_ff63, //         b.lo add
    0x5800_050d, //         ldr  x13, sum
    0xeb0d_019f, //         cmp  x12, x13
    0x5400_0121, //         b.ne refuse
    0x1800_036d, //         ldr  w13, first
    0xb900_012d, //         str  w13, [x9]
    0xd50b_7e29, //         dc   civac, x9
    0xd503_3f9f, //         dsb  sy
    0xd50b_7529, //         ic   ivau, x9
    0xd503_3f9f, //         dsb  sy
    0xd503_3fdf, //         isb
    0xd61f_0120, //         br   x9
    0x1000_03e9, // refuse: adr  x9, message
    0x5800_028a, //         ldr  x10, data
    0x5800_02ab, //         ldr  x11, status
    0x1800_02cc, //         ldr  w12, mask
    0x1800_02ee, //         ldr  w14, ready
    0x3840_152d, // next:   ldrb w13, [x9], #1
    0x3400_00ed, //         cbz  w13, stop
    0xb940_016f, // poll:   ldr  w15, [x11]
    0x0a0c_01ef, //         and  w15, w15, w12
    0x6b0e_01ff, //         cmp  w15, w14
    0x54ff_ffa1, //         b.ne poll
    0xb900_014d, //         str  w13, [x10]
    0x17ff_fff9, //         b    next
    0xd503_207f, // stop:   wfi
    0x17ff_ffff, //         b    stop
];

/// Adds the check to an image for this board.
pub fn add(image: &mut Vec<u8>, board: &Board) -> Result<()> {
    let length = image.len().next_multiple_of(8);
    ensure!(
        length < MAX_BYTES,
        help = "load it by TFTP",
        "an image that a command loads must be under {} MiB",
        MAX_BYTES >> 20
    );
    image.resize(length, 0);
    let start = image.first_chunk_mut().expect("an image has code");
    let branch = BRANCH | (length / 4) as u32;
    let first = u32::from_le_bytes(std::mem::replace(start, branch.to_le_bytes()));
    let words = image.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
    let sum = words.fold(0, |sum: u64, word| (sum ^ word).wrapping_mul(FACTOR).rotate_right(32));

    let (uart, register) = (&board.uart, |offset| board.uart_address + u64::from(offset));
    let (data, status) = (register(uart.data), register(uart.ready.offset));
    let (mask, ready) = (uart.ready.mask.into(), uart.ready.value.into());
    let words = [length as u64, FACTOR, first.into(), data, status, mask, ready, sum];
    image.extend(CHECK.into_iter().flat_map(u32::to_le_bytes));
    image.extend(words.into_iter().flat_map(u64::to_le_bytes));
    let message = "the image in the board's memory is not whole: the load was cut short or damaged";
    image.extend(format!("\r\n{FATAL}: {message}\r\n\0").bytes());
    Ok(())
}
