//! Every board with no `u-boot` setting, against a simulation of its stock U-Boot.
//!
//! The facts here are from U-Boot's defconfigs and Microkit's manual, and not from Hyperstep's table.
//! Whatever the board, the image is the example's for QEMU, where it runs once it has been started.

use std::collections::HashMap;
use std::fs;
use std::net::UdpSocket;
use std::thread::sleep;
use std::time::Duration;

use super::mock::{BANNER, output_of};
use super::rig::{Rig, Wire};
use super::{TWO, TWO_PASSED, hyperstep, image, lab, table};
use crate::support::Outcome;

#[derive(Clone, Copy, Default)]
struct Stock {
    prompt: &'static str,
    baud: u32,
    watchdog_seconds: Option<u32>,
    is_lwip: bool,
    lacks_network: bool,
    lacks_crc32: bool,
    /// Whether `go` hangs, or drops to EL1.
    has_bad_go: bool,
    needs_flush: bool,
}

fn stock(board: &str) -> Stock {
    let plain = Stock { prompt: "=> ", baud: 115_200, ..Stock::default() };
    let imx = Stock { prompt: "u-boot=> ", lacks_crc32: true, ..plain };
    match board {
        "zcu102" | "kria_k26" | "ultra96v2" => {
            Stock { prompt: "ZynqMP> ", is_lwip: true, has_bad_go: true, ..plain }
        }
        "stm32mp2" => {
            Stock { prompt: "STM32MP> ", lacks_network: true, watchdog_seconds: Some(30), ..plain }
        }
        "rockpro64" | "rock3b" => Stock { baud: 1_500_000, ..plain },
        "imx8mm_evk" | "imx8mp_evk" => Stock { watchdog_seconds: Some(60), ..imx },
        "tqma8xqp1gb" => Stock { needs_flush: true, ..plain },
        "rpi5b_2gb" => Stock { prompt: "U-Boot> ", is_lwip: true, ..plain },
        _ if board.starts_with("rpi4") => Stock { prompt: "U-Boot> ", ..plain },
        _ if board.starts_with("imx8") => imx,
        _ if board.starts_with("qemu") => Stock { has_bad_go: true, ..plain },
        _ => plain,
    }
}

/// Reads a file in blocks of 1,024 bytes, unless the server refuses.
fn fetch(server: &str, name: &str) -> Option<Vec<u8>> {
    assert!(server.starts_with("127.0.0.1:"), "it asked {server}, which is DHCP's server");
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    socket.send_to(format!("\0\x01{name}\0octet\0blksize\01024\0").as_bytes(), server).unwrap();
    let (mut file, mut packet, mut next) = (Vec::new(), [0; 1028], 1);
    loop {
        let (len, peer) = socket.recv_from(&mut packet).ok()?;
        let (is_data, block) = match packet[1] {
            3 => (true, [packet[2], packet[3]]),
            6 => (false, [0, 0]),
            _ => return None,
        };
        socket.send_to(&[0, 4, block[0], block[1]], peer).unwrap();
        if is_data && u16::from_be_bytes(block) == next {
            file.extend(&packet[4..len]);
            next += 1;
            if len < packet.len() {
                return Some(file);
            }
        }
    }
}

struct UBoot {
    stock: Stock,
    variables: HashMap<String, String>,
    /// What was loaded, and where.
    memory: (String, Vec<u8>),
    flushed: Vec<String>,
}

impl UBoot {
    /// The server and the file that `tftpboot` asks for.
    fn request(&self, argument: &str) -> (String, String) {
        let get = |name| self.variables.get(name).map(String::as_str);
        let words = Vec::from_iter(argument.splitn(if self.stock.is_lwip { 3 } else { 2 }, ':'));
        let usual = get("tftpdstp").filter(|_| !self.stock.is_lwip).unwrap_or("69");
        let (ip, port, name) = match words[..] {
            [ip, port, name] => (ip, port, name),
            [ip, name] => (ip, usual, name),
            _ => (get("tftpserverip").or(get("serverip")).unwrap_or_default(), usual, argument),
        };
        (format!("{ip}:{port}"), name.to_owned())
    }

    /// A command's answer, or the image that it has started.
    fn obey(&mut self, wire: &Wire, line: &str, entry: u64) -> Result<String, Vec<u8>> {
        let (stock, (address, bytes)) = (self.stock, &self.memory);
        let is_at = |place: u64, word: &str| word == address && *address == format!("{place:#x}");
        Ok(match Vec::from_iter(line.split(' '))[..] {
            ["help", "booti"] => "booti - boot Linux kernel 'Image' format from memory".to_owned(),
            ["printenv", name] => format!("## Error: \"{name}\" not defined"),
            ["setenv", name, value] => {
                self.variables.insert(name.to_owned(), value.to_owned());
                String::new()
            }
            ["dhcp"] if !stock.lacks_network => {
                assert_eq!(self.variables["autoload"], "no");
                let server = if stock.is_lwip { "tftpserverip" } else { "serverip" };
                let leased = [("ipaddr", "192.0.2.9"), (server, "192.0.2.1")];
                self.variables.extend(leased.map(|(name, ip)| (name.to_owned(), ip.to_owned())));
                "DHCP client bound to address 192.0.2.9 (3 ms)".to_owned()
            }
            ["tftpboot", address, argument] if self.variables.contains_key("ipaddr") => {
                // This line of progress ends as the prompt does, and then rests.
                wire.say(format!("Loading: {}", stock.prompt));
                sleep(Duration::from_millis(100));
                let (server, name) = self.request(argument);
                self.memory = (address.to_owned(), fetch(&server, &name).unwrap_or_default());
                self.flushed.clear();
                format!("\r\nBytes transferred = {0} ({0:x} hex)", self.memory.1.len())
            }
            ["load", "mmc", "0:8", address, name] => {
                self.memory = (address.to_owned(), fs::read(wire.folder.join(name)).unwrap());
                format!("{} bytes read in 9 ms", self.memory.1.len())
            }
            ["crc32", ..] if !stock.lacks_crc32 => {
                let mut crc = flate2::Crc::new();
                crc.update(bytes);
                format!("crc32 for 0 ... 1 ==> {:08x}", crc.sum())
            }
            [cache @ ("dcache" | "icache"), "flush"] => {
                self.flushed.push(cache.to_owned());
                String::new()
            }
            ["go", word] if is_at(entry, word) => {
                let is_coherent = !stock.needs_flush || self.flushed == ["dcache", "icache"];
                assert!(!stock.has_bad_go && is_coherent, "the image would not run");
                return Err(bytes.clone());
            }
            ["booti", word, "-", _]
                if is_at(entry - 4096, word) && &bytes[56..60] == b"ARM\x64" =>
            {
                return Err(bytes[4096..].to_vec());
            }
            _ => format!("Unknown command '{line}' - try 'help'"),
        })
    }
}

fn play(wire: &Wire, stock: Stock, entry: u64) -> Option<()> {
    let (variables, memory, flushed) = Default::default();
    let (mut u_boot, mut line) = (UBoot { stock, variables, memory, flushed }, String::new());
    assert_eq!(rustix::termios::tcgetattr(wire.end()).unwrap().output_speed(), stock.baud);
    wire.say(format!("{BANNER}Hit any key to stop autoboot:  2 "));
    loop {
        for key in wire.hear()? {
            match key {
                3 => wire.say("<INTERRUPT>"),
                b'\r' => {
                    wire.say("\r\n");
                    match u_boot.obey(wire, &line, entry) {
                        Ok(answer) => wire.say(answer),
                        Err(image) => {
                            wire.say(output_of(&image));
                            return Some(());
                        }
                    }
                }
                _ => {
                    line.push(key.into());
                    wire.say([key]);
                    continue;
                }
            }
            line.clear();
            wire.say(format!("\r\n{}", stock.prompt));
        }
    }
}

/// The example's image, with another board in its label.
fn image_for(board: &str) -> Vec<u8> {
    let mut bytes = fs::read(image()).unwrap();
    let [old, new] = ["qemu_virt_aarch64", board].map(|name| format!(r#""board":"{name}""#));
    let start = memchr::memmem::find(&bytes, old.as_bytes()).unwrap();
    let end = start + bytes[start..].iter().position(|&byte| byte == 0).unwrap();
    let mut label = [new.as_bytes(), &bytes[start + old.len()..end]].concat();
    label.resize(label.len().max(end - start), 0);
    bytes[start..][..label.len()].copy_from_slice(&label);
    bytes.truncate(bytes.len() - blake3::OUT_LEN);
    bytes.extend(*blake3::hash(&bytes).as_bytes());
    bytes
}

#[test]
fn every_board_boots_with_no_setting_for_u_boot() {
    let listing = lab("").run(&["boards"]).stdout;
    let rows = listing.lines().filter_map(|row| {
        let address = row.split(' ').find_map(|word| word.strip_prefix("0x"))?;
        Some((row.split(' ').next()?, u64::from_str_radix(address, 16).ok()?))
    });
    let rows = Vec::from_iter(rows);
    assert!(rows.len() > 20 && rows.contains(&("rpi5b_2gb", 0x1000_0000)), "{listing}");
    for (board, entry) in rows {
        let stock = stock(board);
        let load = match stock.lacks_network {
            true => {
                "{ by = 'card', run = ['cp', '{image}', 'a'], interface = 'mmc', device = '0:8', file = 'a' }"
            }
            false => "{ by = 'tftp', listen = '127.0.0.1:0' }",
        };
        let project = lab(&table("a", &format!("kind = '{board}'\nload = {load}")));
        project.write("a.img", image_for(board));
        let _rig = Rig::new(&project, "a", move |wire| _ = play(wire, stock, entry));
        let args = ["test", "--board", "a", "--image", "a.img"];
        let run = Outcome::of(hyperstep(&project, &args).args(TWO)).ends(0, TWO_PASSED);
        let said = run.stderr.split_once("resets it after ").map(|(_, rest)| rest[..2].parse());
        assert_eq!(said, stock.watchdog_seconds.map(Ok), "{run}");
    }
}
