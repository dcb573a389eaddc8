use core::fmt::{Arguments, Result, Write};

extern "C" {
    fn microkit_dbg_putc(byte: i32);
}

struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> Result {
        text.bytes().for_each(|byte| unsafe { microkit_dbg_putc(byte.into()) });
        Ok(())
    }
}

pub fn print(text: Arguments) {
    _ = Console.write_fmt(text);
}

pub fn trace(total: i32) {
    if total == 7 {
        print(format_args!("seven grains\n"));
    }
}
