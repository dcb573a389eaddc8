//! What the platform's C must know of the board and of the image.

use hyperstep_board::boards::{Bits, Board};
use hyperstep_board::map::{self, shipped};

/// The macros that the scheduler's, the supervisor's and the platform's C is compiled with.
pub fn c_defines(board: &Board, unit_count: usize) -> Vec<(String, String)> {
    let uart = &board.uart;
    let defines = [
        ("CONTROL_ADDRESS", format!("{:#x}ul", map::CONTROL)),
        ("WATCH_ADDRESS", format!("{:#x}ul", shipped::WATCH.address())),
        ("AGENT_ADDRESS", format!("{:#x}ul", shipped::agent(0).address())),
        ("PRIVATE_CONSOLE_ADDRESS", format!("{:#x}ul", shipped::PRIVATE_CONSOLE.address())),
        ("CONSOLE_INPUT_ADDRESS", format!("{:#x}ul", shipped::CONSOLE_INPUT.address())),
        ("UNIT_COUNT", format!("{unit_count}u")),
        ("UART_ADDRESS", format!("{:#x}ul", map::UART + board.uart_address as usize % map::PAGE)),
        ("UART_DATA", format!("{:#x}u", uart.data)),
        ("UART_INPUT", format!("{:#x}u", uart.input)),
    ];
    let registers = [("READY", uart.ready), ("ARRIVED", uart.arrived)]
        .into_iter()
        .chain(uart.enable.map(|bits| ("ENABLE", bits)));
    let registers = registers.flat_map(|(name, Bits { offset, mask, value })| {
        [("OFFSET", offset), ("MASK", mask), ("VALUE", value)]
            .map(|(part, number)| (format!("UART_{name}_{part}"), format!("{number:#x}u")))
    });
    defines.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(registers).collect()
}
