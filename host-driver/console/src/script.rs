//! The lines of a script, however an editor has saved it.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;
use miette::{Result, miette};

/// Unicode's line ends other than LF. Each must end a line here too, or a comment would hide the
/// commands that an editor shows on the lines after it.
const LINE_ENDS: [char; 6] = ['\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

/// Splits a script into lines. Each is yielded as soon as its LF arrives, so that a program on a
/// pipe can read one answer before it sends the next command.
pub fn lines(input: impl Read) -> impl Iterator<Item = Result<String>> {
    BufReader::new(DecodeReaderBytes::new(input)).split(b'\n').flat_map(|bytes| match bytes {
        Err(error) => vec![Err(miette!(error))],
        Ok(bytes) if bytes.contains(&0) => {
            vec![Err(miette!(
                "it has NUL bytes, as UTF-16 with no byte order mark does: save it as UTF-8"
            ))]
        }
        Ok(bytes) => {
            // Invalid UTF-8 is no error, since a comment may be in any encoding.
            let text = String::from_utf8_lossy(&bytes);
            let lines = text.trim_end_matches('\r').split(LINE_ENDS);
            lines.map(|line| Ok(line.trim_start_matches('\u{feff}').to_owned())).collect()
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Vec<String>> {
        lines(bytes).collect()
    }

    #[test]
    fn every_line_end_and_marked_encoding_gives_the_same_lines() {
        for end in ["\n", "\r\n", "\r\r\n", "\r", "\u{85}", "\u{2028}"] {
            let text = format!("\u{feff}# né{end}{end}sstep");
            let units = || text.encode_utf16();
            let encodings = [
                text.as_bytes().to_vec(),
                units().flat_map(u16::to_le_bytes).collect(),
                units().flat_map(u16::to_be_bytes).collect(),
            ];
            for bytes in encodings {
                assert_eq!(read(&bytes).unwrap(), ["# né", "", "sstep"], "{bytes:?}");
            }
        }
    }

    #[test]
    fn utf16_with_no_mark_is_refused_with_that_cause() {
        let bytes = Vec::from_iter("# a\nsstep\n".encode_utf16().flat_map(u16::to_le_bytes));
        assert!(read(&bytes).unwrap_err().to_string().contains("UTF-16"));
    }
}
