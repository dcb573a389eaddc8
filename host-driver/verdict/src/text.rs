//! Makes the target's words fit for a one-line message.

const MAX_QUOTE: usize = 256;
/// How many items a message spells out.
const FEW: usize = 5;

/// Replaces whatever could break the line or drive a terminal.
pub fn printable(text: &str) -> String {
    let separator_or_bidi = |c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|c: char| c.is_control() || separator_or_bidi(c), " ")
}

/// The start of `text`, if all of it is too long to quote.
pub(crate) fn clipped(text: &str) -> String {
    if text.len() <= MAX_QUOTE {
        text.to_owned()
    } else {
        format!("{}...", &text[..text.floor_char_boundary(MAX_QUOTE)])
    }
}

/// The first few items, and the number of the rest.
pub(crate) fn first_few(items: &[impl AsRef<str>], separator: &str) -> String {
    let shown: Vec<&str> = items.iter().take(FEW).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(separator),
        more => format!("{} and {more} more", shown.join(separator)),
    }
}
