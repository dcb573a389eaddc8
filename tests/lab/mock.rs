//! Enough of U-Boot to go wrong on purpose. What an image prints comes from really running it.

use std::fs;
use std::io::{BufRead, BufReader};

use super::rig::{Qemu, Wire};

pub const BANNER: &str = "\r\nU-Boot 2025.01\r\n";

#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    Whole,
    Refused,
    /// It is reported, but the memory keeps what it had.
    Lost,
}

/// Plays U-Boot until `go`, and returns what is in memory then.
pub fn firmware(wire: &Wire, transfer: Transfer) -> Option<Vec<u8>> {
    wire.say(format!("{BANNER}Hit any key to stop autoboot:  2 "));
    let (mut memory, mut line) = (b"an old image".to_vec(), String::new());
    loop {
        for key in wire.hear()? {
            let answer = match (key, &Vec::from_iter(line.split(' '))[..]) {
                (3, _) => "<INTERRUPT>".to_owned(),
                (b'\r', ["go", "0x70000000"]) => {
                    wire.say("\r\n## Starting application at 0x70000000 ...\r\n");
                    return Some(memory);
                }
                (b'\r', ["tftpboot", ..]) if transfer == Transfer::Refused => {
                    "\r\nTFTP error: 'File not found' (1)".to_owned()
                }
                (b'\r', ["tftpboot", "0x70000000", name]) => {
                    let file = fs::read(wire.folder.join(name)).unwrap();
                    let size = file.len();
                    if transfer == Transfer::Whole {
                        memory = file;
                    }
                    format!("\r\nBytes transferred = {size} ({size:x} hex)")
                }
                (b'\r', ["crc32", "0x70000000", _]) => {
                    let mut crc = flate2::Crc::new();
                    crc.update(&memory);
                    format!("\r\ncrc32 for 70000000 ... 70000fff ==> {:08x}", crc.sum())
                }
                (b'\r', _) => format!("\r\nUnknown command '{line}' - try 'help'"),
                _ => {
                    line.push(key.into());
                    wire.say([key]);
                    continue;
                }
            };
            line.clear();
            wire.say(format!("{answer}\r\n=> "));
        }
    }
}

/// All that an image prints, up to its `DONE`.
pub fn output_of(image: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("image"), image).unwrap();
    let loader = "loader,file=image,addr=0x70000000,cpu-num=0,force-raw=on";
    let mut qemu = Qemu::start(folder.path(), &["-device", loader]);
    let (mut console, mut output) = (BufReader::new(qemu.0.stdout.take().unwrap()), String::new());
    while !output.contains("TEST | DONE") {
        assert_ne!(console.read_line(&mut output).unwrap(), 0, "QEMU ended after {output}");
    }
    output
}

/// A board that loads and runs its image, and leaves it to `then` to pass the output on.
pub fn running(then: impl Fn(&mut Wire, String)) -> impl Fn(&mut Wire) {
    move |wire| {
        if let Some(image) = firmware(wire, Transfer::Whole) {
            then(wire, output_of(&image));
        }
    }
}

pub fn sound(wire: &mut Wire) {
    running(|wire, output| wire.say(output))(wire);
}
