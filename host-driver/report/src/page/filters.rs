//! The templates' own filters.

use askama::filters::{Html, Safe, escape};

/// The most characters that fit a column of a table, and a whole line of a narrow screen.
const COLUMN: usize = 28;
const LINE: usize = 40;

/// Escapes text, and lets each long name or path in it break between its parts, if it is too long
/// for a line of its own. A browser would let it overflow, or break it anywhere.
#[askama::filter_fn]
pub fn prose(text: impl std::fmt::Display, _: &dyn askama::Values) -> askama::Result<Safe<String>> {
    let escaped = |text: &str| escape(text, Html).map(|it| it.to_string());
    let mut html = String::new();
    for spaced in text.to_string().split_inclusive(char::is_whitespace) {
        let (word, space) = spaced.split_at(spaced.trim_end().len());
        let parts = if word.chars().count() > COLUMN { parts(word) } else { vec![word] };
        html += &match &parts.into_iter().map(escaped).collect::<Result<Vec<_>, _>>()?[..] {
            // A browser would break a flag after its dashes.
            [whole] if !whole.contains("--") => format!("{whole}{space}"),
            parts => format!(r#"<span class="word">{}</span>{space}"#, parts.join("<wbr>")),
        };
    }
    Ok(Safe(html))
}

/// Splits a word after its separators. Underscores count only in a part that is still too long.
fn parts(word: &str) -> Vec<&str> {
    let finer = |part| match str::chars(part).count() > LINE {
        true => split_after(part, &['_']),
        false => vec![part],
    };
    split_after(word, &[':', '/', '.', ',', '(']).into_iter().flat_map(finer).collect()
}

/// Splits text where a separator is followed by a letter, so that `::` and numbers stay whole.
fn split_after<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, separator) in text.match_indices(separators) {
        let end = at + separator.len();
        if text[end..].starts_with(char::is_alphabetic) {
            parts.push(&text[start..end]);
            start = end;
        }
    }
    parts.push(&text[start..]);
    parts
}
