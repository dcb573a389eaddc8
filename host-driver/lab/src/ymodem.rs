//! Sends one file by YMODEM.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use miette::{Result, bail};

use crate::line::Line;

const SHORT_BLOCK: u8 = 0x01;
const LONG_BLOCK: u8 = 0x02;
const END: u8 = 0x04;
const ACK: u8 = 0x06;
const NAK: u8 = 0x15;
const CANCEL: u8 = 0x18;
/// The receiver asks for a block with a CRC. U-Boot also says this in place of `NAK`.
const REQUEST: u8 = b'C';

const TRIES: usize = 10;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
const CRC16: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_XMODEM);

/// Sends `file` to a receiver that has already asked for it. Returns the bytes that arrived after
/// the receiver's last acknowledgement, which belong to the console.
pub fn send(line: &mut Line, file: &[u8]) -> Result<Vec<u8>> {
    let mut sender = Sender { line, received: VecDeque::new() };
    let header = format!("image\0{}", file.len());
    sender.deliver("the header", &block(0, header.as_bytes(), 128))?;
    sender.answer("the header", &[REQUEST])?;
    for (index, data) in file.chunks(1024).enumerate() {
        let number = index + 1;
        sender.deliver(&format!("block {number}"), &block(number as u8, data, 1024))?;
    }
    sender.deliver("the end of the file", &[END])?;
    sender.answer("the end of the file", &[REQUEST])?;
    sender.deliver("the end of the batch", &block(0, &[], 128))?;
    Ok(sender.received.into())
}

fn block(number: u8, data: &[u8], size: usize) -> Vec<u8> {
    let mut block = vec![if size == 128 { SHORT_BLOCK } else { LONG_BLOCK }, number, !number];
    block.extend(data);
    block.resize(3 + size, 0);
    block.extend(CRC16.checksum(&block[3..]).to_be_bytes());
    block
}

struct Sender<'a> {
    line: &'a mut Line,
    received: VecDeque<u8>,
}

impl Sender<'_> {
    fn deliver(&mut self, what: &str, packet: &[u8]) -> Result<()> {
        for _ in 0..TRIES {
            self.received.clear();
            self.line.write(packet)?;
            if self.answer(what, &[ACK, NAK, REQUEST])? == ACK {
                return Ok(());
            }
        }
        bail!("the board refused {what} {TRIES} times")
    }

    /// Waits for one of `answers`. Nothing is resent on a timeout: a receiver that misses a packet
    /// asks again by itself, so silence means that it has gone.
    fn answer(&mut self, what: &str, answers: &[u8]) -> Result<u8> {
        let (began, mut last) = (Instant::now(), None);
        while began.elapsed() < ANSWER_TIMEOUT {
            match self.received.pop_front() {
                Some(CANCEL) if last == Some(CANCEL) => bail!("the board cancelled it at {what}"),
                Some(byte) if answers.contains(&byte) => return Ok(byte),
                Some(byte) => last = Some(byte),
                None => self.received.extend(self.line.read()?),
            }
        }
        bail!("the board did not answer {what} within {} s", ANSWER_TIMEOUT.as_secs())
    }
}
