//! A TFTP server (RFC 1350, with the block size of RFC 2348) for one file, which lies in memory.

use std::net::{SocketAddr, SocketAddrV4, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use miette::{IntoDiagnostic, Result, WrapErr};

pub const PORT: u16 = 69;

const READ: u8 = 1;
const WRITE: u8 = 2;
const DATA: u8 = 3;
const ACK: u8 = 4;
const ERROR: u8 = 5;
const OPTIONS: u8 = 6;

/// The largest block that fits an Ethernet frame.
const MAX_BLOCK: usize = 1468;
const RESEND: Duration = Duration::from_secs(1);

pub struct Server {
    socket: UdpSocket,
    _turn: MutexGuard<'static, ()>,
}

impl Server {
    pub fn bind(address: SocketAddrV4) -> Result<Self> {
        // The boards of a pool mostly name the same address, so they take turns.
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let socket = UdpSocket::bind(address)
            .into_diagnostic()
            .wrap_err_with(|| format!("the TFTP server cannot listen on {address}"))?;
        socket.set_read_timeout(Some(Duration::from_millis(50))).into_diagnostic()?;
        Ok(Self { socket, _turn: turn })
    }

    pub fn port(&self) -> u16 {
        self.socket.local_addr().expect("it is bound").port()
    }

    pub fn serve_during<T>(self, names: &[String], file: &[u8], work: impl FnOnce() -> T) -> T {
        let (socket, is_over) = (&self.socket, &AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let (mut service, mut packet) =
                    (Service { names, file, transfer: None }, [0; 1024]);
                while !is_over.load(Ordering::Relaxed) {
                    let reply = match socket.recv_from(&mut packet) {
                        Ok((len, peer)) => service.answer(&packet[..len], peer),
                        Err(_) => service.resend(),
                    };
                    if let Some((reply, peer)) = reply {
                        _ = socket.send_to(&reply, peer);
                    }
                }
            });
            let result = work();
            is_over.store(true, Ordering::Relaxed);
            result
        })
    }
}

struct Service<'a> {
    /// The names under which the file is served.
    names: &'a [String],
    file: &'a [u8],
    transfer: Option<Transfer>,
}

struct Transfer {
    peer: SocketAddr,
    block_size: usize,
    /// The block that awaits its acknowledgement. Block 0 holds the options.
    block: usize,
    sent: Instant,
}

type Reply = Option<(Vec<u8>, SocketAddr)>;

impl Service<'_> {
    fn answer(&mut self, packet: &[u8], peer: SocketAddr) -> Reply {
        let refuse =
            |code, why: &str| Some(([&[0, ERROR, 0, code], why.as_bytes(), &[0]].concat(), peer));
        match packet {
            [0, READ, request @ ..] => {
                let request = String::from_utf8_lossy(request).to_ascii_lowercase();
                let words = Vec::from_iter(request.split('\0'));
                if !self.names.iter().any(|name| words.starts_with(&[name, "octet"])) {
                    return refuse(1, "File not found");
                }
                let size = words[2..].chunks_exact(2).find(|option| option[0] == "blksize");
                let size = size.and_then(|option| option[1].parse().ok()).filter(|size| *size >= 8);
                let (block, block_size) = size.map_or((1, 512), |size| (0, MAX_BLOCK.min(size)));
                self.transfer = Some(Transfer { peer, block_size, block, sent: Instant::now() });
                self.send()
            }
            [0, WRITE, ..] => refuse(2, "Read only"),
            &[0, ACK, high, low] => {
                let transfer = self.transfer.as_mut().filter(|transfer| transfer.peer == peer)?;
                // Ignore a repeated acknowledgement. Answering it would double all later packets.
                if u16::from_be_bytes([high, low]) != transfer.block as u16 {
                    return None;
                }
                if transfer.block * transfer.block_size > self.file.len() {
                    self.transfer = None;
                    return None;
                }
                transfer.block += 1;
                self.send()
            }
            _ => None,
        }
    }

    fn resend(&mut self) -> Reply {
        self.transfer.as_ref().filter(|transfer| transfer.sent.elapsed() > RESEND)?;
        self.send()
    }

    fn send(&mut self) -> Reply {
        let Transfer { peer, block_size, block, sent } = self.transfer.as_mut()?;
        *sent = Instant::now();
        let packet = match block.checked_sub(1) {
            None => [&[0, OPTIONS], format!("blksize\0{block_size}\0").as_bytes()].concat(),
            Some(index) => {
                let rest = &self.file[index * *block_size..];
                let data = &rest[..rest.len().min(*block_size)];
                [&[0, DATA], &(*block as u16).to_be_bytes(), data].concat()
            }
        };
        Some((packet, *peer))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ask(service: &mut Service<'_>, packet: &[u8], port: u16) -> Option<Vec<u8>> {
        service.answer(packet, ([127, 0, 0, 1], port).into()).map(|(reply, _)| reply)
    }

    #[test]
    fn it_serves_only_its_file_and_only_to_who_asked() {
        let service = &mut Service { names: &["a".to_owned()], file: b"xyz", transfer: None };
        for request in [&b"\0\x01b\0octet\0"[..], b"\0\x01../a\0octet\0", b"\0\x02a\0octet\0"] {
            assert_eq!(ask(service, request, 1).unwrap()[1], ERROR);
        }
        assert_eq!(ask(service, b"\0\x01a\0OCTET\0", 1).unwrap(), b"\0\x03\0\x01xyz");
        assert_eq!(ask(service, b"\0\x04\0\x01", 2), None);
        assert_eq!(service.send().unwrap().0, b"\0\x03\0\x01xyz");
    }

    #[test]
    fn block_numbers_wrap_and_a_whole_last_block_is_followed_by_an_empty_one() {
        let file = Vec::from_iter((0..140_000_u32).flat_map(u32::to_le_bytes));
        let service = &mut Service { names: &["a".to_owned()], file: &file, transfer: None };
        let options = ask(service, b"\0\x01a\0octet\0timeout\x005\0blksize\x008\0", 1).unwrap();
        assert_eq!(options, b"\0\x06blksize\x008\0");
        let (mut ack, mut blocks) = ([0, ACK, 0, 0], Vec::new());
        while let Some(packet) = ask(service, &ack, 1) {
            assert_eq!(ask(service, &ack, 1), None);
            ack[2..].copy_from_slice(&packet[2..4]);
            blocks.push(packet[4..].to_vec());
        }
        assert!(blocks.len() == 70_001 && blocks.concat() == file);
    }
}
