//! The far end of an emulated PL011's line. `c/pl011.h` has the twin of its state.

use core::ops::Range;

use hyperstep_board::Bytes;
use hyperstep_board::map::shipped;

use crate::shared::{Shared, view};

/// How many bytes can be typed before the driver reads any.
pub const MAX_INPUT: usize = 256;
/// How many of the bytes that the driver sends are kept.
pub const MAX_OUTPUT: usize = 1 << 20;

const CONTROL: usize = 0x30 / 4;
const FIFO_LEVELS: usize = 0x34 / 4;
const INTERRUPT_MASK: usize = 0x38 / 4;
const RAW_INTERRUPTS: usize = 0x3c / 4;
const INPUT_INTERRUPTS: u32 = 1 << 4 | 1 << 6;

/// All of a UART's state but the bytes that were sent, which are only ever added to.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct State {
    registers: [u32; 19],
    typed: u32,
    received: u32,
    sent: u32,
    input: [u8; MAX_INPUT],
}

const _: () = assert!(size_of::<State>() == 344);

/// The state in which firmware leaves a UART: enabled, with no interrupts.
impl Default for State {
    fn default() -> Self {
        let mut registers = [0; 19];
        (registers[CONTROL], registers[FIFO_LEVELS]) = (0x301, 0x12);
        Self { registers, typed: 0, received: 0, sent: 0, input: [0; MAX_INPUT] }
    }
}

impl State {
    /// Whether the UART asks for an interrupt.
    pub fn is_interrupting(&self) -> bool {
        self.registers[RAW_INTERRUPTS] & self.registers[INTERRUPT_MASK] != 0
    }

    /// How many bytes the driver has sent. It is one more than [`MAX_OUTPUT`] if any were lost.
    pub fn sent(&self) -> usize {
        self.sent as usize
    }

    /// Lets a byte arrive, and says whether there was room for it.
    pub fn receive(&mut self, byte: u8) -> bool {
        let has_room = (self.typed.wrapping_sub(self.received) as usize) < MAX_INPUT;
        if has_room {
            self.input[self.typed as usize % MAX_INPUT] = byte;
            self.typed = self.typed.wrapping_add(1);
            self.registers[RAW_INTERRUPTS] |= INPUT_INTERRUPTS;
        }
        has_room
    }
}

/// The state of the UART with this index.
pub fn state(uart: usize) -> &'static Shared<State> {
    // SAFETY: the map keeps the start of this area for a `State`.
    unsafe { view(shipped::uart(uart)) }
}

/// Those of the bytes in this range of a UART's output that were kept.
pub fn output(uart: usize, Range { start, end }: Range<usize>) -> &'static Bytes {
    let all = shipped::uart(uart).part(size_of::<State>(), MAX_OUTPUT).bytes();
    &all[start.min(MAX_OUTPUT)..end.min(MAX_OUTPUT)]
}
