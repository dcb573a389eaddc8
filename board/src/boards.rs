//! The aarch64 boards of the Microkit SDK.

/// A UART that is polled. Firmware has set its baud rate.
#[derive(Debug)]
pub struct Uart {
    /// The name of its design.
    pub family: &'static str,
    /// The offset of the register that takes a byte.
    pub data: u32,
    /// The bits that say that there is room to send a byte.
    pub ready: Bits,
    /// The offset of the register that gives a byte.
    pub input: u32,
    /// The bits that say that a byte has arrived.
    pub arrived: Bits,
    /// The bits to set to turn on the transmitter and the receiver, if a reset leaves them off.
    pub enable: Option<Bits>,
}

/// Some bits of a 32-bit register.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    /// The register's offset.
    pub offset: u32,
    /// Which bits.
    pub mask: u32,
    /// What they hold.
    pub value: u32,
}

const fn set(offset: u32, mask: u32) -> Bits {
    Bits { offset, mask, value: mask }
}

const fn clear(offset: u32, mask: u32) -> Bits {
    Bits { offset, mask, value: 0 }
}

const fn uart(family: &'static str, data: u32, ready: Bits, input: u32, arrived: Bits) -> Uart {
    Uart { family, data, ready, input, arrived, enable: None }
}

const PL011: Uart = Uart {
    enable: Some(set(0x30, 0x301)),
    ..uart("PL011", 0, clear(0x18, 1 << 5), 0, clear(0x18, 1 << 4))
};
const CADENCE: Uart = Uart {
    enable: Some(Bits { offset: 0, mask: 0x3c, value: 0x14 }),
    ..uart("Cadence", 0x30, set(0x2c, 1 << 3), 0x30, clear(0x2c, 1 << 1))
};
const IMX: Uart = uart("i.MX", 0x40, set(0x98, 1 << 14), 0, set(0x98, 1));
const LPUART: Uart = uart("i.MX LPUART", 0x1c, set(0x14, 1 << 23), 0x1c, set(0x14, 1 << 21));
const MESON: Uart = uart("Meson", 0, clear(0xc, 1 << 21), 4, clear(0xc, 1 << 20));
const NS8250: Uart = uart("8250", 0, set(0x14, 1 << 5), 0, set(0x14, 1));
const STM32: Uart = uart("STM32", 0x28, set(0x1c, 1 << 7), 0x24, set(0x1c, 1 << 5));

/// What a board's U-Boot is like as upstream configures it, and what its firmware imposes.
#[derive(Debug)]
pub struct Firmware {
    /// The rate of its console.
    pub baud: u32,
    /// How its prompt ends.
    pub prompt: &'static str,
    /// Whether an image is started with `booti`, since `go` does not work.
    pub needs_booti: bool,
    /// The commands that must run between the load and the start.
    pub after_load: &'static [&'static str],
    /// Whether it has `tftpboot` and `loady`.
    pub has_transfers: bool,
    /// The seconds after which a watchdog resets the board, if Microkit cannot stop one.
    pub watchdog_seconds: Option<u32>,
}

/// U-Boot's own defaults. NXP's `u-boot=>` ends in the same way.
pub const STOCK: Firmware = Firmware {
    baud: 115_200,
    prompt: "=>",
    needs_booti: false,
    after_load: &[],
    has_transfers: true,
    watchdog_seconds: None,
};
/// Debian 12's U-Boot for QEMU hangs in `go`.
const QEMU: Firmware = Firmware { needs_booti: true, ..STOCK };
/// Its `go` drops to EL1, and Microkit's loader must start in EL2.
const ZYNQMP: Firmware = Firmware { prompt: "ZynqMP>", needs_booti: true, ..STOCK };
/// U-Boot starts a watchdog that cannot be stopped.
const IMX8M_EVK: Firmware = Firmware { watchdog_seconds: Some(60), ..STOCK };
const ROCKCHIP: Firmware = Firmware { baud: 1_500_000, ..STOCK };
const RASPBERRY_PI: Firmware = Firmware { prompt: "U-Boot>", ..STOCK };
const STM32MP: Firmware =
    Firmware { prompt: "STM32MP>", has_transfers: false, watchdog_seconds: Some(30), ..STOCK };
const TQMA8: Firmware = Firmware { after_load: &["dcache flush", "icache flush"], ..STOCK };

/// One board.
#[derive(Debug)]
pub struct Board {
    /// Its name in the SDK.
    pub name: &'static str,
    /// Its console.
    pub uart: Uart,
    /// Where the console's registers start.
    pub uart_address: u64,
    /// Where the SDK's loader expects to be.
    pub load_address: u64,
    /// What runs before the loader.
    pub firmware: Firmware,
    /// The arguments with which QEMU models it, if it can.
    pub qemu: &'static [&'static str],
}

const fn board(
    name: &'static str,
    uart: Uart,
    uart_address: u64,
    load_address: u64,
    firmware: Firmware,
) -> Board {
    Board { name, uart, uart_address, load_address, firmware, qemu: &[] }
}

/// The default board, and the only one of the `bare` target.
pub const VIRT: &Board = &BOARDS[0];

/// Every board.
pub static BOARDS: [Board; 21] = [
    Board {
        qemu: &["-machine", "virt,virtualization=on", "-cpu", "cortex-a53", "-m", "2G"],
        ..board("qemu_virt_aarch64", PL011, 0x0900_0000, 0x7000_0000, QEMU)
    },
    Board {
        // The loader must start in EL2, and drops to EL1 itself. If QEMU starts it in EL1, it traps
        // on a call to the firmware.
        qemu: &["-machine", "virt,virtualization=on", "-cpu", "cortex-a53", "-m", "2G"],
        ..board("qemu_virt_aarch64_el1", PL011, 0x0900_0000, 0x7000_0000, QEMU)
    },
    Board {
        qemu: &["-machine", "xlnx-zcu102,virtualization=on", "-m", "4G"],
        ..board("zcu102", CADENCE, 0xff00_0000, 0x4000_0000, ZYNQMP)
    },
    board("imx8mm_evk", IMX, 0x3089_0000, 0x4100_0000, IMX8M_EVK),
    board("imx8mp_evk", IMX, 0x3089_0000, 0x4100_0000, IMX8M_EVK),
    board("imx8mp_iotgate", IMX, 0x3089_0000, 0x5000_0000, STOCK),
    board("imx8mq_evk", IMX, 0x3086_0000, 0x4100_0000, STOCK),
    board("kria_k26", CADENCE, 0xff01_0000, 0x4000_0000, ZYNQMP),
    board("maaxboard", IMX, 0x3086_0000, 0x5000_0000, STOCK),
    board("odroidc2", MESON, 0xc810_04c0, 0x2000_0000, STOCK),
    board("odroidc4", MESON, 0xff80_3000, 0x2000_0000, STOCK),
    board("rock3b", NS8250, 0xfe66_0000, 0x3000_0000, ROCKCHIP),
    board("rockpro64", NS8250, 0xff1a_0000, 0x3000_0000, ROCKCHIP),
    board("rpi4b_1gb", NS8250, 0xfe21_5040, 0x1000_0000, RASPBERRY_PI),
    board("rpi4b_2gb", NS8250, 0xfe21_5040, 0x1000_0000, RASPBERRY_PI),
    board("rpi4b_4gb", NS8250, 0xfe21_5040, 0x1000_0000, RASPBERRY_PI),
    board("rpi4b_8gb", NS8250, 0xfe21_5040, 0x1000_0000, RASPBERRY_PI),
    board("rpi5b_2gb", PL011, 0x10_7d00_1000, 0x1000_0000, RASPBERRY_PI),
    board("stm32mp2", STM32, 0x400e_0000, 0x8800_0000, STM32MP),
    board("tqma8xqp1gb", LPUART, 0x5a07_0000, 0x9000_0000, TQMA8),
    board("ultra96v2", CADENCE, 0xff01_0000, 0x4000_0000, ZYNQMP),
];

impl Board {
    /// The board with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        BOARDS.iter().find(|board| board.name == name)
    }

    /// Whether it is QEMU's own `virt`, which exists nowhere else.
    pub fn is_virt(&self) -> bool {
        self.name.starts_with(VIRT.name)
    }
}
