//! A serial port or a TCP console, which may vanish and come back.

use std::fmt;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use hyperstep_support::Interrupt;
use miette::{Result, bail, miette};
use serde::Deserialize;
use serialport::{SerialPortInfo, SerialPortType};

/// The longest that one read or write blocks.
const IO_TIMEOUT: Duration = Duration::from_millis(20);
const CONNECT: Duration = Duration::from_secs(3);
/// How long one write may take before the port counts as stuck.
const STALL: Duration = Duration::from_secs(10);

#[derive(Clone, PartialEq)]
pub enum Port {
    Serial(PathBuf),
    Usb(UsbId),
    Tcp(String),
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct UsbId {
    vendor: u16,
    product: u16,
    serial: Option<String>,
}

impl TryFrom<String> for UsbId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut parts = text.splitn(3, ':');
        let mut number = || {
            let number = parts.next().and_then(|part| u16::from_str_radix(part, 16).ok());
            number.ok_or("a USB ID is VENDOR:PRODUCT in hex, and then perhaps :SERIAL")
        };
        Ok(Self { vendor: number()?, product: number()?, serial: parts.next().map(str::to_owned) })
    }
}

impl UsbId {
    /// The name of the one port among `ports` that has this ID.
    fn find_port(&self, ports: Vec<SerialPortInfo>) -> io::Result<String> {
        let fits = |port: &SerialPortInfo| {
            matches!(&port.port_type, SerialPortType::UsbPort(usb)
                if (usb.vid, usb.pid) == (self.vendor, self.product)
                    && (self.serial.is_none() || self.serial == usb.serial_number))
        };
        let mut names = Vec::from_iter(ports.into_iter().filter(fits).map(|port| port.port_name));
        match names.len() {
            0 => Err(io::Error::new(ErrorKind::NotFound, "no adapter has that ID")),
            1 => Ok(names.remove(0)),
            _ => Err(io::Error::other(format!(
                "{} all have that ID: add the serial number, or give a path",
                names.join(", ")
            ))),
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Serial(path) => write!(f, "{}", path.display()),
            Self::Tcp(address) => f.write_str(address),
            Self::Usb(UsbId { vendor, product, serial }) => {
                write!(f, "USB {vendor:04x}:{product:04x}")?;
                serial.iter().try_for_each(|serial| write!(f, ":{serial}"))
            }
        }
    }
}

trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

impl Port {
    fn open(&self, baud: u32) -> io::Result<Box<dyn Stream>> {
        let path = match self {
            Self::Serial(path) => path.to_string_lossy().into_owned(),
            Self::Usb(id) => id.find_port(serialport::available_ports()?)?,
            Self::Tcp(address) => return Ok(Box::new(connect(address)?)),
        };
        // `serialport` locks the port with both `TIOCEXCL` and `flock`.
        match serialport::new(path, baud).timeout(IO_TIMEOUT).open_native() {
            Ok(port) => Ok(Box::new(port)),
            Err(error) if error.kind == serialport::ErrorKind::NoDevice => {
                Err(io::Error::other(format!("it is busy: another program has it ({error})")))
            }
            Err(error) => Err(error.into()),
        }
    }
}

fn connect(address: &str) -> io::Result<TcpStream> {
    let mut stream = Err(io::Error::other("the name has no address"));
    for address in address.to_socket_addrs()? {
        stream = stream.or_else(|_| TcpStream::connect_timeout(&address, CONNECT));
    }
    let stream = stream?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(IO_TIMEOUT))?;
    stream.set_write_timeout(Some(IO_TIMEOUT))?;
    Ok(stream)
}

fn is_idle(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// A connection to a board's console.
pub struct Line {
    port: Port,
    baud: u32,
    interrupt: Interrupt,
    /// The open port, or the error that says why it is closed.
    stream: io::Result<Box<dyn Stream>>,
    /// Whether to keep reopening a port that vanishes, rather than fail. This is on while the board
    /// starts, since a USB adapter may share its power.
    pub reconnects: bool,
}

impl Line {
    /// Opens a port. An absent port is no error, since it may appear when the board is powered. A
    /// busy port is one.
    pub fn open(port: &Port, baud: u32, interrupt: &Interrupt) -> Result<Self> {
        let stream = port.open(baud);
        if let Err(error) = &stream
            && !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused)
        {
            bail!("cannot open the port {port}: {error}");
        }
        Ok(Self {
            port: port.clone(),
            baud,
            interrupt: interrupt.clone(),
            stream,
            reconnects: true,
        })
    }

    /// Why the port is not open, if it is not.
    pub fn why_closed(&self) -> Option<String> {
        let error = self.stream.as_ref().err()?;
        Some(format!("the port {} is unplugged or closed ({error})", self.port))
    }

    fn lose(&mut self, error: io::Error) -> Result<()> {
        self.stream = Err(error);
        self.why_closed().filter(|_| !self.reconnects).map_or(Ok(()), |why| Err(miette!("{why}")))
    }

    /// Returns the bytes that arrive within [`IO_TIMEOUT`], which may be none.
    pub fn read(&mut self) -> Result<Vec<u8>> {
        self.interrupt.check()?;
        let Ok(stream) = &mut self.stream else {
            std::thread::sleep(IO_TIMEOUT);
            self.stream = self.port.open(self.baud);
            return Ok(Vec::new());
        };
        let mut chunk = [0; 4096];
        match stream.read(&mut chunk) {
            Ok(0) => self.lose(ErrorKind::UnexpectedEof.into())?,
            Ok(len) => return Ok(chunk[..len].to_vec()),
            Err(error) if is_idle(&error) => {}
            Err(error) => self.lose(error)?,
        }
        Ok(Vec::new())
    }

    pub fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        let deadline = Instant::now() + STALL;
        while let (Ok(stream), false) = (&mut self.stream, bytes.is_empty()) {
            self.interrupt.check()?;
            match stream.write(bytes) {
                Ok(len) => bytes = &bytes[len..],
                Err(error) if is_idle(&error) => {}
                Err(error) => self.lose(error)?,
            }
            if Instant::now() > deadline {
                bail!("the port {} took no input for {} s", self.port, STALL.as_secs());
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usb_id_must_fit_exactly_one_port() {
        let port = |name: &str, pid, serial: &str| SerialPortInfo {
            port_name: name.to_owned(),
            port_type: SerialPortType::UsbPort(serialport::UsbPortInfo {
                vid: 0x403,
                pid,
                serial_number: Some(serial.to_owned()),
                manufacturer: None,
                product: None,
            }),
        };
        let find = |id: &str| {
            let ports = vec![port("a", 1, "x"), port("b", 1, "y:1"), port("c", 0xea60, "x")];
            UsbId::try_from(id.to_owned()).unwrap().find_port(ports)
        };
        assert_eq!(find("0403:EA60").unwrap(), "c");
        assert_eq!(find("0403:0001:y:1").unwrap(), "b");
        assert!(find("0403:0001").unwrap_err().to_string().starts_with("a, b all have"));
        assert_eq!(find("0404:0001").unwrap_err().kind(), ErrorKind::NotFound);
    }
}
